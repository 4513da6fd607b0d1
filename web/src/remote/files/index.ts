import type { FileSource, FileUrl, Transport } from "../../api/transport";
import { download } from "./downloads";
import { limitConcurrency } from "./limit";
import { blocksOf, pin } from "./pinned";
import { offer } from "./serve";

/** The desktop has two slots for heavy calls, and more blocks at once would only queue ahead of the user's next one. */
const limited = limitConcurrency(2);

function pinSource(transport: Transport, source: FileSource) {
  const readBlock = blocksOf(transport, source);
  return pin((at, signal) => limited(() => readBlock(at, signal)));
}

/** A paired device cannot use the gateway's tickets, so its service worker serves the file from calls. */
export async function fileUrl(transport: Transport, source: FileSource): Promise<FileUrl> {
  const file = await pinSource(transport, source);
  return { url: await offer({ file }), mimeType: file.mimeType, byteCount: file.byteCount };
}

export async function saveFile(transport: Transport, source: FileSource, name: string): Promise<void> {
  const pinNow = () => pinSource(transport, source);
  download(name, await pinNow(), pinNow);
}
