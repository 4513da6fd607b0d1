import { type RefObject, useEffect, useLayoutEffect } from "react";

/** Keeps a text area as tall as its text, within the limits of its style. Few browsers have `field-sizing` for that. */
export function useFitHeight(area: RefObject<HTMLTextAreaElement | null>, text: string): void {
  // biome-ignore lint/correctness/useExhaustiveDependencies: The text is what changes the height.
  useLayoutEffect(() => {
    if (area.current) fit(area.current);
  }, [area, text]);

  useEffect(() => {
    const element = area.current;
    if (!element) return;
    let width = element.offsetWidth;
    const sizes = new ResizeObserver(() => {
      if (element.offsetWidth === width) return;
      width = element.offsetWidth;
      requestAnimationFrame(() => fit(element)); // An observer may not resize what it observes.
    });
    sizes.observe(element);
    return () => sizes.disconnect();
  }, [area]);
}

function fit(area: HTMLTextAreaElement): void {
  const { style, offsetHeight, clientHeight, scrollTop } = area;
  // The margin holds its place while it is measured, or the timeline above would grow and lose its position.
  Object.assign(style, { height: "0", marginBottom: `${offsetHeight}px`, overflowY: "hidden" });
  const bordersPx = offsetHeight - clientHeight;
  Object.assign(style, { height: `${area.scrollHeight + bordersPx}px`, marginBottom: "", overflowY: "" });
  area.scrollTop = scrollTop;
}
