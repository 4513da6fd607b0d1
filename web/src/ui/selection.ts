// A virtual list has only the rows near the screen in the page, and a browser selects and copies only what is there.
// Each row that takes part has its key in `data-row`.

import { type RefObject, useEffect, useState } from "react";

type List = RefObject<HTMLElement | null>;

/** Returns the page's selection, or its caret, if that touches an element. */
export function selectionIn(element: Element | null): Range | undefined {
  const selection = getSelection();
  const range = selection?.rangeCount ? selection.getRangeAt(0) : undefined;
  return element && range?.intersectsNode(element) ? range : undefined;
}

/** Returns the row in which a selection starts or ends, unless that is beyond the list. */
export function rowAt(list: Element, node: Node, offset: number): HTMLElement | undefined {
  if (node === list || !list.contains(node)) return undefined;
  const within = (node instanceof Element ? node : node.parentElement)?.closest<HTMLElement>("[data-row]");
  if (within || !(node instanceof Element)) return within ?? undefined;
  // It is in an element that the list has put around its rows.
  const rows = [...node.querySelectorAll<HTMLElement>("[data-row]")];
  return rows.find((row) => node.childNodes[offset]?.contains(row)) ?? rows.at(-1);
}

/** Follows the keys of the first and last selected row. An end beyond the list has none. */
export function useSelectionEnds(list: List): (string | undefined)[] {
  const [ends, setEnds] = useState<(string | undefined)[]>([]);
  useEffect(() => {
    const onChange = () => {
      const element = list.current;
      const range = selectionIn(element);
      const rows =
        element && range
          ? [rowAt(element, range.startContainer, range.startOffset), rowAt(element, range.endContainer, range.endOffset)]
          : [];
      const keys = range?.collapsed && !rows[0] ? [] : rows.map((row) => row?.dataset.row);
      setEnds((old) => (old.join() === keys.join() ? old : keys));
    };
    // A browser may report the change only after a scroll that has taken the row out of the page.
    const stop = new AbortController();
    for (const type of ["selectionchange", "mouseup"]) document.addEventListener(type, onChange, { signal: stop.signal });
    return () => stop.abort();
  }, [list]);
  return ends;
}

/** Returns the indexes of all the selected rows, to be kept in the page. It suits a list of at most some hundreds. */
export function useSelectedRows(list: List, rows: readonly { id: string }[]): number[] {
  const ends = useSelectionEnds(list);
  if (ends.length === 0) return [];
  const [first = -1, last = -1] = ends.map((key) => rows.findIndex(({ id }) => id === key));
  return [...rows.keys()].slice(Math.max(first, 0), last < 0 ? undefined : last + 1);
}
