import type { ReactNode } from "react";
import { Bar } from "../ui/Bar";
import { BackToList } from "./Back";
import styles from "./Page.module.css";

/** A screen of one scrolling column. */
export function Page({ title, actions, children }: { title: string; actions?: ReactNode; children: ReactNode }) {
  return (
    <div className={styles.page}>
      <Bar leading={<BackToList />} title={title}>
        {actions}
      </Bar>
      <div className={styles.scroller}>
        <div className={styles.column}>{children}</div>
      </div>
    </div>
  );
}

export function Section({ title, actions, children }: { title: string; actions?: ReactNode; children: ReactNode }) {
  return (
    <section className={styles.section}>
      <div className={styles.top}>
        <h2>{title}</h2>
        {actions}
      </div>
      {children}
    </section>
  );
}

/** A framed list. Each entry is an `li`. */
export function Cards({ children }: { children: ReactNode }) {
  return <ul className={styles.cards}>{children}</ul>;
}
