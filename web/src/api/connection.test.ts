import { expect, test } from "vitest";
import { Connection, type Outgoing } from "./connection";

class Echo extends Connection {
  readonly isOpen = true;
  protected send({ id, params }: Outgoing): void {
    this.receive({ id, result: JSON.parse(JSON.stringify(params)) });
  }
}

test("half an emoji is replaced at any depth of a request, and nothing else changes", async () => {
  const kept = { whole: "😀", count: 2, flag: false, none: null };
  const params = { text: "a\ud83d", answers: [{ values: ["\ude00b"] }], form: { "k\ud83d": "v" }, unset: undefined, ...kept };
  expect(await new Echo().exchange({ method: "outbox.submit", params })).toEqual({
    text: "a\ufffd",
    answers: [{ values: ["\ufffdb"] }],
    form: { "k\ufffd": "v" },
    ...kept,
  });
});
