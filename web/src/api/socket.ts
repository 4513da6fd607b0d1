import { disconnected, RpcError, type WireError } from "./transport";

interface Incoming {
  id?: number;
  result?: unknown;
  error?: WireError;
  params?: { id: number; item: unknown };
}

interface Pending {
  resolve(result: unknown): void;
  reject(error: unknown): void;
  onItem?: (item: unknown) => void;
}

export interface Exchange {
  method: string;
  params?: unknown;
  idempotencyKey?: string;
  signal?: AbortSignal;
  onItem?: (item: unknown) => void;
}

/** One JSON-RPC conversation on one WebSocket. */
export class Socket {
  readonly opened: Promise<boolean>;
  readonly closed: Promise<void>;
  /** Closes without waiting for the other end, which may never answer. */
  readonly close: () => void;
  private readonly socket: WebSocket;
  private readonly pending = new Map<number, Pending>();
  private lastId = 0;

  constructor(token: string, onHeard: () => void) {
    const opening = Promise.withResolvers<boolean>();
    const closing = Promise.withResolvers<void>();
    this.opened = opening.promise;
    this.closed = closing.promise;
    this.close = () => {
      this.socket.close();
      opening.resolve(false);
      closing.resolve();
      for (const call of this.pending.values()) call.reject(disconnected());
      this.pending.clear();
    };
    this.socket = new WebSocket(`${location.origin.replace("http", "ws")}/rpc`, ["homebase", token]);
    this.socket.onopen = () => opening.resolve(true);
    this.socket.onclose = this.close;
    this.socket.onmessage = (event: MessageEvent<string>) => {
      onHeard();
      this.receive(JSON.parse(event.data) as Incoming);
    };
  }

  get isOpen(): boolean {
    return this.socket.readyState === WebSocket.OPEN;
  }

  async exchange({ method, params, idempotencyKey, signal, onItem }: Exchange): Promise<unknown> {
    signal?.throwIfAborted();
    if (!this.isOpen) throw disconnected();
    const id = ++this.lastId;
    const { promise, resolve, reject } = Promise.withResolvers<unknown>();
    const abort = () => {
      if (onItem && this.isOpen) this.send({ method: "rpc.cancel", params: { id } });
      this.pending.delete(id);
      reject(signal?.reason);
    };
    signal?.addEventListener("abort", abort);
    this.pending.set(id, { resolve, reject, onItem });
    this.send({ id, method, params, idempotencyKey });
    try {
      return await promise;
    } finally {
      signal?.removeEventListener("abort", abort);
    }
  }

  private send(message: object): void {
    this.socket.send(JSON.stringify({ jsonrpc: "2.0", ...message }));
  }

  private receive({ id, result, error, params }: Incoming): void {
    if (params) {
      this.pending.get(params.id)?.onItem?.(params.item);
    } else if (id !== undefined) {
      const call = this.pending.get(id);
      this.pending.delete(id);
      if (error) call?.reject(new RpcError(error));
      else call?.resolve(result);
    }
  }
}
