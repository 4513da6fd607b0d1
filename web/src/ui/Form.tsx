import type { ReactNode } from "react";
import styles from "./Form.module.css";
import { Failure } from "./State";

export interface Action {
  mutate(): void;
  isPending: boolean;
  error: Error | null;
}

/** Runs an action once at a time, and says why it failed. */
export function Form({ action, children }: { action: Action; children: ReactNode }) {
  return (
    <form
      className={styles.form}
      aria-busy={action.isPending}
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation(); // A dialog's form may lie within another.
        if (!action.isPending) action.mutate();
      }}
    >
      {children}
      <Failure error={action.error} />
    </form>
  );
}

/** Sets fields side by side where there is room. */
export function FieldRow({ children }: { children: ReactNode }) {
  return <div className={styles.row}>{children}</div>;
}
