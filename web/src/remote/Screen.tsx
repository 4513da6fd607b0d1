import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import styles from "./Remote.module.css";

/** A screen that stands in for the app while there is no computer to show. */
export function Screen({
  icon: Icon,
  title,
  lead,
  children,
}: {
  icon: LucideIcon;
  title: string;
  lead: ReactNode;
  children: ReactNode;
}) {
  return (
    <div className={styles.screen}>
      <div className={styles.column}>
        <header>
          <Icon aria-hidden />
          <h1>{title}</h1>
          <p>{lead}</p>
        </header>
        {children}
      </div>
    </div>
  );
}
