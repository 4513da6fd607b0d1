import { describe, expect, test } from "vitest";
import type { Artifact, CommandOutput, ProtocolOutput } from "../api/generated";
import { fakeMesh } from "../testing/mesh";
import { type Block, merge, readBlocks } from "./blocks";
import { plainText } from "./escapes";
import { isMarked, type Mark, renderBlock, splitAtMark } from "./marks";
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
  { text: "é error here\n", offset: 3, byteLength: 5, parts: ["é ", "error", " here\n"] },
  { text: "\x1b[33mwarning\x1b[0m: file\n", offset: 5, byteLength: 17, parts: ["", "warning: file", "\n"] },
  { text: "a\x1b]8;;b\x07c d", offset: 0, byteLength: 9, parts: ["", "ac", " d"] },
  { text: "1%\r2% ok\r\n", offset: 3, byteLength: 2, parts: ["", "2%", " ok\n"] },
  { text: "N\bNA\bAM\bM", offset: 2, byteLength: 4, parts: ["", "NA", "M"] },
  { text: "𐀀 error", offset: 5, byteLength: 5, parts: ["𐀀 ", "error", ""] },
  { text: "1%\r2%", offset: 0, byteLength: 2, parts: ["2%"] },
])("a match splits $text into $parts", async ({ text, parts, ...mark }) => {
  expect(await shownParts(text, mark)).toEqual([parts]);
});

async function shownParts(text: string, mark?: Mark): Promise<string[][]> {
  const blocks = await readBlocks(serve(text), 0, 99);
  return blocks.map((block) => splitAtMark(renderBlock(block, mark && isMarked(block, mark) ? mark : undefined)).map(plainText));
}

test("a link that a block's edge cuts stays hidden, and a match across it is marked in both blocks", async () => {
  const before = "-".repeat(16 * 1024 - 200);
  const match = `nee\x1b]8;;${"x".repeat(400)}\x1b\\dle`;
  expect(await shownParts(`${before}${match}.`)).toEqual([[`${before}nee`], ["dle."]]);
  const marked = await shownParts(`${before}${match}.`, { offset: before.length, byteLength: match.length });
  expect(marked.map((parts) => parts[1])).toEqual(["nee", "dle"]);
});

test("progress of several blocks shows only its last state", async () => {
  expect((await shownParts(`${"1%\r".repeat(20_000)}done\n`)).join("")).toBe("done\n");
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
