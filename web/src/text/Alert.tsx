import type { ReactNode } from "react";
import styles from "./Markdown.module.css";

/** GitHub's kind of quote, such as `> [!NOTE]`. It stays a quote, so that it cannot pass for one of the app's own notes. */
export function Alert({ kind, children }: { kind: string; children: ReactNode }) {
  return (
    <blockquote data-alert={kind}>
      <b className={styles.alertTitle}>{kind}</b>
      {children}
    </blockquote>
  );
}
