import type { FileSource, FileUrl, Transport } from "../../api/transport";

export async function fileUrl(_transport: Transport, _source: FileSource): Promise<FileUrl> {
  throw new Error("Open this file at the computer.");
}
