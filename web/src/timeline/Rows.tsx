import { ArrowDown } from "lucide-react";
import { type MouseEvent, useEffect, useLayoutEffect, useRef } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import type { Session } from "../api/generated";
import { Button } from "../ui/Button";
import { Spinner } from "../ui/State";
import { useSelectedRows } from "../ui/selection";
import { Activity } from "./Activity";
import type { Feed, View } from "./feed";
import { useFollowing } from "./following";
import { RowView } from "./RowView";
import styles from "./Timeline.module.css";
import { useMarks } from "./useMarks";

/** The room above the first row. It never changes, so that nothing jumps when older rows run out. */
const headPx = 24;
/** The next page loads when the reader is this close to needing it. */
const aheadPx = 1200;

export function Rows({ feed, view, session, threadId }: { feed: Feed; view: View; session: Session; threadId: string }) {
  const { rows, anchor, hasOlder, hasNewer } = view;
  const scroller = useRef<HTMLElement>(null);
  const foot = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const { away, follower } = useFollowing(scroller, !anchor);
  const selected = useSelectedRows(scroller, rows);
  const canReplace = !threadId && session.capabilities.includes("CAPABILITY_REPLACE_MESSAGE");

  const anchorIndex = () => rows.findIndex(({ id }) => id === anchor);
  const marked = useMarks((top) => {
    const lead = (scroller.current?.clientHeight ?? 0) / 3;
    list.current?.scrollToIndex(anchorIndex(), { offset: Math.max(top - lead, -headPx) });
  });

  const loadNearby = () => {
    if (!scroller.current) return;
    const { scrollTop, scrollHeight, clientHeight } = scroller.current;
    if (hasOlder && scrollTop < aheadPx) feed.loadOlder();
    else if (hasNewer && scrollHeight - scrollTop - clientHeight < aheadPx) feed.loadNewer();
  };
  // What a card opens must not push the card away.
  const onClick = ({ target }: MouseEvent) => {
    if (target instanceof Element && target.closest("[aria-expanded=false]")) follower.pause();
  };

  // biome-ignore lint/correctness/useExhaustiveDependencies: It opens at the anchor once.
  useLayoutEffect(() => {
    const index = anchorIndex();
    if (index >= 0) list.current?.scrollToIndex(index, { offset: -headPx });
  }, []);
  // biome-ignore lint/correctness/useExhaustiveDependencies: Rows change the height before they are measured.
  useLayoutEffect(() => {
    follower.onResize();
    if (!anchor) loadNearby();
  }, [view]);
  useEffect(() => {
    const observer = new ResizeObserver(follower.onResize);
    for (const element of [scroller.current, foot.current]) if (element) observer.observe(element);
    return () => observer.disconnect();
  }, [follower]);

  return (
    <div className={styles.frame}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: The keyboard must be able to scroll it. */}
      <section ref={scroller} aria-label="Timeline" tabIndex={0} className={styles.scroller} onClickCapture={onClick}>
        <div className={styles.head} style={{ height: headPx }}>
          {hasOlder && <Spinner />}
        </div>
        <Virtualizer
          ref={list}
          data={rows}
          shift={view.prepended}
          startMargin={headPx}
          bufferSize={600}
          keepMounted={selected}
          onResize={follower.onResize}
          onScroll={() => {
            follower.onScroll();
            loadNearby();
          }}
          onScrollEnd={hasNewer ? undefined : follower.onScrollEnd}
        >
          {(row, i) => (
            <article
              key={row.id}
              data-row={row.id}
              ref={row.id === anchor ? marked : undefined}
              className={styles.row}
              aria-current={row.id === anchor || undefined}
            >
              <RowView
                row={row}
                sessionId={session.id}
                directory={session.projectDirectory}
                canReplace={canReplace}
                previous={row.runEnd || row.request ? rows[i - 1] : undefined}
              />
            </article>
          )}
        </Virtualizer>
        <div ref={foot} className={styles.foot}>
          {hasNewer ? <Spinner /> : !threadId && <Activity session={session} />}
        </div>
      </section>
      {(away || hasNewer) && (
        <div className={styles.toEnd}>
          <Button
            kind="normal"
            icon={ArrowDown}
            label="Go to the end"
            onClick={hasNewer ? () => feed.showNewest() : follower.resume}
          />
        </div>
      )}
    </div>
  );
}
