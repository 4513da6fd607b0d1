import type { ReactNode } from "react";
import styles from "./Bar.module.css";

interface Props {
  leading?: ReactNode;
  title: ReactNode;
  subtitle?: ReactNode;
  heading?: "h1" | "h2";
  children?: ReactNode;
}

/** The top of a column: what it shows, and then its buttons. */
export function Bar({ leading, title, subtitle, heading: Heading = "h1", children }: Props) {
  return (
    <div className={styles.bar}>
      {leading}
      <div className={styles.titles}>
        <Heading>{title}</Heading>
        {subtitle && <p>{subtitle}</p>}
      </div>
      {children}
    </div>
  );
}
