import { type RefObject, useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";

/** No event reports that a frame has stolen the focus while the window is in the background. */
const checkMs = 50;
/** A harmless page may focus its search box as it loads. */
const toleratedSteals = 1;

const isField = (element: Element | null): element is HTMLElement => !!element?.matches("textarea, input, select");
const isShown = (element: Element) => element.getClientRects().length > 0 && getComputedStyle(element).visibility === "visible";

/**
 * Keeps the keyboard in the app's text field that has it. No browser lets a page forbid a frame's `focus()`, so this takes
 * the focus back, and stops a document that keeps at it. A new `load` resets the count.
 *
 * The app cannot tell a click in a frame from stolen focus. So the frame must be covered while `covered` is set, and a press on
 * the overlay must call `release`.
 */
export function useKeyboardGuard(frame: RefObject<HTMLIFrameElement | null>, load: number) {
  const field = useRef<HTMLElement>(undefined);
  const [covered, setCovered] = useState(false);
  const [stopped, setStopped] = useState(false);

  // biome-ignore lint/correctness/useExhaustiveDependencies: Each load counts from zero.
  useEffect(() => {
    let steals = 0;
    let blurred = !document.hasFocus();
    const protect = (element?: HTMLElement) => {
      field.current = element;
      setCovered(element !== undefined);
    };
    const takeBack = (element: HTMLElement) => {
      steals++;
      if (steals > toleratedSteals) flushSync(() => setStopped(true));
      window.focus();
      element.focus({ preventScroll: true });
    };
    // After a frame's window.focus(), WebKit leaves the field as the active element. Only the window's events tell.
    const frameHasFocus = () => document.activeElement === frame.current || (blurred && document.hasFocus());
    const check = () => {
      const active = document.activeElement;
      // The body has the focus for a moment while a frame steals it, so only a click counts as going there.
      const hasMoved = active !== frame.current && active !== document.body;
      if (hasMoved) protect(isField(active) ? active : undefined);
      if (!field.current) return;
      if (!isShown(field.current)) protect(undefined);
      else if (frame.current && frameHasFocus()) takeBack(field.current);
    };
    const onBlur = () => {
      blurred = true;
      setTimeout(check);
    };
    const onFocus = () => {
      blurred = false;
    };
    const onClick = () => {
      if (document.activeElement === document.body) protect(undefined);
    };
    const onKeyDown = ({ key, defaultPrevented, altKey, ctrlKey, metaKey }: KeyboardEvent) => {
      if (key === "Tab" && !(defaultPrevented || altKey || ctrlKey || metaKey)) protect(undefined);
    };

    const stop = new AbortController();
    const { signal } = stop;
    addEventListener("focusin", check, { signal });
    addEventListener("blur", onBlur, { signal });
    addEventListener("focus", onFocus, { signal });
    addEventListener("click", onClick, { signal });
    addEventListener("keydown", onKeyDown, { signal });
    const timer = setInterval(check, checkMs);
    check();
    return () => {
      stop.abort();
      clearInterval(timer);
    };
  }, [frame, load]);

  return {
    covered,
    stopped,
    resume: () => setStopped(false),
    release: () => {
      field.current?.blur();
      field.current = undefined;
      setCovered(false);
    },
  };
}
