import { lazy, Suspense, useEffect, useEffectEvent, useState } from "react";
import { useLocation } from "wouter";
import { usePlace } from "./place";

const ShortcutList = lazy(() => import("./ShortcutList"));

/** The keys that work on every screen. */
export function Shortcuts() {
  const [path, navigate] = useLocation();
  const place = usePlace();
  const [listing, setListing] = useState(false);

  const toggle = (pane: "files" | "changes") => {
    if (path.startsWith("/s/")) navigate(place.to({ pane: place.pane?.pane === pane ? undefined : { pane } }));
  };
  // By the key's position, since Alt changes its character on a Mac.
  const withAlt: Partial<Record<string, () => void>> = {
    KeyN: () => navigate("/new"),
    KeyF: () => toggle("files"),
    KeyC: () => toggle("changes"),
    KeyM: () => document.getElementById("composer")?.focus(),
    ArrowUp: () => stepThroughSessions(-1),
    ArrowDown: () => stepThroughSessions(1),
  };
  const actionFor = (event: KeyboardEvent) => {
    const command = event.ctrlKey || event.metaKey;
    const typing = event.target instanceof Element && event.target.matches("input, textarea, select");
    if (command) return event.key === "k" && !event.altKey ? () => navigate("/search") : undefined;
    // On a Mac, Option with a letter types a character.
    if (event.altKey) return typing && navigator.platform.startsWith("Mac") ? undefined : withAlt[event.code];
    return event.key === "?" && !typing ? () => setListing(true) : undefined;
  };
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const action = event.defaultPrevented ? undefined : actionFor(event);
    if (action) event.preventDefault();
    action?.();
  });
  useEffect(() => {
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);

  return <Suspense>{listing && <ShortcutList onClose={() => setListing(false)} />}</Suspense>;
}

function stepThroughSessions(step: number): void {
  const links = [...document.querySelectorAll<HTMLElement>('nav a[href^="/s/"]')];
  const current = links.findIndex((link) => link.ariaCurrent === "page");
  links.at((Math.max(current, step < 0 ? 0 : -1) + step) % links.length)?.click();
}
