import { Shrink, ZoomIn, ZoomOut } from "lucide-react";
import { type PointerEvent, useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { Button } from "../ui/Button";
import styles from "./ImageView.module.css";
import { type Size, widthsFor } from "./imageSize";
import { type Point, useZoomGestures, type Zoom } from "./useZoomGestures";

/** The longer side of a rendition that has been scaled down. */
const scaledSide = 2048;
const step = 1.5;

interface Props {
  url: string;
  name: string;
  vector: boolean;
  /** Is told when the image is shown larger than a scaled rendition of it. */
  onBlurred(): void;
  onError(): void;
}

/** An image that can be zoomed. Panning is the browser's own scrolling. */
export function ImageView({ url, name, vector, onBlurred, onError }: Props) {
  const view = useRef<HTMLElement>(null);
  const image = useRef<HTMLImageElement>(null);
  const [natural, setNatural] = useState<Size>();
  const [box, setBox] = useState<Size>();
  const [chosen, setChosen] = useState<number>();
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setBox(entry?.contentRect));
    if (view.current) observer.observe(view.current);
    return () => observer.disconnect();
  }, []);

  const { whole = 0, first = 0, most = 0 } = natural && box ? widthsFor(natural, box, vector) : {};
  const width = Math.max(whole, Math.min(chosen ?? first, most));
  const isScaled = natural && !vector && Math.max(natural.width, natural.height) === scaledSide;
  const isBlurred = isScaled && (width >= natural.width || width * devicePixelRatio > natural.width * step);
  useEffect(() => {
    if (isBlurred) onBlurred();
  }, [isBlurred, onBlurred]);

  const zoom: Zoom = (factor, from, to = from) => {
    const before = image.current?.getBoundingClientRect();
    if (!before?.width || !image.current) return;
    flushSync(() => setChosen(width * factor));
    const after = image.current.getBoundingClientRect();
    const grown = after.width / before.width;
    view.current?.scrollBy(
      after.left + (from.clientX - before.left) * grown - to.clientX,
      after.top + (from.clientY - before.top) * grown - to.clientY,
    );
  };
  useZoomGestures(view, zoom);
  const zoomAtCentre = (factor: number) => view.current && zoom(factor, centreOf(view.current));

  const dragged = useRef<Point>(undefined);
  const drag = ({ pointerType, buttons, clientX, clientY }: PointerEvent) => {
    const last = dragged.current;
    dragged.current = pointerType === "mouse" && buttons === 1 ? { clientX, clientY } : undefined;
    if (last && dragged.current) view.current?.scrollBy(last.clientX - clientX, last.clientY - clientY);
  };

  return (
    <div className={styles.holder}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: The keyboard must be able to scroll it. */}
      <section ref={view} aria-label="Image" tabIndex={0} className={styles.view}>
        <img
          ref={image}
          src={url}
          alt={name}
          draggable={false}
          style={{ width }}
          // An SVG need not state a size, and then has that of any other embedded object.
          onLoad={({ currentTarget: img }) => setNatural({ width: img.naturalWidth || 300, height: img.naturalHeight || 150 })}
          onError={onError}
          onDoubleClick={(event) => zoom(width > first ? first / width : step ** 2, event)}
          onPointerDown={(event) => {
            event.currentTarget.setPointerCapture(event.pointerId);
            dragged.current = event;
          }}
          onPointerMove={drag}
        />
      </section>
      <div className={styles.controls}>
        <Button icon={ZoomOut} label="Zoom out" disabled={width <= whole} onClick={() => zoomAtCentre(1 / step)} />
        <Button icon={ZoomIn} label="Zoom in" disabled={width >= most} onClick={() => zoomAtCentre(step)} />
        <Button icon={Shrink} label="Show it whole" disabled={width <= whole} onClick={() => setChosen(0)} />
      </div>
    </div>
  );
}

function centreOf(element: Element): Point {
  const { left, top, width, height } = element.getBoundingClientRect();
  return { clientX: left + width / 2, clientY: top + height / 2 };
}
