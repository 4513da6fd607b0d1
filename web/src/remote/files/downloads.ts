import { create } from "zustand";
import type { Pinned } from "./pinned";
import { offer, type Watcher } from "./serve";

export interface Download {
  id: string;
  name: string;
  byteCount: number;
  sentBytes: number;
  error?: Error;
  /** Stops it, if it runs, and takes it off the list. */
  dismiss(): void;
  /** Starts anew, with the file as it is now. */
  retry(): void;
}

/** Those that run or have failed. The browser itself tells of one that is whole. */
export const useDownloads = create<Download[]>(() => []);

/** A browser may take the last byte before it has asked where to save, and drops a download whose frame is gone. */
const keepFrameMs = 10 * 60_000;

/** Has the browser save a file as it arrives. */
export function download(name: string, file: Pinned, pinAgain: () => Promise<Pinned>): void {
  const id = crypto.randomUUID();
  const stop = new AbortController();
  const change = (changes: Partial<Download>) =>
    useDownloads.setState((all) => all.map((one) => (one.id === id ? { ...one, ...changes } : one)), true);
  const dismiss = () => {
    stop.abort();
    useDownloads.setState((all) => all.filter((one) => one.id !== id), true);
  };
  const retry = () => {
    change({ error: undefined, sentBytes: 0 });
    const restart = (current: Pinned) => {
      if (!stop.signal.aborted) download(name, current, pinAgain);
      dismiss();
    };
    pinAgain().then(restart, (error: Error) => change({ error }));
  };
  useDownloads.setState((all) => [...all, { id, name, byteCount: file.byteCount, sentBytes: 0, dismiss, retry }], true);

  // A link's own download would go past the worker, to the relay.
  const frame = Object.assign(document.createElement("iframe"), { hidden: true, referrerPolicy: "no-referrer" });
  const warn = (event: Event) => event.preventDefault();
  const watcher: Watcher = {
    signal: stop.signal,
    onProgress(sentBytes) {
      frame.onload = null;
      change({ sentBytes });
    },
    onEnd(error) {
      removeEventListener("beforeunload", warn);
      setTimeout(() => frame.remove(), keepFrameMs);
      if (error) change({ error });
      else dismiss();
    },
  };
  addEventListener("beforeunload", warn);
  stop.signal.addEventListener("abort", () => removeEventListener("beforeunload", warn));
  const start = async () => {
    const url = await offer({ file, download: { name, watcher } });
    await appendEmpty(frame);
    // A request that the worker missed loads the relay's refusal.
    frame.onload = () => watcher.onEnd(new Error("The browser did not start the download."));
    frame.contentWindow?.location.replace(url);
  };
  start().catch(watcher.onEnd);
}

/** After a hard reload, Firefox lets a new frame's first load go past the worker. So the first is of nothing. */
function appendEmpty(frame: HTMLIFrameElement): Promise<unknown> {
  return new Promise((loaded) => {
    frame.onload = loaded;
    document.body.append(frame);
  });
}
