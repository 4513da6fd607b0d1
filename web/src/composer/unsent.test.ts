import { afterEach, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { disconnected, type Params } from "../api/transport";
import { advance, type FakeMesh, fakeMesh, refusal } from "../testing/mesh";
import { closeDraft } from "./drafts";
import { deliverUnsent, discard, putBack, retry, sendMessage, type Unsent } from "./unsent";

const submit = vi.fn<(params: Params<"outbox.submit">) => Promise<object>>();
const submitted = () => submit.mock.calls.map(([{ text }]) => text);
let mesh: FakeMesh;

/** What a page that was opened now would find. */
function stored(): Unsent[] {
  return Object.keys(localStorage)
    .filter((key) => key.startsWith("homebase.unsent."))
    .map((key) => JSON.parse(localStorage.getItem(key) ?? "") as Unsent)
    .sort((a, b) => a.writtenAt - b.writtenAt);
}
const first = () => stored()[0] as Unsent;

beforeAll(() => {
  mesh = fakeMesh({ "outbox.submit": submit });
  deliverUnsent();
});
beforeEach(() => {
  submit.mockReset().mockResolvedValue({});
  mesh.setState("online");
});
afterEach(() => {
  mesh.setState("offline");
  stored().forEach(discard);
});

test("messages wait for the link, and go in the order written, even if the clock is set back", async () => {
  mesh.setState("offline");
  sendMessage("s", { text: "First" });
  vi.setSystemTime(Date.now() - 60_000);
  sendMessage("s", { text: "Second" });
  await advance(1000);
  expect([submitted(), stored().length]).toEqual([[], 2]);
  mesh.setState("online");
  await advance();
  expect([submitted(), stored()]).toEqual([["First", "Second"], []]);
});

test("a message is repeated under one operation id until it has a receipt, and the next waits", async () => {
  submit.mockRejectedValueOnce(disconnected()).mockRejectedValueOnce(disconnected());
  sendMessage("s", { text: "First" });
  sendMessage("s", { text: "Second" });
  await advance();
  expect(stored().map(({ offered }) => offered)).toEqual([true, undefined]);
  await advance(5000);
  expect(submitted()).toEqual(["First", "First", "First", "Second"]);
  expect(new Set(submit.mock.calls.map(([{ operationId }]) => operationId)).size).toBe(2);
});

test("a refusal keeps the message and blocks its session alone, until it is retried", async () => {
  submit.mockRejectedValueOnce(refusal("QUEUE_FULL"));
  sendMessage("s", { text: "Refused" });
  sendMessage("s", { text: "Behind" });
  sendMessage("other", { text: "Elsewhere" });
  await advance(5000);
  expect(submitted()).toEqual(["Refused", "Elsewhere"]);
  expect(first().refusal).toEqual({ message: "Refused: QUEUE_FULL", sessionGone: false });
  retry(first());
  await advance();
  expect(submitted().slice(2)).toEqual(["Refused", "Behind"]);
});

test.each(["SESSION_NOT_FOUND", "SESSION_DELETED"] as const)("%s marks the message's session as gone", async (reason) => {
  submit.mockRejectedValue(refusal(reason));
  sendMessage("s", { text: "Late" });
  await advance();
  expect(first().refusal?.sessionGone).toBe(true);
});

test("a message carries its options and the files that Homebase has", async () => {
  const attachments = [{ id: "file", name: "log.txt", byteCount: 3, sent: true }];
  sendMessage("s", { text: "Go", steer: true, fast: true, replaceMessageId: "old", attachments });
  await advance();
  expect(submit.mock.lastCall?.[0]).toMatchObject({
    appSessionId: "s",
    attachmentIds: ["file"],
    sendMode: "SEND_MODE_STEER",
    speedMode: "SPEED_MODE_FAST",
    replaceMessageId: "old",
  });
});

test("a message that is put back while its files upload is not sent", async () => {
  sendMessage("s", { text: "Second thoughts", attachments: [{ id: "file", name: "log.txt", byteCount: 3, sent: true }] });
  putBack(first(), "s");
  await advance();
  expect([submitted(), stored()]).toEqual([[], []]);
  expect(JSON.parse(localStorage.getItem("homebase.draft.s") ?? "")).toMatchObject({
    text: "Second thoughts",
    attachments: [{ id: "file" }],
  });
  closeDraft("s");
});
