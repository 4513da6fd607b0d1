import { type RefObject, useEffect, useEffectEvent } from "react";

/** Takes Ctrl or Command with a letter, unless the focus is in a field or in another pane than the element's. */
export function useCommandKey(element: RefObject<Element | null>, letter: string, action: () => void): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const { target } = event;
    // In a layout without Latin letters, a key goes by its position.
    const pressed = /^[a-z]$/i.test(event.key) ? `Key${event.key.toUpperCase()}` : event.code;
    if (!(event.ctrlKey || event.metaKey) || event.altKey || event.shiftKey || pressed !== `Key${letter}`) return;
    const pane = element.current?.closest("section");
    if (!pane || !(target instanceof Element) || target.matches("input, textarea")) return;
    if (target !== document.body && !pane.contains(target)) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);
}
