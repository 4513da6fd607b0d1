import { parsePatch } from "diff";
import type { FileDiff } from "../api/generated";
import { type DiffLine, plainLines } from "./diffText";

/** Gives every line of a diff. The parser skips what it does not know, so it is trusted only for the numbers. */
export function numberedLines({ diff, truncated }: FileDiff): DiffLine[] {
  return diff.split(/(?<=\n)(?=@@ )/).flatMap((hunk, i, hunks) => {
    const lines = plainLines(hunk);
    const start = startOf(truncated && i === hunks.length - 1 ? recounted(hunk, lines) : hunk);
    if (!start) return lines;
    for (const line of lines) {
      if (line.kind === "kept" || line.kind === "removed") line.old = start.old++;
      if (line.kind === "kept" || line.kind === "added") line.new = start.new++;
    }
    return lines;
  });
}

function startOf(text: string): { old: number; new: number } | undefined {
  try {
    const hunk = parsePatch(text)[0]?.hunks[0];
    return hunk && { old: hunk.oldStart, new: hunk.newStart };
  } catch {
    return undefined; // Its lines do not add up, so any number could be wrong.
  }
}

/** Makes the header of a hunk that was cut agree with what is left of it. */
function recounted(hunk: string, lines: DiffLine[]): string {
  const count = (side: DiffLine["kind"]) => lines.filter(({ kind }) => kind === side || kind === "kept").length;
  return hunk.replace(/^@@ (-\d+)\S* (\+\d+)\S*/, `@@ $1,${count("removed")} $2,${count("added")}`);
}
