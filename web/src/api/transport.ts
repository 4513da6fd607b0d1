import type { Calls, Reason, Streams } from "./generated";

export type Params<M extends keyof Calls> = Sparse<Calls[M]["params"]>;
export type Result<M extends keyof Calls> = Calls[M]["result"];
export type StreamParams<M extends keyof Streams> = Sparse<Streams[M]["params"]>;
export type Item<M extends keyof Streams> = Streams[M]["result"];

/** A request may leave out any field, at any depth. */
type Sparse<T> = T extends unknown[] ? T : T extends object ? { [K in keyof T]?: Sparse<T[K]> } : T;

type FileMethod = "files.readBinary" | "files.readMediaRendition" | "run.chatCommandOutputRead";

/** A file or an output, named by the call that reads it. */
export type FileSource = { [M in FileMethod]: { method: M; params: Params<M> } }[FileMethod];

export interface FileUrl {
  url: string;
  mimeType: string;
  byteCount: number;
}

export type LinkState = "connecting" | "online" | "offline" | "signedOut";

/** The page's one way to the mesh. */
export interface Transport {
  /** Repeats a call across a short break, under one idempotency key. */
  call<M extends keyof Calls>(method: M, params: Params<M>, signal?: AbortSignal): Promise<Result<M>>;
  /** Waits for the link, and resolves when the stream ends. A break rejects it. */
  stream<M extends keyof Streams>(
    method: M,
    params: StreamParams<M>,
    onItem: (item: Item<M>) => void,
    signal: AbortSignal,
  ): Promise<void>;
  /** Returns a short-lived URL that needs no credential and serves ranges. */
  fileUrl(source: FileSource): Promise<FileUrl>;
  /** Has the browser save a file, and resolves once that has begun. */
  saveFile(source: FileSource, name: string): Promise<void>;
  state(): LinkState;
  subscribe(onChange: () => void): () => void;
}

export interface WireError {
  code: number;
  message: string;
  data?: { reason: string };
}

// Every code from `offline` to `unavailable` is transient. The two unnamed ones are a reconnecting desktop and a relay's timeout.
const offline = -32010;
const busy = -32013;
const unavailable = -32014;

export class RpcError extends Error {
  readonly code: number;
  readonly reason: string;

  constructor({ code, message, data }: WireError) {
    super(message);
    this.code = code;
    this.reason = data?.reason ?? "";
  }
}

export function disconnected(): RpcError {
  return new RpcError({ code: unavailable, message: "Homebase cannot be reached.", data: { reason: "DISCONNECTED" } });
}

/** Reports whether the same request may succeed once the link or a service is back. */
export function isTransient(error: unknown): boolean {
  return error instanceof RpcError && error.code <= offline && error.code >= unavailable;
}

export function isBusy(error: unknown): boolean {
  return error instanceof RpcError && error.code === busy;
}

/** DISCONNECTED comes from the page itself, and no service sends it. */
export function hasReason(error: unknown, ...reasons: (Reason | "DISCONNECTED")[]): boolean {
  return error instanceof RpcError && reasons.some((reason) => reason === error.reason);
}
