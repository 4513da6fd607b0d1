import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { Link } from "wouter";
import styles from "./Button.module.css";

interface Look {
  kind?: "primary" | "normal" | "quiet" | "danger";
  icon?: LucideIcon;
  /** Names a button that shows only its icon. */
  label?: string;
}

function looks({ kind, label }: Look) {
  const className = `${styles.button} ${styles[kind ?? (label ? "quiet" : "normal")]} ${label ? styles.square : ""}`;
  return { className, "aria-label": label, title: label };
}

export function Button({ kind, icon: Icon, label, children, ...rest }: Look & Omit<ComponentProps<"button">, "className">) {
  return (
    <button type="button" {...rest} {...looks({ kind, label })}>
      {Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}

type LinkProps = Look & Omit<ComponentProps<"a">, "className" | "ref" | "href"> & { href: string; replace?: boolean };

/** Looks like a button, and goes somewhere in the app. */
export function LinkButton({ kind, icon: Icon, label, children, ...rest }: LinkProps) {
  return (
    <Link {...rest} {...looks({ kind, label })}>
      {Icon && <Icon aria-hidden />}
      {children}
    </Link>
  );
}
