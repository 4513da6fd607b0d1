import type { Block } from "./blocks";
import { coloursAfter, renderControls, unendedIn } from "./escapes";
import { decode } from "./source";

/** A match of a search, in stored bytes. */
export interface Mark {
  offset: number;
  byteLength: number;
}

/** Stands for each end of a mark while controls are applied. No decoded text has half a surrogate pair. */
const markEdge = "\ud800";
const markEdges = /\ud800/u;

export function isMarked({ start, end }: Block, { offset, byteLength }: Mark): boolean {
  return offset < end && offset + Math.max(1, byteLength) > start;
}

/** Returns a block as it is shown, with the part of a mark that is in it between two of `markEdge`. */
export function renderBlock({ bytes, start, overlap, overwritten }: Block, mark?: Mark): string {
  if (overwritten && !mark) return "";
  const before = decode(overlap);
  const cuts = mark ? [mark.offset, mark.offset + mark.byteLength].map((offset) => Math.max(0, offset - start)) : [];
  const parts = [0, ...cuts].map((from, i) => decode(bytes.subarray(from, cuts[i])));
  // A sequence that began in the block before hides its rest here, and is inside a mark that began there too.
  const first = mark && mark.offset < start ? 1 : 0;
  parts[first] = unendedIn(before) + parts[first];
  return coloursAfter(before) + renderControls(parts.join(markEdge));
}

/** Splits a shown block into what is before, in and after its mark. A mark that has been overwritten leaves one part. */
export function splitAtMark(shown: string): string[] {
  return shown.split(markEdges);
}
