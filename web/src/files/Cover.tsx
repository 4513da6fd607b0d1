import type { RefObject, WheelEvent } from "react";
import styles from "./Files.module.css";

/** Takes the first press on a preview, so that the app knows the user has turned to it. The wheel scrolls it all the same. */
export function Cover({ frame, onPress }: { frame: RefObject<HTMLIFrameElement | null>; onPress(): void }) {
  const passOn = ({ nativeEvent: { offsetX: x, offsetY: y, deltaX: left, deltaY: top } }: WheelEvent) => {
    frame.current?.contentWindow?.postMessage({ type: "hbcode.html.scroll", x, y, left, top }, "*");
  };
  return (
    <div aria-hidden className={styles.cover} onPointerDown={onPress} onWheel={passOn}>
      <span>Click to use this page</span>
    </div>
  );
}
