import type { FileDiff } from "../api/generated";

export interface DiffLine {
  /** A remark is any line that is not the file's own, such as a hunk's header. */
  kind: "added" | "removed" | "kept" | "remark";
  text: string;
  old?: number;
  new?: number;
}

const kinds: Partial<Record<string, DiffLine["kind"]>> = { "+": "added", "-": "removed", " ": "kept" };

/** Spells out control and invisible characters. Unlike a command, a file may join emoji and letters, or start with a mark. */
export function escapeInvisible(text: string): string {
  return text.replace(
    /(?![\t\n]|\r\n|\r$|\u200c|\u200d|\ufeff)[\p{Cc}\p{Cf}]/gu,
    (mark) => `<U+${mark.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}>`,
  );
}

/** Gives every line of a diff, however malformed or cut, without numbers. */
export function plainLines(diff: string): DiffLine[] {
  return (diff ? diff.replace(/\n$/, "").split("\n") : []).map((line) => {
    const kind = kinds[line[0] ?? " "];
    return { kind: kind ?? "remark", text: escapeInvisible(kind ? line.slice(1) : line) };
  });
}

/** Reports whether the line numbers are real. A proposed edit may be only the old text and the new, both "at line 1". */
export function hasRealNumbers({ kind, diff }: FileDiff): boolean {
  return kind !== "FILE_CHANGE_KIND_UPDATE" || !/^@@ -[01],/.test(diff) || diff.includes("\n ");
}
