import { useEffect, useState } from "react";
import styles from "./Markdown.module.css";
import { texOf } from "./tex";

/** Formulas take turns, each in a task of its own, so that thousands of them do not stall the page. */
let lastTurn = Promise.resolve();

function inTurn(work: () => void): void {
  lastTurn = lastTurn.then(
    () =>
      new Promise((resolve) => {
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => {
          port1.close();
          resolve();
          work();
        };
        port2.postMessage(null);
      }),
  );
}

/** Shows TeX as it was written until it is typeset, and for good if it cannot be. A fenced one has no delimiters. */
export function Formula({ written, fenced }: { written: string; fenced?: boolean }) {
  const [done, setDone] = useState<{ written: string; math?: Node; display: boolean }>();
  useEffect(() => {
    const tex = fenced ? { tex: written, display: true } : texOf(written);
    if (!tex) return;
    let wanted = true;
    import("./typeset").then(
      ({ typeset }) => inTurn(() => wanted && setDone({ written, math: typeset(tex), display: tex.display })),
      () => undefined, // Without the typesetter, it stays as written.
    );
    return () => {
      wanted = false;
    };
  }, [written, fenced]);

  const math = done?.written === written ? done.math : undefined;
  if (!math) {
    return (
      <span key="written" data-tex className={fenced ? styles.fenced : styles.verbatim}>
        {written}
      </span>
    );
  }
  return (
    <span
      key="typeset"
      title={written}
      // A wide formula scrolls, by keyboard too.
      tabIndex={done?.display ? 0 : undefined}
      className={done?.display ? styles.displayFormula : styles.formula}
      ref={(holder) => holder?.replaceChildren(math)}
    />
  );
}
