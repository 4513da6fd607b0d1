import { Check, Copy as CopyIcon } from "lucide-react";
import { useState } from "react";
import { Button } from "./Button";
import styles from "./Copy.module.css";

const confirmationMs = 1500;

export function CopyButton({ label = "Copy", text }: { label?: string; text: string }) {
  const [copied, setCopied] = useState(false);
  const copy = async () => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), confirmationMs);
  };
  return <Button icon={copied ? Check : CopyIcon} label={copied ? "Copied" : label} onClick={() => void copy()} />;
}

/** A command for the user to run in a terminal. */
export function CommandLine({ children }: { children: string }) {
  return (
    <div className={styles.command}>
      <code>{children}</code>
      <CopyButton label={`Copy ${children}`} text={children} />
    </div>
  );
}
