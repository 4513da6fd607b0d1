import { ChevronLeft, X } from "lucide-react";
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { Bar } from "../ui/Bar";
import { usePhone } from "../ui/media";
import { LeaveButton } from "./Back";
import { usePlace } from "./place";

/** The top of a pane, with the way out of it. */
export function PaneBar({ title, subtitle, children }: { title: ReactNode; subtitle?: ReactNode; children?: ReactNode }) {
  const phone = usePhone();
  const [path] = useLocation();
  const place = usePlace();
  const href = path === "/view" ? "/" : place.to({ pane: undefined });
  const close = <LeaveButton icon={phone ? ChevronLeft : X} label="Close pane" href={href} />;
  return (
    <Bar heading="h2" leading={phone && close} title={title} subtitle={subtitle}>
      {children}
      {!phone && close}
    </Bar>
  );
}
