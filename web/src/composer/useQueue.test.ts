import { expect, test } from "vitest";
import type { Message, Run } from "../api/generated";
import { disconnected } from "../api/transport";
import { advance, fakeMesh } from "../testing/mesh";
import { message } from "../testing/samples";
import { nextMessage, watchQueue } from "./useQueue";

const queued = (id: string, text = id) => message({ id, text });

test("the queue follows additions, edits and removals, also across a break", async () => {
  const mesh = fakeMesh();
  const shown: string[] = [];
  void watchQueue("s", (messages) => shown.push(messages.map(({ text }) => text).join()), new AbortController().signal);
  const send = (messageIds: string[], ...messages: Message[]) => mesh.latest("outbox.watch").send({ messageIds, messages });
  send(["a", "b"], queued("a"), queued("b"));
  send(["a", "b", "c"], queued("c"));
  send(["a", "b", "c"], queued("b", "edited"));
  send(["b", "c"]);
  mesh.latest("outbox.watch").fail(disconnected());
  await advance(1000);
  send(["c"], queued("c", "edited meanwhile"));
  expect(shown).toEqual(["a,b", "a,b,c", "a,edited,c", "edited,c", "edited meanwhile"]);
});

const steer = message({ id: "steer", sendMode: "SEND_MODE_STEER" });
const runOf = (messageId: string) => ({ messageId }) as Run;

test.each([
  { name: "the first, between runs", messages: [queued("a"), steer], run: null, next: "a" },
  { name: "the one whose run is starting", messages: [queued("a"), steer], run: runOf("a"), next: "a" },
  { name: "a steer, during a run", messages: [queued("b"), steer], run: runOf("a"), next: "steer" },
  { name: "none, if all wait for the run", messages: [queued("b")], run: runOf("a"), next: undefined },
])("the next message is $name", ({ messages, run, next }) => expect(nextMessage(messages, run)?.id).toBe(next));
