import { ChevronLeft } from "lucide-react";
import { useLocation } from "wouter";
import { LinkButton } from "../ui/Button";
import { usePhone } from "../ui/media";

/** Leads to the list of sessions, on a screen too narrow to show it. */
export function BackToList() {
  const [path] = useLocation();
  return usePhone() && path !== "/" ? <LinkButton icon={ChevronLeft} label="Sessions" href="/" /> : null;
}
