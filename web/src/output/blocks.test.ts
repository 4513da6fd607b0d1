import { describe, expect, test } from "vitest";
import type { Artifact, CommandOutput, ProtocolOutput } from "../api/generated";
import { fakeMesh } from "../testing/mesh";
import { type Block, merge, readBlocks } from "./blocks";
import { splitAtMark } from "./marks";
import { decode, readEnd, type Source } from "./source";
import { missingOf } from "./summary";

function serve(text: string): Source {
  const bytes = Buffer.from(text);
  fakeMesh({
    "run.chatCommandOutputRead": ({ offset = 0, length = 0 }) => ({
      dataBase64: bytes.toString("base64", offset, offset + length),
    }),
  });
  return { params: { appSessionId: "s", commandOutput: {}, part: "OUTPUT_PART_UNSPECIFIED" }, size: bytes.length, generation: 1 };
}

const texts = (blocks: Block[]) => blocks.map(({ bytes }) => decode(bytes));

describe.each([
  { name: "lines", unit: "a line of text\n", split: false, starts: "a line" },
  { name: "progress updates", unit: "fetching 42%\r", split: true, starts: "fetching" },
  { name: "one line of wide characters", unit: "😀é€", split: true, starts: "" },
  { name: "one line of colours", unit: "\x1b[38;5;196mred", split: true, starts: "\x1b[38" },
])("an output of $name", ({ unit, split, starts }) => {
  const text = unit.repeat(60_000 / Buffer.byteLength(unit));

  test("is cut without splitting a character or a sequence", async () => {
    const blocks = await readBlocks(serve(text), -1, 99);
    expect(texts(blocks).join("")).toBe(text);
    expect(texts(blocks).every((block) => block.startsWith(starts))).toBe(true);
    expect(blocks.map((block) => [block.index, block.split, block.last])).toEqual([0, 1, 2, 3].map((i) => [i, split, i === 3]));
  });

  test("has the same blocks when each is read alone, and when it has grown", async () => {
    const together = texts(await readBlocks(serve(text), 0, 2));
    const grown = serve(text + text);
    for (const [i, block] of together.entries()) expect(texts(await readBlocks(grown, i, i))).toEqual([block]);
  });
});

const block = (index: number, generation = 1) => ({ index, generation, start: index * 10, end: index * 10 + 10 }) as Block;

test.each([
  { name: "after", shown: [1, 2], read: [block(3)], merged: [1, 2, 3] },
  { name: "before", shown: [1, 2], read: [block(0)], merged: [0, 1, 2] },
  { name: "again", shown: [1, 2], read: [block(2), block(3)], merged: [1, 2, 3] },
  { name: "far away", shown: [1, 2], read: [block(7)], merged: [7] },
  { name: "from a new generation", shown: [1, 2], read: [block(3, 2)], merged: [3] },
])("blocks that are read $name merge to $merged", ({ shown, read, merged }) => {
  const blocks = shown.map((index) => block(index));
  expect(merge(blocks, read).map(({ index }) => index)).toEqual(merged);
});

test.each([
  { text: "one\ntwo\n", maxBytes: 99, end: "one\ntwo\n" },
  { text: "one\ntwo\nthree\n", maxBytes: 8, end: "three\n" },
  { text: "a long line\n", maxBytes: 5, end: "line\n" },
  { text: "😀😀", maxBytes: 6, end: "😀" },
])("the last $maxBytes bytes of $text read as $end", async ({ text, maxBytes, end }) => {
  expect(await readEnd(serve(text), maxBytes)).toBe(end);
});

test.each([
  { text: "é error here\n", mark: { offset: 103, length: 5 }, parts: ["é ", "error", " here\n"] },
  { text: "a error here\nb", mark: { offset: 102 }, parts: ["a ", "error here", "\nb"] },
  { text: "1%\r2% ok\r3%\n", mark: { offset: 103, length: 2 }, parts: ["1%\n", "2%", " ok\n3%\n"] },
])("a match splits $text into $parts", ({ text, mark, parts }) => {
  const marked = { ...block(10), bytes: Buffer.from(text) };
  expect(splitAtMark(text, marked, mark)).toEqual(parts);
});

const artifact = (fields: Partial<Artifact>) => ({
  artifact: { byteLength: 1024, sourceByteLength: null, ...fields } as Artifact,
});

test.each<[CommandOutput | null, string]>([
  [null, ""],
  [artifact({}), ""],
  [artifact({ sourceIncomplete: true }), "Some of this output may be missing."],
  [artifact({ sourceIncomplete: true, sourceByteLength: 3072 }), "2 KiB of 3 KiB could not be stored."],
  [{ protocolOutput: { capturedComplete: false } as ProtocolOutput }, "The agent did not save all of this output."],
])("the output %j lacks %j", (output, note) => expect(missingOf(output)).toBe(note));
