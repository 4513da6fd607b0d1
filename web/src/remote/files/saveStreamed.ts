import type { Pinned } from "./pinned";
import { offer, type Watcher } from "./serve";

/** A browser may take the last byte before it has asked where to save, and drops a download whose frame is gone. */
const keepFrameMs = 10 * 60_000;

/** Has the browser save a file as it arrives. It resolves once that has been asked for. */
export async function saveStreamed(name: string, file: Pinned, listed: Watcher): Promise<void> {
  // A link's own download would go past the worker, to the relay.
  const frame = Object.assign(document.createElement("iframe"), { hidden: true, referrerPolicy: "no-referrer" });
  const watcher: Watcher = {
    signal: listed.signal,
    onProgress(sentBytes) {
      frame.onload = null;
      listed.onProgress(sentBytes);
    },
    onEnd(error) {
      setTimeout(() => frame.remove(), keepFrameMs);
      listed.onEnd(error);
    },
  };
  const url = await offer({ file, download: { name, watcher } });
  await appendEmpty(frame);
  // A request that the worker missed loads the relay's refusal.
  frame.onload = () => watcher.onEnd(new Error("The browser did not start the download."));
  frame.contentWindow?.location.replace(url);
}

/** After a hard reload, Firefox lets a new frame's first load go past the worker. So the first is of nothing. */
function appendEmpty(frame: HTMLIFrameElement): Promise<unknown> {
  return new Promise((loaded) => {
    frame.onload = loaded;
    document.body.append(frame);
  });
}
