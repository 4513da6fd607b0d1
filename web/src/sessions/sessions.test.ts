import { expect, test } from "vitest";
import type { Session } from "../api/generated";
import { disconnected } from "../api/transport";
import { advance, fakeMesh } from "../testing/mesh";
import { project, runEnd, session } from "../testing/samples";
import { type Mark, markOf } from "./attention";
import { groupSessions } from "./groups";
import { useSessions, watchSessions } from "./store";

const at = (hour: number) => `2030-01-01T${hour}:00:00Z`;
const finished = { lastRunEnd: runEnd(), activeAt: at(11) };
const failed = { lastRunEnd: runEnd({ outcome: "RUN_OUTCOME_FAILED" }) };
const held = { queueHeld: true, queuedCount: 1 };

test.each<[string, Partial<Session>, Mark | undefined]>([
  ["is new", {}, undefined],
  ["has a request", { state: "SESSION_STATE_WAITING", ...failed }, "waiting"],
  ["works again after a failure", { state: "SESSION_STATE_RUNNING", ...failed }, "working"],
  ["failed, with messages behind", { ...failed, ...held }, "failed"],
  ["reached a usage limit", { lastRunEnd: runEnd({ outcome: "RUN_OUTCOME_USAGE_LIMIT" }) }, "failed"],
  ["holds messages", held, "waiting"],
  ["will resume by itself", { ...held, resumesAt: at(15) }, undefined],
  ["finished out of sight", finished, "unread"],
  ["was seen after it finished", { ...finished, id: "seen" }, undefined],
  ["finished again after it was seen", { ...finished, id: "seen", activeAt: at(12) }, "unread"],
  ["finished before the first visit", { ...finished, activeAt: "2029-01-01T00:00:00Z" }, undefined],
])("the mark of a session that %s", (_, fields, mark) => {
  const seen = { since: Date.parse(at(10)), bySession: { seen: Date.parse(at(11)) } };
  expect(markOf(session(fields), seen)).toBe(mark);
});

test("projects keep their order, and worktrees and sessions go by activity", () => {
  const projects = [
    project({ id: "idle" }),
    project({ id: "app", worktrees: [{ directory: "/work/app", branch: "main", agentSettings: [] }] }),
  ];
  const sessions = [
    session({ id: "old", activeAt: at(10) }),
    session({ id: "newer", activeAt: at(11) }),
    session({ id: "newest", activeAt: at(12), projectDirectory: "/work/removed-worktree" }),
    session({ id: "orphan", projectId: "removed" }),
  ];
  expect(groupSessions(projects, sessions)).toMatchObject([
    { project: { id: "idle" }, worktrees: [] },
    {
      project: { id: "app" },
      worktrees: [
        { name: "removed-worktree", sessions: [{ id: "newest" }] },
        { name: "main", sessions: [{ id: "newer" }, { id: "old" }] },
      ],
    },
  ]);
});

test("after a break the list stays until the stream has caught up, and then drops what has gone", async () => {
  const mesh = fakeMesh();
  const stream = () => mesh.latest("session.watch");
  const ids = () => Object.keys(useSessions.getState().byId);
  watchSessions();
  for (const id of ["a", "b", "c"]) stream().send({ upsert: session({ id }) });
  expect(useSessions.getState().loaded).toBe(false);
  stream().send({ caughtUp: true });
  stream().send({ deleted: "c" });
  expect(ids()).toEqual(["a", "b"]);

  stream().fail(disconnected());
  await advance(1000);
  stream().send({ upsert: session({ id: "b" }) });
  expect(ids()).toEqual(["a", "b"]);
  stream().send({ caughtUp: true });
  expect(ids()).toEqual(["b"]);
});
