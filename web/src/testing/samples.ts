// Each sample has the fields that the page's logic reads, and takes those that a test is about.
import type { FileDiff, Message, Project, Request, Row, RunEnd, Session } from "../api/generated";

function sample<T>(defaults: Partial<T>): (fields?: Partial<T>) => T {
  return (fields) => ({ ...defaults, ...fields }) as T;
}

export const session = sample<Session>({
  id: "session",
  projectId: "app",
  projectDirectory: "/work/app",
  state: "SESSION_STATE_IDLE",
  activeRun: null,
  lastRunEnd: null,
  resumesAt: null,
  queuedCount: 0,
  activeAt: "2030-01-01T11:00:00Z",
});
export const runEnd = sample<RunEnd>({ outcome: "RUN_OUTCOME_SUCCEEDED", resetsAt: null });
export const message = sample<Message>({ id: "message", state: "MESSAGE_STATE_QUEUED", sendMode: "SEND_MODE_QUEUE" });
export const row = sample<Row>({ id: "row", position: 1, seq: 1, state: "ROW_STATE_COMPLETED" });
export const project = sample<Project>({ id: "app", directory: "/work/app", worktrees: [], settings: null });
export const fileDiff = sample<FileDiff>({
  path: "a.go",
  kind: "FILE_CHANGE_KIND_UPDATE",
  diff: "",
  movedTo: "",
  truncated: false,
});
export const request = sample<Request>({ id: "request", alwaysRules: [] });
