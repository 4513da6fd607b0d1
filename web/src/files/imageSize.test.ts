import { expect, test } from "vitest";
import { widthsFor } from "./imageSize";

test.each([
  ["a photograph is shown whole", 2000, 1000, false, 400, 400],
  ["so is a phone's screenshot", 1000, 2000, false, 360, 360],
  ["an icon keeps its size", 16, 16, false, 16, 16],
  ["a tall image fills the width", 1280, 9000, false, 102.4, 400],
  ["a narrow one is not enlarged", 200, 7200, false, 20, 200],
  ["a wide image fills the height", 9000, 900, false, 400, 7200],
  ["a drawing fills the box", 24, 24, true, 400, 400],
  ["a small badge does not overflow it", 100, 20, true, 400, 400],
])("%s", (_, width, height, vector, whole, first) => {
  const widths = widthsFor({ width, height }, { width: 400, height: 720 }, vector);
  expect(widths.whole).toBeCloseTo(whole);
  expect(widths.first).toBeCloseTo(first);
  expect(widths.most).toBeGreaterThanOrEqual(Math.max(400, 8 * width));
});
