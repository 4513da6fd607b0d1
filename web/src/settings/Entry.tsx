import type { ReactNode } from "react";
import styles from "./Settings.module.css";

/** One of a section's `Cards`: a name, a line about it, and what can be done. */
export function Entry({
  icon,
  title,
  detail,
  children,
}: {
  icon?: ReactNode;
  title: string;
  detail: ReactNode;
  children?: ReactNode;
}) {
  return (
    <li className={styles.entry}>
      {icon}
      <div>
        <strong>{title}</strong>
        <p>{detail}</p>
      </div>
      {children}
    </li>
  );
}
