import { Component, createRef } from "react";
import { hasReason, isTransient } from "../api/transport";
import { Loading } from "../ui/State";
import { BlockText } from "./BlockText";
import { type Block, blockIndex, merge, readBlocks } from "./blocks";
import { isMarked, type Mark } from "./marks";
import styles from "./Output.module.css";
import type { Source } from "./source";

interface Props {
  source: Source;
  wrap: boolean;
  patch: boolean;
  mark?: Mark;
  /** Reports the offset at the top, or `end` while the reader is there. */
  onMove(place: number): void;
  /** Nothing more is read after this. */
  onError(error: Error): void;
}

interface State {
  blocks: Block[];
}

/** Where a block was on the screen before a change. */
interface Anchor {
  element: Element;
  top: number;
  height: number;
}

export const end = Infinity;

/** Blocks are read until they reach this far beyond the screen, and dropped at twice that. */
const marginPx = 1500;
/** Blocks are kept this far for a selection, which is some 50,000 lines. */
const selectionReachPx = 1_000_000;
const retryMs = 500;

/** Shows the blocks around the screen. It is a class because only a class can measure just before React changes the page. */
export class Scroller extends Component<Props, State> {
  state: State = { blocks: [] };
  private readonly view = createRef<HTMLDivElement>();
  private resizes?: ResizeObserver;
  private following = true;
  private destination?: number = end;
  private reading = false;
  /** The last scrollTop that was set or seen here. Any other means that the reader has scrolled. */
  private knownTop = 0;

  /** Goes to an offset, or to `end` to follow it. */
  goTo(place: number): void {
    this.destination = place;
    this.following = place === end;
    this.props.onMove(place);
    void this.readMore();
  }

  componentDidMount(): void {
    this.resizes = new ResizeObserver(() => this.keepPosition(null));
    if (this.view.current) this.resizes.observe(this.view.current);
  }

  componentWillUnmount(): void {
    this.resizes?.disconnect();
  }

  getSnapshotBeforeUpdate(): Anchor | null {
    this.noticeScroll();
    const element = this.elements().find((element) => this.measure(element).bottom > 0);
    return element ? { element, ...this.measure(element) } : null;
  }

  componentDidUpdate(previous: Props, _: State, anchor: Anchor | null): void {
    if (anchor && previous.wrap !== this.props.wrap) anchor.top *= this.measure(anchor.element).height / anchor.height;
    this.keepPosition(anchor);
  }

  private elements(): Element[] {
    return [...(this.view.current?.children ?? [])];
  }

  /** Measures from the top of the screen. */
  private measure(element: Element): { top: number; bottom: number; height: number } {
    const origin = this.view.current?.getBoundingClientRect().top ?? 0;
    const { top, bottom, height } = element.getBoundingClientRect();
    return { top: top - origin, bottom: bottom - origin, height };
  }

  private scrollBy(pixels: number): void {
    const view = this.view.current;
    if (!view) return;
    if (Math.abs(pixels) >= 0.5) view.scrollTop += pixels;
    this.knownTop = view.scrollTop;
  }

  /** Keeps the end in view, or else what was in view. */
  private keepPosition(anchor: Anchor | null): void {
    if (this.following) this.scrollBy(this.view.current?.scrollHeight ?? 0);
    else if (anchor?.element.isConnected) this.scrollBy(this.measure(anchor.element).top - anchor.top);
    else if (anchor) this.scrollBy(0);
    void this.readMore();
  }

  private noticeScroll(): void {
    const view = this.view.current;
    if (!view || view.scrollTop === this.knownTop || this.destination !== undefined) return;
    this.knownTop = view.scrollTop;
    this.following = !!this.state.blocks.at(-1)?.last && view.scrollHeight - view.scrollTop - view.clientHeight < 4;
    // This may be within an update, where the parent cannot be changed.
    queueMicrotask(() => this.props.onMove(this.following ? end : this.offsetAtTop()));
  }

  private offsetAtTop(): number {
    const spans = this.elements().map((element) => this.measure(element));
    const at = spans.findIndex(({ bottom }) => bottom > 0);
    const span = spans[at];
    const block = this.state.blocks[at];
    return span && block ? block.start + (Math.max(0, -span.top) / span.height) * block.bytes.length : 0;
  }

