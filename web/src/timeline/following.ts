import { type RefObject, useMemo, useState } from "react";

/** This close to the end counts as there. */
const slackPx = 12;

/** Keeps a scroller at its end for as long as the reader leaves it there. */
export function useFollowing(scroller: RefObject<HTMLElement | null>, initially: boolean) {
  const [away, setAway] = useState(false);
  const follower = useMemo(() => {
    let following = initially;
    // A list that opens at a row may touch its end by chance, while sizes are guesses or pages are missing.
    let hasScrolled = initially;
    let seen = { top: 0, height: 0 };

    const update = ({ scrollTop, scrollHeight, clientHeight }: HTMLElement, leaving: boolean) => {
      const atEnd = scrollHeight - scrollTop - clientHeight <= slackPx;
      following = atEnd ? following || hasScrolled : following && !leaving;
      seen = { top: scrollTop, height: scrollHeight };
      setAway(!following && !atEnd);
    };
    const onResize = () => {
      if (!scroller.current) return;
      if (following) scroller.current.scrollTop = scroller.current.scrollHeight;
      update(scroller.current, false);
    };
    return {
      onResize,
      onScroll() {
        if (!scroller.current) return;
        // Content that shrinks moves the scroller up too.
        const { scrollTop, scrollHeight } = scroller.current;
        update(scroller.current, seen.top - scrollTop > Math.max(0, seen.height - scrollHeight) + 1);
      },
      onScrollEnd() {
        hasScrolled = true;
        if (scroller.current) update(scroller.current, false);
      },
      /** Stays put through the next resize, and goes on following only if the end is still in view. */
      pause() {
        following = false;
      },
      resume() {
        following = true;
        onResize();
      },
    };
  }, [scroller, initially]);
  return { away, follower };
}
