import { Dialog as AriaDialog, DialogHeading } from "@ariakit/react";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./Button";
import styles from "./Dialog.module.css";

/** A modal dialog, open for as long as it is rendered. */
export function Dialog({ title, onClose, children }: { title: string; onClose(): void; children: ReactNode }) {
  return (
    <AriaDialog open onClose={onClose} className={styles.dialog} backdrop={<div className={styles.backdrop} />}>
      <DialogHeading className={styles.heading}>{title}</DialogHeading>
      {children}
      <div className={styles.close}>
        <Button icon={X} label="Close" onClick={onClose} />
      </div>
    </AriaDialog>
  );
}

/** The row of buttons that ends a dialog or a form. */
export function Actions({ children }: { children: ReactNode }) {
  return <div className={styles.actions}>{children}</div>;
}