  /** Brings a match to the middle of the screen, and any other offset to its top. */
  private scrollToDestination(place: number): void {
    if (this.destination !== place) return;
    this.destination = undefined;
    const at = this.state.blocks.findIndex((block) => place < block.end);
    const element = this.elements()[at];
    const block = this.state.blocks[at];
    if (!element || !block) return;
    const mark = this.props.mark?.offset === place && element.querySelector("mark");
    if (mark) mark.scrollIntoView({ block: "center", inline: "nearest" });
    const { top, height } = this.measure(element);
    this.scrollBy(mark ? 0 : top + (height * (place - block.start)) / block.bytes.length);
  }

  /** Returns the first and last of the blocks to read next. */
  private nextRange(view: HTMLElement): [number, number] | undefined {
    const { size, generation } = this.props.source;
    const final = blockIndex(size - 1);
    const first = this.state.blocks[0];
    const last = this.state.blocks.at(-1);
    if (this.destination !== undefined || !first || !last) {
      const index = Math.min(blockIndex(this.destination ?? end), final);
      return [index - 1, index + 1];
    }
    if (first.generation !== generation) return this.following ? [final - 1, final] : [first.index, last.index];
    if (last.end < size && this.following) return [Math.max(last.index, final - 2), final];
    if (last.end < size && view.scrollHeight - view.scrollTop - view.clientHeight < marginPx) {
      return [last.last ? last.index : last.index + 1, last.index + 2];
    }
    if (first.index > 0 && view.scrollTop < marginPx) return [first.index - 2, first.index - 1];
    return undefined;
  }

  /** Makes one read at a time. Each update leads here again, until nothing is left to read. */
  private async readMore(): Promise<void> {
    const range = this.view.current && !this.reading && this.nextRange(this.view.current);
    if (!range) return;
    const { destination } = this;
    const { source } = this.props;
    this.reading = true;
    const done = () => {
      this.reading = false;
      void this.readMore();
    };
    try {
      const read = await readBlocks(source, ...range);
      this.setState({ blocks: merge(destination === undefined ? this.keptBlocks(range[0]) : [], read) }, () => {
        if (destination !== undefined) this.scrollToDestination(destination);
        done();
      });
    } catch (error) {
      // The row, which is followed, soon brings the new generation.
      if (isTransient(error) || hasReason(error, "GENERATION_GONE")) setTimeout(done, retryMs);
      else this.props.onError(error as Error);
    }
  }

  /** Drops what is far from the screen, on the side away from the block just read, unless a selection reaches it. */
  private keptBlocks(read: number): Block[] {
    const { blocks } = this.state;
    const upwards = read < (blocks[0]?.index ?? 0);
    const screen = this.view.current?.clientHeight ?? 0;
    const distances = this.elements()
      .map((element) => this.measure(element))
      .map(({ top, bottom }) => (upwards ? top - screen : -bottom));
    const selection = getSelection();
    const range = selection?.rangeCount && !(this.following && selection.isCollapsed) ? selection.getRangeAt(0) : undefined;
    const selected = this.elements().map((element) => !!range?.intersectsNode(element));
    const leadsToSelection = (i: number) => (upwards ? selected.slice(i) : selected.slice(0, i + 1)).includes(true);
    const reachPx = (i: number) => (leadsToSelection(i) ? selectionReachPx : 2 * marginPx);
    return blocks.filter((_, i) => (distances[i] ?? 0) < reachPx(i));
  }

  render() {
    const { wrap, patch, mark } = this.props;
    const { blocks } = this.state;
    return (
      <div
        ref={this.view}
        role="log"
        aria-label="Output"
        aria-live="off"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: It scrolls.
        tabIndex={0}
        className={`${styles.lines} ${wrap ? styles.wrap : ""}`}
        onScroll={() => {
          this.noticeScroll();
          void this.readMore();
        }}
        onKeyDown={(event) => {
          if (event.key === "a" && (event.ctrlKey || event.metaKey)) {
            event.preventDefault();
            getSelection()?.selectAllChildren(event.currentTarget);
          }
          if (event.key !== "Home" && event.key !== "End") return;
          event.preventDefault();
          this.goTo(event.key === "Home" ? 0 : end);
        }}
      >
        {blocks.map((block) => (
          <BlockText key={block.index} block={block} patch={patch} mark={mark && isMarked(block, mark) ? mark : undefined} />
        ))}
        {!blocks.length && <Loading />}
      </div>
    );
  }
}
