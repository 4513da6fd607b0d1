import type { FileSource, FileUrl, Transport } from "../../api/transport";
import { download } from "./downloads";
import { blocksOf, pin } from "./pinned";
import { offer } from "./serve";
import { takingTurns } from "./turns";

/** The desktop has two slots for heavy calls, and more blocks at once would only queue ahead of the user's next one. */
const inTurn = takingTurns(2);

function pinSource(transport: Transport, source: FileSource) {
  const readBlock = blocksOf(transport, source);
  return pin((at, signal) => inTurn(() => readBlock(at, signal)));
}

/** What a ticket is to a gateway's page, made of calls. */
export async function fileUrl(transport: Transport, source: FileSource): Promise<FileUrl> {
  const file = await pinSource(transport, source);
  return { url: await offer({ file }), mimeType: file.mimeType, byteCount: file.byteCount };
}

export async function saveFile(transport: Transport, source: FileSource, name: string): Promise<void> {
  const pinNow = () => pinSource(transport, source);
  download(name, await pinNow(), pinNow);
}
