const highlightName = "found";
const between = /[^\p{L}\p{N}\p{M}]+/u;
const inSpacedWord = "[\\p{Lu}\\p{Ll}\\p{Nd}]";

/**
 * Returns where an element shows some words or phrases, in the order of those. They are spelled as in the message's source,
 * where a phrase may have markup between its words.
 */
export function findRanges(element: Element, spellings: string[]): Range[] {
  const nodes: { node: Node; start: number }[] = [];
  let text = "";
  for (const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT); walker.nextNode(); ) {
    nodes.push({ node: walker.currentNode, start: text.length });
    text += `${walker.currentNode.textContent}\n`;
  }
  const point = (offset: number): [Node, number] => {
    const { node, start } = nodes.findLast(({ start }) => start <= offset) ?? { node: element, start: offset };
    return [node, offset - start];
  };
  return spellings
    .flatMap((spelling) => [...text.matchAll(patternOf(spelling))])
    .filter(([match]) => match)
    .map(({ 0: match, index }) => {
      const range = new Range();
      range.setStart(...point(index));
      range.setEnd(...point(index + match.length));
      return range;
    });
}

/** Matches neither within a longer word, nor a letter that has a further mark. */
function patternOf(spelling: string): RegExp {
  const words = spelling.split(between).filter(Boolean).join(between.source);
  const edge = `(?!(?<=${inSpacedWord})${inSpacedWord})`;
  return new RegExp(`${edge}${words}${edge}(?![\\p{M}\\uff9e\\uff9f])`, "gu");
}

/**
 * Keeps words marked in a row without changing its elements, and returns how to stop. While the row settles, and until the
 * reader does something, it tells `onPlace` how far down the row the first of them is.
 */
export function markWords(row: HTMLElement, spellings: string[], onPlace?: (top: number) => void): () => void {
  const stopped = new AbortController();
  let first: Range | undefined;
  let placing = onPlace;
  const place = () => {
    const holder = first?.startContainer.parentElement;
    if (!placing || !first || !holder) return;
    for (let folded = holder.closest("details"); folded; folded = folded.parentElement?.closest("details") ?? null)
      folded.open = true;
    scrollSideways(row, holder, first);
    // A browser without highlights can at least select the first.
    if (!CSS.highlights)
      getSelection()?.setBaseAndExtent(first.startContainer, first.startOffset, first.endContainer, first.endOffset);
    placing(first.getBoundingClientRect().top - row.getBoundingClientRect().top);
  };
  const mark = () => {
    const ranges = findRanges(row, spellings);
    first = ranges[0];
    CSS.highlights?.set(highlightName, new Highlight(...ranges));
    place();
  };
  const stopPlacing = () => {
    placing = undefined;
  };
  for (const type of ["wheel", "pointerdown", "keydown"]) {
    addEventListener(type, stopPlacing, { signal: stopped.signal, capture: true, passive: true });
  }
  // Colours, images and formulas arrive after the text.
  const changes = new MutationObserver(mark);
  const sizes = new ResizeObserver(place);
  changes.observe(row, { childList: true, characterData: true, subtree: true });
  sizes.observe(row);
  mark();
  return () => {
    stopped.abort();
    changes.disconnect();
    sizes.disconnect();
    CSS.highlights?.delete(highlightName);
  };
}

/** Brings a range into view in a block of code or a table that is wider than the row. */
function scrollSideways(row: HTMLElement, holder: HTMLElement, range: Range): void {
  for (let box: HTMLElement | null = holder; box && box !== row; box = box.parentElement) {
    const { left, right, width } = box.getBoundingClientRect();
    const words = range.getBoundingClientRect();
    if (words.right > right) box.scrollLeft += words.left - left - width / 3;
  }
}
