import { transport } from "../../api/client";
import { persistently } from "../../api/retry";
import { hasReason } from "../../api/transport";
import { type Bytes, pin, span } from "../files/pinned";
import { takingTurns } from "../files/turns";
import type { Grant } from "./protocol";

const maxFileBytes = 64 << 20;
const maxLoadBytes = 256 << 20;
const maxWishes = 2000;
const maxPathLength = 4096;
const filesAtOnce = 3;

/**
 * Gives one load of a document the files of its preview, until the signal aborts. Any of the document's scripts may be
 * what speaks on the port.
 */
export function supply(port: MessagePort, previewId: string, onTrouble: (error: Error) => void, signal: AbortSignal): void {
  const inTurn = takingTurns(filesAtOnce);
  let wishCount = 0;
  let loadBytes = 0;

  async function read(path: string): Promise<Blob> {
    const tooMuch = new Error("This page loads more than the 256 MiB that a preview may have on this device.");
    if (loadBytes > maxLoadBytes) throw tooMuch;
    const attempt = () => pin((at) => transport.call("files.readHtmlPreviewResource", { previewId, path, ...at }, signal));
    const file = await persistently(attempt, signal);
    loadBytes += Math.min(file.byteCount, maxFileBytes);
    if (file.byteCount > maxFileBytes) throw new Error("This page has a file of over 64 MiB, which is left out on this device.");
    if (loadBytes > maxLoadBytes) throw tooMuch;
    const parts: Bytes[] = [];
    for await (const part of span(file, 0, file.byteCount, signal)) parts.push(part);
    return new Blob(parts, { type: file.mimeType });
  }

  port.onmessage = async ({ data }) => {
    if (++wishCount > maxWishes) {
      port.close();
      return onTrouble(new Error("This page asks for more than the 2,000 files that a preview may have on this device."));
    }
    const { id, path } = Object(data) as Record<string, unknown>;
    if (typeof id !== "number" || typeof path !== "string") return;
    const grant: Grant = { id };
    try {
      if (path.length <= maxPathLength) grant.file = await inTurn(() => read(path));
    } catch (error) {
      if (!signal.aborted && !hasReason(error, "RESOURCE_NOT_FOUND", "PREVIEW_NOT_FOUND")) onTrouble(error as Error);
    }
    port.postMessage(grant);
  };
  signal.addEventListener("abort", () => port.close());
}
