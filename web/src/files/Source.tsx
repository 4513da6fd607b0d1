import { File } from "lucide-react";
import { useEffect, useMemo, useRef } from "react";
import { VList, type VListHandle } from "virtua";
import { Coloured, useColours } from "../text/highlight";
import { Empty } from "../ui/State";
import styles from "./Files.module.css";

/** A line of minified code takes several rows, so that it too is laid out only where it shows. */
const rowPattern = /.{1,4000}/gsu;

export function Source({ text, language, line }: { text: string; language: string; line?: number }) {
  const lines = useMemo(() => text.replace(/\r?\n$/, "").split(/\r?\n/), [text]);
  const rows = useMemo(
    () => lines.flatMap((whole, index) => (whole.match(rowPattern) ?? [""]).map((text, part) => ({ index, part, text }))),
    [lines],
  );
  const colours = useColours(lines, language);

  const list = useRef<VListHandle>(null);
  const target = line ? rows.findIndex(({ index }) => index === line - 1) : -1;
  useEffect(() => {
    if (target >= 0) list.current?.scrollToIndex(target, { align: "center" });
  }, [target]);

  if (!text) return <Empty icon={File} title="This file is empty" />;
  const gutter = { width: `${String(lines.length).length + 3}ch` };
  return (
    <VList ref={list} role="region" aria-label="Source" tabIndex={0} className={styles.source} data={rows} itemSize={20}>
      {({ index, part, text }) => (
        <div key={`${index}:${part}`} className={styles.line} aria-current={index + 1 === line}>
          <span style={gutter}>{part === 0 && index + 1}</span>
          <code>
            <Coloured text={text} spans={colours(index)} />
          </code>
        </div>
      )}
    </VList>
  );
}
