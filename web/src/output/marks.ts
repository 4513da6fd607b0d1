import type { Block } from "./blocks";
import { decode } from "./source";

/** A match of a search, in bytes. Without a length, it is marked to the end of its line. */
export interface Mark {
  offset: number;
  length?: number;
}

const longestMark = 200;

/**
 * Splits a block's text into what is before, in and after a mark. A progress update with a match gets a line of its own,
 * since a later one would hide it.
 */
export function splitAtMark(text: string, { bytes, start }: Block, { offset, length }: Mark): [string, string, string] {
  const before = decode(bytes.subarray(0, offset - start));
  const marked = decode(bytes.subarray(offset - start, offset - start + (length ?? longestMark))).split(/[\r\n]/)[0] ?? "";
  const after = text.slice(before.length + marked.length);
  return [before.replace(/\r(?=[^\r\n]*$)/, "\n"), marked, after.replace(/^([^\r\n]*)\r(?!\n)/, "$1\n")];
}
