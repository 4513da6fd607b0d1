import type { RefObject, WheelEvent } from "react";
import styles from "./Files.module.css";

/** Catches the first press on a preview, which tells the app that the user means to focus it. The wheel still scrolls it. */
export function FrameOverlay({ frame, onPress }: { frame: RefObject<HTMLIFrameElement | null>; onPress(): void }) {
  const forwardWheel = ({ nativeEvent: { offsetX: x, offsetY: y, deltaX: left, deltaY: top } }: WheelEvent) => {
    frame.current?.contentWindow?.postMessage({ type: "hbcode.html.scroll", x, y, left, top }, "*");
  };
  return (
    <div aria-hidden className={styles.overlay} onPointerDown={onPress} onWheel={forwardWheel}>
      <span>Click to use this page</span>
    </div>
  );
}
