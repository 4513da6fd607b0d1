import { describe, expect, test } from "vitest";
import { disconnected } from "../../api/transport";
import { advance } from "../../testing/mesh";
import { headFor } from "./head";
import { limitConcurrency } from "./limit";
import { type Pinned, pin, readRange } from "./pinned";

const file = (mimeType: string, byteCount = 100) => ({ mimeType, byteCount }) as Pinned;

test.each([
  { range: null, status: 200, start: 0, end: 100 },
  { range: "bytes=10-19", status: 206, start: 10, end: 20, contentRange: "bytes 10-19/100" },
  { range: "bytes=0-0", status: 206, start: 0, end: 1, contentRange: "bytes 0-0/100" },
  { range: "bytes=90-500", status: 206, start: 90, end: 100, contentRange: "bytes 90-99/100" },
  { range: "bytes=90-", status: 206, start: 90, end: 100, contentRange: "bytes 90-99/100" },
  { range: "bytes=-5", status: 206, start: 95, end: 100, contentRange: "bytes 95-99/100" },
  { range: "bytes=100-", status: 416, start: 100, end: 100, contentRange: "bytes */100" },
  { range: "bytes=0-1,5-6", status: 200, start: 0, end: 100 },
])("a video's range $range is answered with $status", ({ range, status, start, end, contentRange }) => {
  const answer = headFor(file("video/mp4"), range);
  expect(answer).toMatchObject({ head: { status }, start, end });
  expect(answer.head.headers["Content-Range"]).toBe(contentRange);
});

test("an open range of a long video gets its first 4 MiB", () => {
  expect(headFor(file("video/mp4", 2 ** 30), "bytes=0-").end).toBe(4 << 20);
});

test.each([
  { mimeType: "text/html", served: "text/plain; charset=utf-8", sandboxed: true },
  { mimeType: "application/javascript", served: "application/octet-stream", sandboxed: true },
  { mimeType: "image/svg+xml", served: "image/svg+xml", sandboxed: true },
  { mimeType: "application/pdf", served: "application/pdf", sandboxed: false },
])("$mimeType is served whole, as $served", ({ mimeType, served, sandboxed }) => {
  const { status, headers } = headFor(file(mimeType), "bytes=0-1").head;
  expect([status, headers["Content-Type"]]).toEqual([200, served]);
  expect(/^sandbox/.test(headers["Content-Security-Policy"] ?? "")).toBe(sandboxed);
});

test("a download's name cannot break out of its header", () => {
  const { headers } = headFor(file("video/mp4"), null, `a"'\r\n;é\ud800`).head;
  expect(headers["Content-Disposition"]).toBe("attachment; filename*=UTF-8''a%22%27%0D%0A%3B%C3%A9%EF%BF%BD");
});

describe("a pinned file", () => {
  const content = "0123456789";
  const blockAt = (offset: number) => ({
    offset,
    dataBase64: btoa(content.slice(offset, offset + 4)),
    byteCount: content.length,
    contentVersion: "v1",
    mimeType: "text/plain",
  });

  async function read(pinned: Pinned, start: number, end: number): Promise<string> {
    let text = "";
    for await (const bytes of readRange(pinned, start, end, new AbortController().signal)) text += Buffer.from(bytes).toString();
    return text;
  }

  test.each([
    [0, 10],
    [3, 9],
    [5, 5],
  ])("gives the bytes from %d up to %d", async (start, end) => {
    expect(await read(await pin(async ({ offset }) => blockAt(offset)), start, end)).toBe(content.slice(start, end));
  });

  test("goes on where it was after a break", async () => {
    const offsets: number[] = [];
    const pinned = await pin(async ({ offset }) => {
      offsets.push(offset);
      if (offsets.length === 2) throw disconnected();
      return blockAt(offset);
    });
    const reading = read(pinned, 0, 10);
    await advance(1000);
    expect([await reading, offsets]).toEqual([content, [0, 4, 4, 8]]);
  });

  test.each([{ contentVersion: "v2" }, { byteCount: 11 }, { offset: 5 }, { dataBase64: "" }])(
    "refuses a later block with %j",
    async (change) => {
      const pinned = await pin(async ({ offset }) => ({ ...blockAt(offset), ...(offset > 0 && change) }));
      await expect(read(pinned, 0, 10)).rejects.toThrow("not the next of this file");
    },
  );
});

test("limited tasks start in order, and a failed one frees its place", async () => {
  const limited = limitConcurrency(2);
  const started: number[] = [];
  const tasks = [0, 1, 2, 3].map(() => Promise.withResolvers<void>());
  for (const [i, { promise }] of tasks.entries()) {
    limited(() => {
      started.push(i);
      return promise;
    }).catch(() => undefined);
  }
  await advance();
  expect(started).toEqual([0, 1]);
  tasks[1]?.reject(new Error("Failed."));
  await advance();
  expect(started).toEqual([0, 1, 2]);
});
