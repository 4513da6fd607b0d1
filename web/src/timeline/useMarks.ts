import { type RefCallback, useCallback, useRef } from "react";
import { usePlace } from "../app/place";

/** Returns a ref for the row that a search has led to. It marks the words, and has the list scroll to the first. */
export function useMarks(scrollWithinRow: (top: number) => void): RefCallback<HTMLElement> {
  const { mark } = usePlace();
  const scroll = useRef(scrollWithinRow);
  scroll.current = scrollWithinRow;
  // The list draws a row anew each time that the reader scrolls back to it.
  const hasScrolled = useRef(false);
  return useCallback(
    (row) => {
      if (!row || !mark) return;
      const onPlace = (top: number) => {
        hasScrolled.current = true;
        scroll.current(top);
      };
      const marking = import("./marks").then(
        ({ markWords }) => markWords(row, mark.split("\n"), hasScrolled.current || !row.isConnected ? undefined : onPlace),
        () => undefined, // The row itself is still shown.
      );
      return () => void marking.then((stop) => stop?.());
    },
    [mark],
  );
}
