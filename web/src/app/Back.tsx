import { ChevronLeft } from "lucide-react";
import { LinkButton } from "../ui/Button";
import { usePhone } from "../ui/media";

/** Leads to the list of sessions, on a screen too narrow to show it. */
export function BackToList() {
  return usePhone() ? <LinkButton icon={ChevronLeft} label="Sessions" href="/" /> : null;
}
