import { expect, test } from "vitest";
import { fromBase64, toBase64 } from "./bytes";

test.each([0, 1, 8192, 8193, 20_000])("%d bytes are encoded as Node does, and come back whole", (length) => {
  const bytes = Uint8Array.from({ length }, (_, i) => i * 7);
  const encoded = toBase64(bytes);
  expect(encoded).toBe(Buffer.from(bytes).toString("base64"));
  expect(Buffer.compare(fromBase64(encoded), bytes)).toBe(0);
});
