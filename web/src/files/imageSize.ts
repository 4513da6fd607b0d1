export interface Size {
  width: number;
  height: number;
}

/** An image that is this many times as long as it is broad would be a strip if it were shown whole. */
const longRatio = 3;
const maxEnlargement = 8;

/** Returns the widths at which an image can be shown in a box. Only a vector image is enlarged to fill it. */
export function widthsFor(image: Size, box: Size, vector: boolean): { whole: number; first: number; most: number } {
  const ratio = image.width / image.height;
  const own = vector ? Infinity : image.width;
  const byWidth = Math.min(box.width, own);
  const byHeight = Math.min(box.height * ratio, own);
  const whole = Math.min(byWidth, byHeight);
  let first = whole;
  if (1 / ratio > longRatio) first = byWidth;
  if (ratio > longRatio) first = Math.max(whole, Math.min(byHeight, image.width));
  return { whole, first, most: Math.max(maxEnlargement * Math.max(image.width, first), box.width) };
}
