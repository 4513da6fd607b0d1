import { flushSync } from "react-dom";
import { createStore } from "zustand";
import { follow, transport } from "../api/client";
import type { ListRowsResponse, Row, WatchRowsResponse } from "../api/generated";
import { retryTransient } from "../api/retry";
import { hasReason, type Params } from "../api/transport";
import { changed, changedId } from "./row";

/** A range of a timeline's positions, all loaded. */
interface RowRange {
  from: number;
  /** Infinite once it reaches the newest page. */
  until: number;
  olderToken: string;
}

export interface View {
  /** Changes when the range is replaced rather than extended. */
  epoch: number;
  rows: Row[];
  hasOlder: boolean;
  hasNewer: boolean;
  /** The last change added rows at the start, and nowhere else. */
  prepended: boolean;
  /** The row at which it opens, if not at its end. */
  anchor?: string;
}

/**
 * One timeline. `known` has every row that was listed or watched, and the view shows those within `shown`. That is either
 * `newest`, perhaps extended backwards, or a range around a revealed row, which grows until it joins `newest`. The watch
 * runs all the while. Changes to the range go through `queue`, one at a time.
 */
export class Feed {
  readonly store = createStore<{ view?: View; error?: Error }>(() => ({}));
  /** A removed row stays as undefined, so that a page that was on its way cannot bring it back. */
  private readonly known = new Map<string, Row | undefined>();
  /** While a page is on its way: the appends to unknown rows, which that page may have an earlier state of. */
  private earlyAppends?: WatchRowsResponse[];
  private newest: RowRange = { from: 0, until: Number.POSITIVE_INFINITY, olderToken: "" };
  private shown = this.newest;
  private opening: Pick<View, "epoch" | "anchor"> = { epoch: 0 };
  private queue = Promise.resolve();
  private paging = false;
  private frame = 0;

  constructor(
    private readonly timeline: { appSessionId: string; threadId: string },
    private readonly signal: AbortSignal,
  ) {}

  /** Loads the newest page, and follows the timeline until the signal aborts. */
  start(): void {
    this.enqueue(async () => {
      this.known.clear();
      const page = await this.list({});
      this.newest = { ...rangeOf(page), until: Number.POSITIVE_INFINITY };
      this.open(this.newest);
      this.watch(page.seq);
    });
  }

  /** Shows the rows around one. If it has gone, the view stays. */
  reveal(rowId: string): void {
    this.enqueue(async () => {
      const found = await transport
        .call("timeline.getRow", { appSessionId: this.timeline.appSessionId, rowId })
        .catch(() => null);
      if (!found?.row || found.threadId !== this.timeline.threadId) return;
      const page = await this.list({ fromPosition: found.row.position });
      const before = page.nextPageToken ? await this.list({ pageToken: page.nextPageToken }) : page;
      this.open({ ...rangeOf(before), until: this.endOf(page) }, rowId);
    });
  }

  showNewest(): void {
    this.enqueue(async () => this.open(this.newest));
  }

  loadOlder(): void {
    this.extend(async () => {
      if (!this.shown.olderToken) return;
      const page = await this.list({ pageToken: this.shown.olderToken });
      // The list keeps its place only if a render changes one of its ends.
      flushSync(() => this.publish());
      this.shown = { ...rangeOf(page), until: this.shown.until };
      flushSync(() => this.publish(true));
    });
  }

  loadNewer(): void {
    this.extend(async () => {
      if (!Number.isFinite(this.shown.until)) return;
      this.shown = { ...this.shown, until: this.endOf(await this.list({ fromPosition: this.shown.until + 1 })) };
      this.publish();
    });
  }

  private watch(afterSeq: number): void {
    const onChange = (change: WatchRowsResponse) => {
      afterSeq = change.seq;
      const id = changedId(change);
      if (change.append && !this.known.has(id)) {
        this.earlyAppends?.push(change);
        return;
      }
      this.known.set(id, changed(this.known.get(id), change));
      this.frame ||= requestAnimationFrame(() => this.publish());
    };
    follow("timeline.watch", () => ({ ...this.timeline, afterSeq }), onChange, this.signal).catch((error: Error) =>
      hasReason(error, "SEQ_AHEAD") ? this.start() : this.store.setState({ error }),
    );
  }

  /** Waits out any break. It adds only new rows, since the watch keeps the known ones current. */
  private async list(params: Params<"timeline.list">): Promise<ListRowsResponse> {
    const early: WatchRowsResponse[] = [];
    this.earlyAppends = early;
    const page = await retryTransient(
      () => transport.call("timeline.list", { ...this.timeline, ...params }, this.signal),
      this.signal,
    );
    this.earlyAppends = undefined;
    for (const row of page.rows) {
      if (this.known.has(row.id)) continue;
      const appends = early.filter((change) => changedId(change) === row.id);
      this.known.set(row.id, appends.reduce(changed, row));
    }
    return page;
  }

  private endOf({ rows }: ListRowsResponse): number {
    const last = rows.at(-1)?.position;
    return last && last < this.newest.from ? last : Number.POSITIVE_INFINITY;
  }

  /** Changes the range, after the changes that were asked for before. */
  private enqueue(work: () => Promise<void>): void {
    this.queue = this.queue.then(work).catch((error: Error) => this.store.setState({ error }));
  }

  private extend(work: () => Promise<void>): void {
    if (this.paging) return;
    this.paging = true;
    this.enqueue(async () => {
      await work();
      this.paging = false;
    });
  }

  private open(range: RowRange, anchor?: string): void {
    this.shown = range;
    this.opening = { epoch: this.opening.epoch + 1, anchor };
    this.publish();
  }

  private publish(prepended = false): void {
    cancelAnimationFrame(this.frame);
    this.frame = 0;
    const { from, until, olderToken } = this.shown;
    const rows = [...this.known.values()]
      .filter((row): row is Row => !!row && row.position >= from && row.position <= until)
      .sort((a, b) => a.position - b.position);
    this.store.setState({ view: { ...this.opening, rows, prepended, hasOlder: !!olderToken, hasNewer: Number.isFinite(until) } });
  }
}

function rangeOf({ rows, nextPageToken }: ListRowsResponse): Omit<RowRange, "until"> {
  return { from: (nextPageToken && rows[0]?.position) || 0, olderToken: nextPageToken };
}
