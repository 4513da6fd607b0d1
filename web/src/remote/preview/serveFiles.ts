import { transport } from "../../api/client";
import { retryTransient } from "../../api/retry";
import { hasReason } from "../../api/transport";
import { limitConcurrency } from "../files/limit";
import { type Bytes, pin, readRange } from "../files/pinned";
import type { FileReply } from "./protocol";

const maxFileBytes = 64 << 20;
const maxLoadBytes = 256 << 20;
const maxRequests = 2000;
const maxPathLength = 4096;
const filesAtOnce = 3;

/**
 * Gives one load of a document the files of its preview, until the signal aborts. Any of the document's scripts can
 * send on the port.
 */
export function serveFiles(port: MessagePort, previewId: string, onError: (error: Error) => void, signal: AbortSignal): void {
  const limited = limitConcurrency(filesAtOnce);
  let requestCount = 0;
  let loadBytes = 0;

  async function read(path: string): Promise<Blob> {
    const tooMuch = new Error("This page loads more than the 256 MiB that a preview may have on this device.");
    if (loadBytes > maxLoadBytes) throw tooMuch;
    const attempt = () => pin((at) => transport.call("files.readHtmlPreviewResource", { previewId, path, ...at }, signal));
    const file = await retryTransient(attempt, signal);
    loadBytes += Math.min(file.byteCount, maxFileBytes);
    if (file.byteCount > maxFileBytes) throw new Error("This page has a file of over 64 MiB, which is left out on this device.");
    if (loadBytes > maxLoadBytes) throw tooMuch;
    const parts: Bytes[] = [];
    for await (const part of readRange(file, 0, file.byteCount, signal)) parts.push(part);
    return new Blob(parts, { type: file.mimeType });
  }

  port.onmessage = async ({ data }) => {
    requestCount++;
    if (requestCount > maxRequests) {
      port.close();
      return onError(new Error("This page asks for more than the 2,000 files that a preview may have on this device."));
    }
    const { id, path } = Object(data) as Record<string, unknown>;
    if (typeof id !== "number" || typeof path !== "string") return;
    const reply: FileReply = { id };
    try {
      if (path.length <= maxPathLength) reply.file = await limited(() => read(path));
    } catch (error) {
      if (!signal.aborted && !hasReason(error, "RESOURCE_NOT_FOUND", "PREVIEW_NOT_FOUND")) onError(error as Error);
    }
    port.postMessage(reply);
  };
  signal.addEventListener("abort", () => port.close());
}
