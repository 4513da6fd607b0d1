import { Fragment, type ReactNode, useMemo } from "react";
import styles from "./Diff.module.css";
import type { DiffLine } from "./diffText";
import { Coloured, languageOf, useColours } from "./highlight";

const signs = { added: "+", removed: "-", kept: " ", remark: " " };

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
