import { fromBase64 } from "../../api/bytes";
import type { ReadBinaryResponse } from "../../api/generated";
import { retryTransient } from "../../api/retry";
import type { FileSource, Transport } from "../../api/transport";

export type Bytes = Uint8Array<ArrayBuffer>;

/** One version of a file, or an output as far as it had come. */
export interface Pinned {
  mimeType: string;
  byteCount: number;
  /** Returns at least one byte from an offset. It retries across any break, and fails if the source has changed. */
  read(offset: number, signal: AbortSignal): Promise<Bytes>;
}

type Block = Pick<ReadBinaryResponse, "offset" | "dataBase64" | "byteCount" | "contentVersion" | "mimeType">;
type ReadBlock = (at: { offset: number; contentVersion: string }, signal?: AbortSignal) => Promise<Block>;

const outputBlockBytes = 256 << 10;
/** The first block is nearly always wanted next, and a player asks for it more than once. */
const keepFirstMs = 10_000;

export function blocksOf(transport: Transport, { method, params }: FileSource): ReadBlock {
  if (method !== "run.chatCommandOutputRead") return (at, signal) => transport.call(method, { ...params, ...at }, signal);
  // The parameters name a generation, which only grows.
  let byteCount: number | undefined;
  return async ({ offset }, signal) => {
    const block = await transport.call(method, { ...params, offset, length: outputBlockBytes }, signal);
    byteCount ??= block.availableBytes;
    return { ...block, byteCount: Math.min(byteCount, block.availableBytes), contentVersion: "", mimeType: "text/plain" };
  };
}

/** Reads the first block, and requires all later ones to have its version. */
export async function pin(readBlock: ReadBlock, signal?: AbortSignal): Promise<Pinned> {
  let first: Block | undefined = await readBlock({ offset: 0, contentVersion: "" }, signal);
  const { mimeType, byteCount, contentVersion } = first;
  setTimeout(() => (first = undefined), keepFirstMs);
  return {
    mimeType,
    byteCount,
    async read(offset, signal) {
      const attempt = () => readBlock({ offset, contentVersion }, signal);
      const block = (offset === 0 && first) || (await retryTransient(attempt, signal));
      const bytes = fromBase64(block.dataBase64);
      if (block.offset !== offset || block.byteCount !== byteCount || block.contentVersion !== contentVersion || !bytes.length) {
        throw new Error("The computer sent a block that is not the next of this file.");
      }
      return bytes;
    },
  };
}

/** Yields the bytes from `start` up to `end`. The next block is on its way while one is being used. */
export async function* readRange(file: Pinned, start: number, end: number, signal: AbortSignal): AsyncGenerator<Bytes, void> {
  const readAt = (offset: number) => (offset < end ? file.read(offset, signal) : undefined);
  for (let offset = start, coming = readAt(offset); coming; ) {
    const bytes = (await coming).subarray(0, end - offset);
    offset += bytes.length;
    coming = readAt(offset);
    coming?.catch(() => undefined); // The next iteration throws it, if there is one.
    yield bytes;
  }
}
