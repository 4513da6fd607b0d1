import workerUrl from "./files.worker?worker&url";
import { headFor } from "./head";
import { type Pinned, readRange } from "./pinned";
import { claim, type FetchRequest, type Head, type Piece, tabLock, urlPrefix } from "./protocol";

/** Follows the sending of a download. */
export interface Watcher {
  signal: AbortSignal;
  onProgress(sentBytes: number): void;
  onEnd(error?: Error): void;
}

interface Offer {
  file: Pinned;
  download?: { name: string; watcher: Watcher };
}

const maxOffers = 1024;
/** Browsers stop a worker that has had no event for half a minute, even in the middle of a response. */
const wakeMs = 5000;

const tabId = crypto.randomUUID();
const offers = new Map<string, Offer>();
let listening: Promise<void> | undefined;

/** Returns a URL at which this tab serves a file. That of a download works once. */
export async function offer(offered: Offer): Promise<string> {
  if (!navigator.serviceWorker) throw new Error("Files need a service worker, which this browser or its private mode lacks.");
  listening ??= listen();
  await listening;
  await ensureController();
  const path = `${urlPrefix}${tabId}/${crypto.randomUUID()}`;
  offers.set(path, offered);
  const [oldest = ""] = offers.keys();
  if (offers.size > maxOffers) offers.delete(oldest);
  return path;
}

function listen(): Promise<void> {
  navigator.serviceWorker.addEventListener(
    "message",
    ({ data, ports: [port], source }: MessageEvent<Partial<FetchRequest> | null>) => {
      if (port && data?.path?.startsWith(`${urlPrefix}${tabId}/`))
        void answer(data as FetchRequest, port, source as ServiceWorker);
    },
  );
  navigator.serviceWorker.startMessages();
  return new Promise((held) => void navigator.locks.request(tabLock(tabId), () => new Promise(() => held())));
}

/** A page has no worker on its first load, nor after a hard reload. */
async function ensureController(): Promise<void> {
  const workers = navigator.serviceWorker;
  if (workers.controller) return;
  const claimed = new Promise((resolve) => workers.addEventListener("controllerchange", resolve, { once: true }));
  await workers.register(workerUrl).catch((error: Error) => {
    throw new Error(`Files need a service worker, which did not start. ${error.message}`);
  });
  (await workers.ready).active?.postMessage(claim);
  await claimed;
}

async function answer({ path, range, lock }: FetchRequest, port: MessagePort, worker: ServiceWorker): Promise<void> {
  const offered = offers.get(path);
  if (!offered) return port.postMessage({ status: 404, headers: {} } satisfies Head);
  const { file, download } = offered;
  if (download) offers.delete(path);
  const watcher = download?.watcher;
  const { head, start, end } = headFor(file, range, download?.name);

  const ended = new AbortController();
  const pieces = readRange(file, start, end, ended.signal);
  const waking = setInterval(() => worker.postMessage("wake"), wakeMs);
  const finish = (error?: Error) => {
    if (ended.signal.aborted) return;
    ended.abort();
    clearInterval(waking);
    port.postMessage((error ? "failed" : "end") satisfies Piece);
    port.close();
    watcher?.onEnd(error);
  };
  let sentBytes = 0;
  port.onmessage = async () => {
    try {
      const { value } = await pieces.next();
      if (!value) return finish();
      sentBytes += value.length;
      port.postMessage(value satisfies Piece, [value.buffer]);
      watcher?.onProgress(sentBytes);
    } catch (error) {
      finish(error as Error);
    }
  };
  port.postMessage(head);
  watcher?.onProgress(0);
  watcher?.signal.addEventListener("abort", () => finish(watcher.signal.reason));
  if (watcher?.signal.aborted) finish(watcher.signal.reason);
  await navigator.locks.request(lock, () => finish(new Error("The browser stopped the download.")));
}
