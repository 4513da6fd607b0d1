import { Fragment, useMemo } from "react";
import { CopyButton } from "../ui/Copy";
import styles from "./Code.module.css";
import { Coloured, useColours } from "./highlight";

/** The lines after these stay one plain text, which costs next to nothing. */
const maxColouredLines = 1000;

export function Code({ code, language }: { code: string; language?: string }) {
  const lines = useMemo(() => code.split("\n", maxColouredLines), [code]);
  const colours = useColours(lines, language);
  return (
    <div className={styles.code}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: The keyboard must be able to scroll it. */}
      <pre tabIndex={0}>
        <code>
          {lines.map((line, i) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: A line is known by its number.
            <Fragment key={i}>
              {i > 0 && "\n"}
              <Coloured text={line} spans={colours(i)} />
            </Fragment>
          ))}
          {code.slice(lines.join("\n").length)}
        </code>
      </pre>
      <CopyButton label="Copy code" text={code} />
    </div>
  );
}
