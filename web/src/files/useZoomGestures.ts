import { type RefObject, useEffect, useEffectEvent } from "react";

export interface Point {
  clientX: number;
  clientY: number;
}

/** Enlarges by a factor, and moves what was at one point to another. */
export type Zoom = (factor: number, from: Point, to?: Point) => void;

/** How Safari reports a pinch on a trackpad. */
interface GestureEvent extends Event, Point {
  scale: number;
}

/** Turns pinches into zooms. The listeners are not React's, which could not keep the browser from zooming the page. */
export function useZoomGestures(view: RefObject<HTMLElement | null>, onZoom: Zoom): void {
  const zoom = useEffectEvent(onZoom);
  useEffect(() => {
    const stop = new AbortController();
    const options = { passive: false, signal: stop.signal };
    let pinch: ReturnType<typeof pinchOf>;
    let scale = 1;

    const onTouch = (event: TouchEvent) => {
      const now = pinchOf(event.touches);
      if (now && event.cancelable) event.preventDefault();
      if (now && pinch && event.type === "touchmove") zoom(now.distance / pinch.distance, pinch, now);
      pinch = now;
    };
    const onGesture = (event: Event) => {
      const gesture = event as GestureEvent;
      event.preventDefault();
      // On a touch screen, the same pinch also comes as touches.
      if (event.type === "gesturechange" && !pinch) zoom(gesture.scale / scale, gesture);
      scale = gesture.scale;
    };
    // The other browsers report a trackpad's pinch as a wheel with Ctrl. A mouse's notch is far larger than its steps.
    const onWheel = (event: WheelEvent) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      zoom(Math.exp(-Math.max(-25, Math.min(event.deltaY, 25)) / 100), event);
    };

    for (const type of ["touchstart", "touchmove", "touchend", "touchcancel"] as const) {
      view.current?.addEventListener(type, onTouch, options);
    }
    for (const type of ["gesturestart", "gesturechange"]) view.current?.addEventListener(type, onGesture, options);
    view.current?.addEventListener("wheel", onWheel, options);
    return () => stop.abort();
  }, [view]);
}

function pinchOf({ 0: a, 1: b }: TouchList): (Point & { distance: number }) | undefined {
  if (!a || !b) return undefined;
  const distance = Math.max(1, Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY));
  return { clientX: (a.clientX + b.clientX) / 2, clientY: (a.clientY + b.clientY) / 2, distance };
}
