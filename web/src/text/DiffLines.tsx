import { Fragment, type ReactNode, useMemo } from "react";
import styles from "./Diff.module.css";
import { Coloured, languageOf, useColours } from "./highlight";

export interface DiffLine {
  /** A remark is any line that is not the file's own, such as a hunk's header. */
  kind: "added" | "removed" | "kept" | "remark";
  text: string;
  old?: number;
  new?: number;
}

const kinds: Partial<Record<string, DiffLine["kind"]>> = { "+": "added", "-": "removed", " ": "kept" };
const signs = { added: "+", removed: "-", kept: " ", remark: " " };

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

interface Props {
  path: string;
  lines: DiffLine[];
  /** Makes a button of each numbered line. */
  onPick?(line: DiffLine): void;
  below?(line: DiffLine): ReactNode;
}

export function DiffLines({ path, lines, onPick, below }: Props) {
  const code = useMemo(() => lines.map(({ kind, text }) => (kind === "remark" ? "" : text)), [lines]);
  const colours = useColours(code, languageOf(path));
  return lines.map((line, i) => {
    const number = line.new ?? line.old;
    return (
      // biome-ignore lint/suspicious/noArrayIndexKey: Lines never move.
      <Fragment key={i}>
        <div data-dense className={`${styles.line} ${styles[line.kind] ?? ""}`}>
          {onPick && number ? (
            <button
              type="button"
              className={styles.number}
              aria-label={`Comment on ${line.new ? "line" : "removed line"} ${number}`}
              onClick={() => onPick(line)}
            >
              {number}
            </button>
          ) : (
            <span className={styles.number}>{number}</span>
          )}
          <span className={styles.sign}>{signs[line.kind]}</span>
          <code>
            <Coloured text={line.text} spans={colours(i)} />
          </code>
        </div>
        {below?.(line)}
      </Fragment>
    );
  });
}
