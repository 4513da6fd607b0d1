import { byteSize } from "../../text/format";
import { saveHeld } from "../../ui/save";
import { type Pinned, span } from "./pinned";
import type { Watcher } from "./serve";

/** iOS ends an app that holds much more. */
const maxGatheredBytes = 512 << 20;

/** Saves a file by first reading all of it into memory, for an app that cannot hand the browser a download. */
export async function gather(name: string, file: Pinned, watcher: Watcher): Promise<void> {
  if (file.byteCount > maxGatheredBytes) {
    throw new Error(`The installed app can save up to ${byteSize(maxGatheredBytes)}. Pair in Safari to download it there.`);
  }
  const parts: Blob[] = [];
  let readBytes = 0;
  for await (const bytes of span(file, 0, file.byteCount, watcher.signal)) {
    parts.push(new Blob([bytes]));
    readBytes += bytes.length;
    watcher.onProgress(readBytes);
  }
  watcher.signal.throwIfAborted();
  saveHeld(new File(parts, name, { type: file.mimeType }));
  watcher.onEnd();
}
