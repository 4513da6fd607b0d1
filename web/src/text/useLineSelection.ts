import { type RefObject, useEffect, useEffectEvent } from "react";
import { rowAt, selectionIn, useSelectionEnds } from "../ui/selection";
import { useCommandKey } from "../ui/useCommandKey";

/** What a virtual list shows. Each row has its index in `data-row`, and a `code` element for each of its lines. */
export interface Lines {
  rowCount: number;
  /** Each line has its own line end, if it has one. */
  linesOf(row: number): string[];
}

/**
 * Lets any number of lines be selected, and copies them from the data, since most are not in the page. It returns the rows
 * that must stay there for the selection to last.
 */
export function useLineSelection(list: RefObject<HTMLElement | null>, lines: Lines): number[] {
  useCommandKey(list, "A", () => list.current && getSelection()?.selectAllChildren(list.current));

  const onCopy = useEffectEvent((event: ClipboardEvent) => {
    const element = list.current;
    const range = selectionIn(element);
    if (!element || !range || range.collapsed || document.activeElement?.matches("input, textarea")) return;
    const begunHere = element.closest("section")?.contains(getSelection()?.anchorNode ?? null);
    const isWhole = range.isPointInRange(element, 0) && range.isPointInRange(element, element.childNodes.length);
    const text = begunHere || isWhole ? selectedText(element, range, lines) : "";
    if (!text) return;
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  });
  useEffect(() => {
    document.addEventListener("copy", onCopy);
    return () => document.removeEventListener("copy", onCopy);
  }, []);

  return useSelectionEnds(list)
    .map(Number)
    .filter((row) => row < lines.rowCount);
}

function selectedText(list: Element, range: Range, { rowCount, linesOf }: Lines): string {
  const locate = (node: Node, offset: number) => {
    const element = rowAt(list, node, offset);
    const row = Number(element?.dataset.row);
    return element && { row, offset: offsetInRow(element, linesOf(row), node, offset) };
  };
  const start = locate(range.startContainer, range.startOffset) ?? { row: 0, offset: 0 };
  const end = locate(range.endContainer, range.endOffset) ?? { row: rowCount - 1, offset: Infinity };
  let text = "";
  for (let row = start.row; row <= end.row; row++) {
    text += linesOf(row)
      .join("")
      .slice(row === start.row ? start.offset : 0, row === end.row ? end.offset : undefined);
  }
  return text;
}

/** Counts the characters of a row's lines before a point. What lies between the lines, such as their numbers, counts for nothing. */
function offsetInRow(row: Element, lines: string[], node: Node, offset: number): number {
  let before = 0;
  for (const [i, code] of [...row.querySelectorAll("code")].entries()) {
    const range = new Range();
    range.selectNodeContents(code);
    const side = range.comparePoint(node, offset);
    if (side < 0) break;
    if (side === 0) {
      range.setEnd(node, offset);
      return before + range.toString().length;
    }
    before += lines[i]?.length ?? 0;
  }
  return before;
}
