import { fromBase64 } from "../api/bytes";
import { transport } from "../api/client";
import type { CommandOutput, OutputPart, Row } from "../api/generated";

/** Bytes that can be read. Within a generation they only grow. */
export interface Source {
  params: { appSessionId: string; commandOutput: CommandOutput; part: OutputPart };
  size: number;
  generation: number;
}

export function outputOf(row: Row): { commandOutput: CommandOutput | null; outputNotice: string } | undefined {
  return row.command ?? row.fileChange ?? row.toolCall;
}

export function sourceOf(appSessionId: string, row: Row): Source | undefined {
  const commandOutput = outputOf(row)?.commandOutput;
  if (!commandOutput) return undefined;
  const { artifact, protocolOutput } = commandOutput;
  return {
    params: { appSessionId, commandOutput, part: "OUTPUT_PART_UNSPECIFIED" },
    size: (artifact ?? protocolOutput)?.byteLength ?? 0,
    generation: artifact?.generation ?? 0,
  };
}

/** Returns the agent's own head and tail of an incomplete output. No row gives their size. */
export async function endsOf(source: Source): Promise<Source> {
  const params = { ...source.params, part: "OUTPUT_PART_ENDS" as const };
  const { availableBytes } = await transport.call("run.chatCommandOutputRead", { ...params, length: 1 });
  return { ...source, params, size: availableBytes };
}

const maxReadBytes = 256 * 1024;

export async function readBytes({ params }: Source, from: number, to: number): Promise<Uint8Array> {
  const bytes = new Uint8Array(to - from);
  for (let offset = from; offset < to; offset += maxReadBytes) {
    const length = Math.min(maxReadBytes, to - offset);
    const { dataBase64 } = await transport.call("run.chatCommandOutputRead", { ...params, offset, length });
    bytes.set(fromBase64(dataBase64), offset - from);
  }
  return bytes;
}

export function continuesCharacter(byte = 0): boolean {
  return (byte & 0xc0) === 0x80;
}

/** Leaves out a last character that is not whole yet. */
export function decode(bytes: Uint8Array): string {
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes, { stream: true });
}

/** Returns the end of an output, from the start of a line if one is within reach. */
export async function readEnd(source: Source, maxBytes: number): Promise<string> {
  const from = Math.max(0, source.size - maxBytes);
  const bytes = await readBytes(source, from, source.size);
  if (from === 0) return decode(bytes);
  const text = decode(bytes.subarray(bytes.findIndex((byte) => !continuesCharacter(byte))));
  return text.slice(text.trimEnd().indexOf("\n") + 1);
}
