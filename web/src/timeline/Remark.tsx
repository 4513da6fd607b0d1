import type { ReactNode } from "react";
import styles from "./Row.module.css";

/** A quiet line between messages. */
export function Remark({ icon, children }: { icon: ReactNode; children: ReactNode }) {
  return (
    <div className={styles.remark}>
      {icon}
      <p>{children}</p>
    </div>
  );
}
