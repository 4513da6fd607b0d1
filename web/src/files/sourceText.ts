import type { Span } from "../text/highlightProtocol";

/** A stretch of the file's text. */
export interface Extent {
  start: number;
  end: number;
}

/** A line without its end, or a part of a long one. */
export interface Row extends Extent {
  /** Counted from 0. */
  line: number;
  continues: boolean;
}

/** A line of minified code takes several rows, so that it too is laid out only where it shows. */
const rowPattern = /.{1,4000}/gsu;

/** Lines are numbered as Git and compilers do it, so a lone carriage return ends one only in a file without line feeds. */
export function splitText(text: string): { lines: string[]; rows: Row[] } {
  const whole = text.split(text.includes("\n") ? /(?<=\n)/ : /(?<=\r)/);
  const lines: string[] = [];
  const rows: Row[] = [];
  let offset = 0;
  for (const [line, withEnd] of whole.entries()) {
    const content = withEnd.replace(/\r?\n$|\r$/, "");
    let start = offset;
    for (const { length } of content.match(rowPattern) ?? [""]) {
      rows.push({ line, start, end: start + length, continues: start > offset });
      start += length;
    }
    lines.push(content);
    offset += withEnd.length;
  }
  return { lines, rows };
}

export function findMatches(text: string, query: string, matchCase: boolean): Extent[] {
  if (!query) return [];
  const pattern = new RegExp(query.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"), matchCase ? "gu" : "giu");
  return Array.from(text.matchAll(pattern), ({ index, 0: found }) => ({ start: index, end: index + found.length }));
}

/** Returns the index of the first of some sorted extents that ends after an offset. */
export function firstEndingAfter(extents: Extent[], offset: number): number {
  let low = 0;
  for (let high = extents.length; low < high; ) {
    const middle = (low + high) >> 1;
    if ((extents[middle]?.end ?? 0) > offset) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Cuts a row into what matches, with the index of its match, and what lies between. */
export function splitAtMatches(row: Extent, matches: Extent[]): (Extent & { match?: number })[] {
  const pieces = [];
  let start = row.start;
  for (let index = firstEndingAfter(matches, start); start < row.end; index++) {
    const match = matches[index] ?? { start: row.end, end: row.end };
    const from = Math.min(Math.max(match.start, start), row.end);
    const end = Math.min(match.end, row.end);
    if (from > start) pieces.push({ start, end: from });
    if (end > from) pieces.push({ start: from, end, match: index });
    start = end;
  }
  return pieces;
}

/** Returns the colours of a part of a line. */
export function sliceSpans(spans: Span[], from: number, to: number): Span[] {
  let end = 0;
  return spans.flatMap(([length, colour]): Span[] => {
    const start = end;
    end += length;
    const kept = Math.min(end, to) - Math.max(start, from);
    return kept > 0 ? [[kept, colour]] : [];
  });
}
