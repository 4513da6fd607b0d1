import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { toBase64 } from "../api/bytes";
import { transport } from "../api/client";
import type { BeginAttachmentRequest } from "../api/generated";

const chunkBytes = 2 ** 20;
const hashes = new WeakMap<Blob, string>();

export async function hash(file: Blob, signal: AbortSignal): Promise<string> {
  const known = hashes.get(file);
  if (known) return known;
  const digest = sha256.create();
  for (let offset = 0; offset < file.size; offset += chunkBytes) {
    signal.throwIfAborted();
    digest.update(await chunk(file, offset));
  }
  const hex = bytesToHex(digest.digest());
  hashes.set(file, hex);
  return hex;
}

/** Sends what Homebase still lacks of a file. */
export async function sendChunks(
  announcement: BeginAttachmentRequest,
  file: Blob,
  report: (share: number) => void,
  signal: AbortSignal,
): Promise<void> {
  const { appSessionId, attachmentId } = announcement;
  let { nextOffset } = await transport.call("attachment.begin", announcement, signal);
  while (nextOffset !== null) {
    report(nextOffset / (file.size || 1));
    const params = { appSessionId, attachmentId, offset: nextOffset, dataBase64: toBase64(await chunk(file, nextOffset)) };
    ({ nextOffset } = await transport.call("attachment.upload", params, signal));
  }
}

async function chunk(file: Blob, offset: number): Promise<Uint8Array> {
  return new Uint8Array(await file.slice(offset, offset + chunkBytes).arrayBuffer());
}
