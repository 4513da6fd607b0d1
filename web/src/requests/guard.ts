import { type RefObject, useEffect, useState } from "react";

/** Longer than it takes to stop a finger that is on its way. */
const armingMs = 600;

/** Reports whether a request has been shown for long enough that a press can be meant for it. */
export function useArmed(): boolean {
  const [armed, setArmed] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setArmed(true), armingMs);
    return () => {
      clearTimeout(timer);
      setArmed(false);
    };
  }, []);
  return armed;
}

/** Presses the button in a form whose `aria-keyshortcuts` names Alt and a letter, if the user can see it. */
export function useShortcuts(form: RefObject<HTMLElement | null>): void {
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      if (!event.altKey || event.ctrlKey || event.metaKey || event.shiftKey || event.repeat || isTyping(event)) return;
      const letter = /^[a-z]$/.test(event.key) ? event.key.toUpperCase() : event.code.replace("Key", "");
      const button = form.current?.querySelector<HTMLElement>(`[aria-keyshortcuts="Alt+${letter}"]`);
      if (!button || !isVisible(button) || button.closest("[inert]")) return;
      event.preventDefault();
      button.click();
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, [form]);
}

function isVisible(element: HTMLElement): boolean {
  return element.getClientRects().length > 0 && getComputedStyle(element).visibility === "visible";
}

/** An empty field has the focus most of the time, and does not count, unless Alt makes a character there, as on a Mac. */
function isTyping({ target, key, isComposing }: KeyboardEvent): boolean {
  const isField =
    target instanceof HTMLTextAreaElement || (target instanceof HTMLInputElement && !/radio|checkbox/.test(target.type));
  return isComposing || (isField && (target.value !== "" || !/^[a-z]$/.test(key)));
}
