import { create } from "zustand";
import { transport } from "../api/client";
import { storageKey } from "../api/computer";
import { retryTransient, sleep } from "../api/retry";
import { disconnected } from "../api/transport";

/** A file that goes with a message. This device keeps its bytes until Homebase has the message. */
export interface Attached {
  id: string;
  name: string;
  byteCount: number;
  /** It came with a message that was sent, so only Homebase has its bytes. */
  sent?: boolean;
}

interface Progress {
  /** From 0 to 1, which means that Homebase has the whole file. */
  share: number;
  error?: string;
}

export const useUploads = create<Partial<Record<string, Progress>>>(() => ({}));

export class FileGone extends Error {
  override message = "This device no longer has the file. Add it again.";
}

const maxBytes = 2 ** 31;
const lockLagMs = 1000;
const added = new Map<string, { file: Blob; copied?: Promise<void> }>();
const uploads = new Map<string, { done: Promise<void>; stop: AbortController }>();

// The copies that outlast a reload. Without one, the upload says that the file is gone.
const copies = () => caches.open(storageKey("attachments"));
const copyName = (id: string) => `/attachments/${id}`;
const withoutCopy = () => undefined;

async function saveCopy(id: string, file: Blob): Promise<void> {
  await navigator.locks.request(copyName(id), async () => (await copies()).put(copyName(id), new Response(file)));
}

/** Waits for a copy that another tab is still making. The draft may name the file just before that tab takes its lock. */
async function readCopy(id: string): Promise<Blob | undefined> {
  if (!(await caches.match(copyName(id)))) await sleep(lockLagMs);
  return (await navigator.locks.request(copyName(id), () => caches.match(copyName(id))))?.blob();
}

async function deleteCopy(id: string): Promise<void> {
  await added.get(id)?.copied;
  await (await copies()).delete(copyName(id));
}

export function attach(file: File): Attached {
  const id = crypto.randomUUID();
  if (file.size <= maxBytes) added.set(id, { file, copied: saveCopy(id, file).catch(withoutCopy) });
  return { id, name: file.name.replace(/[/\p{Cc}]/gu, "_") || "file", byteCount: file.size };
}

export function forget({ id }: Attached): void {
  uploads.get(id)?.stop.abort();
  deleteCopy(id).catch(withoutCopy);
  added.delete(id);
}

/** Makes sure that Homebase has a file. It joins an upload in progress, and resumes one that was cut short. */
export function upload(sessionId: string, attached: Attached): Promise<void> {
  const { id } = attached;
  const running = uploads.get(id);
  if (running) return running.done;
  const stop = new AbortController();
  const done = transfer(sessionId, attached, stop.signal).finally(() => uploads.delete(id));
  done.catch((error: Error) => useUploads.setState({ [id]: { share: 0, error: error.message } }));
  uploads.set(id, { done, stop });
  return done;
}

/** It waits for a connection, since a browser may never fetch a module again once that has failed. */
async function loadChunks() {
  if (transport.state() !== "online") throw disconnected();
  return import("./chunks").catch(() => {
    throw new Error("Reload the page to upload the file.");
  });
}

async function transfer(appSessionId: string, { id, name, byteCount, sent }: Attached, signal: AbortSignal): Promise<void> {
  const report = (share: number) => useUploads.setState({ [id]: { share } });
  if (sent) return report(1);
  report(useUploads.getState()[id]?.share ?? 0);
  if (byteCount > maxBytes) throw new Error("A file can be at most 2 GiB.");
  const file = added.get(id)?.file ?? (await readCopy(id).catch(withoutCopy));
  if (!file) throw new FileGone();
  if (!added.has(id)) added.set(id, { file }); // Its hash is then made only once.
  const { hash, sendChunks } = await retryTransient(loadChunks);
  const announcement = { appSessionId, attachmentId: id, name, byteCount, sha256: await hash(file, signal) };
  await retryTransient(() => sendChunks(announcement, file, report, signal));
  await added.get(id)?.copied;
  report(1);
}
