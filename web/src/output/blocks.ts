import { plainText } from "./escapes";
import { continuesCharacter, decode, readBytes, type Source } from "./source";

const blockBytes = 16 * 1024;
const lineFeed = 0x0a;
const carriageReturn = 0x0d;
const escapeByte = 0x1b;
const longestSequence = 48;
/** How much is read past a block, to see whether its line starts over there. */
const lookaheadBytes = 256;

/**
 * An output is cut at the last line end before each multiple of `blockBytes`. A cut depends only on the bytes just before
 * it, so any block can be read alone, fits its neighbours exactly, and stays as it is once another follows it.
 */
export interface Block {
  index: number;
  generation: number;
  start: number;
  end: number;
  bytes: Uint8Array;
  /** The overlap with the block before, whose colours may still hold, and whose last sequence may go on. */
  overlap: Uint8Array;
  /** It was the last one when it was read. */
  last: boolean;
  /** It has a part of a line that is longer than a block. */
  split: boolean;
  /** It has only states of such a line that a later one replaces. */
  overwritten: boolean;
}

export function blockIndex(offset: number): number {
  return Math.max(0, Math.floor(offset / blockBytes));
}

/** Returns those of the blocks from `first` to `last` that the output has. */
export async function readBlocks(source: Source, first: number, last: number): Promise<Block[]> {
  const final = blockIndex(source.size - 1);
  const clamp = (index: number) => Math.max(0, Math.min(index, final));
  const from = clamp(clamp(first) - 1) * blockBytes;
  const bytes = await readBytes(source, from, Math.min(source.size, (clamp(last) + 1) * blockBytes + lookaheadBytes));
  const cut = (index: number) => {
    if (index > final) return bytes.length;
    return index === 0 ? 0 : cutBefore(bytes, index * blockBytes - from);
  };
  const blocks: Block[] = [];
  for (let index = clamp(first); index <= clamp(last); index++) {
    const start = cut(index);
    const end = cut(index + 1);
    blocks.push({
      index,
      generation: source.generation,
      start: from + start,
      end: from + end,
      bytes: bytes.slice(start, end),
      overlap: bytes.slice(clamp(index - 1) * blockBytes - from, start),
      last: index === final,
      split: (index > 0 && bytes[start - 1] !== lineFeed) || (index < final && bytes[end - 1] !== lineFeed),
      overwritten: index < final && startsOver(bytes.subarray(end - 1, (index + 1) * blockBytes - from + lookaheadBytes)),
    });
  }
  return blocks;
}

function startsOver(bytes: Uint8Array): boolean {
  return bytes[0] === carriageReturn && /^[ \t]*[^ \t\n]/.test(plainText(decode(bytes)));
}

/** Prefers the end of a line, then of a progress update, and splits neither a colour sequence nor a character. */
function cutBefore(bytes: Uint8Array, limit: number): number {
  const find = (byte: number, reach: number) => {
    const at = bytes.subarray(limit - reach, limit).lastIndexOf(byte);
    return at < 0 ? undefined : limit - reach + at;
  };
  const lineEnd = find(lineFeed, blockBytes) ?? find(carriageReturn, blockBytes);
  if (lineEnd !== undefined) return lineEnd + 1;
  let at = find(escapeByte, longestSequence) ?? limit;
  while (at > limit - 3 && continuesCharacter(bytes[at])) at--;
  return at;
}

/** Adds blocks to those shown, and drops the shown ones that do not join up with them. */
export function merge(shown: Block[], read: Block[]): Block[] {
  const first = read[0];
  const last = read.at(-1);
  if (!first || !last) return shown;
  const fitting = shown.filter(({ generation }) => generation === first.generation);
  const before = fitting.filter(({ index }) => index < first.index);
  const after = fitting.filter(({ index }) => index > last.index);
  return [...(before.at(-1)?.end === first.start ? before : []), ...read, ...(after[0]?.start === last.end ? after : [])];
}
