import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { Link } from "wouter";
import styles from "./Button.module.css";

interface Appearance {
  kind?: "primary" | "normal" | "quiet" | "danger";
  icon?: LucideIcon;
  /** Names a button that shows only its icon. */
  label?: string;
}

function attributesOf({ kind, label }: Appearance) {
  const className = `${styles.button} ${styles[kind ?? (label ? "quiet" : "normal")]} ${label ? styles.square : ""}`;
  return { className, "aria-label": label, title: label };
}

export function Button({ kind, icon: Icon, label, children, ...rest }: Appearance & Omit<ComponentProps<"button">, "className">) {
  return (
    <button type="button" {...rest} {...attributesOf({ kind, label })}>
      {Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}

type LinkProps = Appearance & Omit<ComponentProps<"a">, "className" | "ref" | "href"> & { href: string; replace?: boolean };

/** Looks like a button, and goes somewhere in the app. */
export function LinkButton({ kind, icon: Icon, label, children, ...rest }: LinkProps) {
  return (
    <Link {...rest} {...attributesOf({ kind, label })}>
      {Icon && <Icon aria-hidden />}
      {children}
    </Link>
  );
}
