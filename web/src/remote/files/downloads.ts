import { create } from "zustand";
import { isIosApp } from "../../ui/ios";
import type { Pinned } from "./pinned";
import { saveBuffered } from "./saveBuffered";
import { saveStreamed } from "./saveStreamed";
import type { Watcher } from "./serve";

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

/** The running and failed downloads. The browser itself shows a finished one. */
export const useDownloads = create<Download[]>(() => []);

/** Saves a file, and lists it while that lasts. */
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

  const warn = (event: Event) => event.preventDefault();
  const watcher: Watcher = {
    signal: stop.signal,
    onProgress: (sentBytes) => change({ sentBytes }),
    onEnd(error) {
      removeEventListener("beforeunload", warn);
      if (error) change({ error });
      else dismiss();
    },
  };
  addEventListener("beforeunload", warn);
  stop.signal.addEventListener("abort", () => removeEventListener("beforeunload", warn));
  const deliver = isIosApp() ? saveBuffered : saveStreamed;
  deliver(name, file, watcher).catch(watcher.onEnd);
}
