import { ArrowDown } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import styles from "./Scroller.module.css";

/** How much of a text the user has been shown. */
export type Visibility =
  /** Its place is off the screen. */
  | "hidden"
  /** There is so little room that what matters may lie just out of sight. */
  | "partial"
  /** It has been seen to its end, or has all the room that it asks for. */
  | "clear";

interface Props {
  label: string;
  className?: string;
  /** With this height, a longer text counts as shown. */
  enoughPx: number;
  onVisibility(sight: Visibility): void;
  children: ReactNode;
}

/** Heights are rounded, so a text may seem to go on for this much after its end. */
const slackPx = 2;
/** The share of its box that must be on the screen. */
const minShownRatio = 0.9;

/** Scrolls a part of a request, says when there is more below, and reports how much of it has been in sight. */
export function Scroller({ label, className, enoughPx, onVisibility, children }: Props) {
  const box = useRef<HTMLElement>(null);
  const [below, setBelow] = useState<"nothing" | "more" | "unread">("nothing");

  useEffect(() => {
    const element = box.current;
    if (!element?.firstElementChild) return;
    let onScreen = false;
    let seenPx = 0;
    const measure = () => {
      const { scrollTop, clientHeight, scrollHeight } = element;
      const bottomPx = scrollTop + clientHeight + slackPx;
      if (onScreen) seenPx = Math.max(seenPx, bottomPx);
      const enough = seenPx >= scrollHeight || clientHeight >= enoughPx;
      if (bottomPx >= scrollHeight) setBelow("nothing");
      else setBelow(enough ? "more" : "unread");
      if (!onScreen) onVisibility("hidden");
      else onVisibility(enough ? "clear" : "partial");
    };
    const sizes = new ResizeObserver(measure);
    sizes.observe(element);
    sizes.observe(element.firstElementChild);
    const screen = new IntersectionObserver(
      (entries) => {
        onScreen = (entries.at(-1)?.intersectionRatio ?? 0) >= minShownRatio;
        measure();
      },
      { threshold: minShownRatio },
    );
    screen.observe(element);
    element.addEventListener("scroll", measure);
    return () => {
      sizes.disconnect();
      screen.disconnect();
      element.removeEventListener("scroll", measure);
    };
  }, [enoughPx, onVisibility]);

  return (
    <div className={`${styles.frame} ${className}`} data-below={below}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: The keyboard must be able to scroll it. */}
      <section ref={box} aria-label={label} tabIndex={0} className={styles.box}>
        <div className={styles.content}>{children}</div>
      </section>
      {below === "unread" && (
        <p className={styles.hint}>
          <ArrowDown aria-hidden />
          Read to the end
        </p>
      )}
    </div>
  );
}
