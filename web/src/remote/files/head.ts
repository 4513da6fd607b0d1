import type { Pinned } from "./pinned";
import type { Head } from "./protocol";

/** Gives a document no script and an origin of its own. An SVG keeps its looks. */
const inertPolicy = "sandbox allow-downloads; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:";
const pdfType = "application/pdf";
/** A player asks again for the rest, so a paused one depends on no open response. */
const maxRangeBytes = 4 << 20;

/** Decides how a request is answered, and with which bytes. */
export function headFor(file: Pinned, range: string | null, download?: string): { head: Head; start: number; end: number } {
  const { byteCount } = file;
  const type = download === undefined ? harmlessType(file.mimeType) : "application/octet-stream";
  const headers: Head["headers"] = { "Content-Type": type, "X-Content-Type-Options": "nosniff", "Cache-Control": "no-store" };
  // Browsers show no PDF in a sandbox. Their viewers keep it out of our origin.
  if (type !== pdfType) headers["Content-Security-Policy"] = inertPolicy;
  if (download !== undefined) headers["Content-Disposition"] = `attachment; filename*=UTF-8''${encodeName(download)}`;

  // A browser would ask the relay, and not the worker, for the ranges of a download or a PDF.
  const seekable = /^(audio|video)\//.test(type);
  if (seekable) headers["Accept-Ranges"] = "bytes";
  const [, from, to] = (seekable && range?.match(/^bytes=(\d*)-(\d*)$/)) || [];
  if (!from && !to)
    return { head: { status: 200, headers: { ...headers, "Content-Length": `${byteCount}` } }, start: 0, end: byteCount };

  const start = from ? Number(from) : Math.max(0, byteCount - Number(to));
  const end = Math.min(byteCount, from && to ? Number(to) + 1 : start + maxRangeBytes);
  if (start >= end) return { head: { status: 416, headers: { "Content-Range": `bytes */${byteCount}` } }, start, end };
  headers["Content-Range"] = `bytes ${start}-${end - 1}/${byteCount}`;
  headers["Content-Length"] = `${end - start}`;
  return { head: { status: 206, headers }, start, end };
}

/** Keeps a project's scripts and styles from passing as the page's own. */
function harmlessType(mimeType: string): string {
  if (/^(image|audio|video)\//.test(mimeType) || mimeType === pdfType) return mimeType;
  return mimeType.startsWith("text/") ? "text/plain; charset=utf-8" : "application/octet-stream";
}

function encodeName(name: string): string {
  return encodeURIComponent(name.toWellFormed()).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
}
