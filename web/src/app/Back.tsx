import { ChevronLeft, type LucideIcon } from "lucide-react";
import { type AroundNavHandler, useLocation } from "wouter";
import { LinkButton } from "../ui/Button";
import { usePhone } from "../ui/media";

/** Stores the previous URL in each history entry, for LeaveButton. */
export const rememberOrigin: AroundNavHandler = (navigate, to, options) =>
  navigate(to, { ...options, state: options?.replace ? history.state : location.href.slice(location.origin.length) });

/** Leaves a screen without adding to the history, so that the back button does not open it again. */
export function LeaveButton({ icon, label, href }: { icon: LucideIcon; label: string; href: string }) {
  return (
    <LinkButton
      icon={icon}
      label={label}
      href={href}
      replace
      onClick={(event) => {
        if (history.state !== href) return;
        event.preventDefault();
        history.back();
      }}
    />
  );
}

/** Leads to the list of sessions, on a screen too narrow to show it. */
export function BackToList() {
  const [path] = useLocation();
  return usePhone() && path !== "/" ? <LeaveButton icon={ChevronLeft} label="Sessions" href="/" /> : null;
}
