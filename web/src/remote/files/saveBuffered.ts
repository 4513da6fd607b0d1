import { byteSize } from "../../text/format";
import { saveInMemoryFile } from "../../ui/save";
import { type Pinned, readRange } from "./pinned";
import type { Watcher } from "./serve";

/** iOS ends an app that holds much more. */
const maxBufferedBytes = 512 << 20;

/** Saves a file by first reading all of it into memory, for an app that cannot hand the browser a download. */
export async function saveBuffered(name: string, file: Pinned, watcher: Watcher): Promise<void> {
  if (file.byteCount > maxBufferedBytes) {
    throw new Error(`The installed app can save up to ${byteSize(maxBufferedBytes)}. Pair in Safari to download it there.`);
  }
  const parts: Blob[] = [];
  let readBytes = 0;
  for await (const bytes of readRange(file, 0, file.byteCount, watcher.signal)) {
    parts.push(new Blob([bytes]));
    readBytes += bytes.length;
    watcher.onProgress(readBytes);
  }
  watcher.signal.throwIfAborted();
  saveInMemoryFile(new File(parts, name, { type: file.mimeType }));
  watcher.onEnd();
}
