import { disconnected, RpcError, type WireError } from "./transport";
import { wellFormed } from "./wellFormed";

export interface Outgoing {
  /** A notification has none. */
  id?: number;
  method: string;
  params?: unknown;
  idempotencyKey?: string;
}

export interface Exchange extends Omit<Outgoing, "id"> {
  signal?: AbortSignal;
  onItem?: (item: unknown) => void;
}

export interface Incoming {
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

/** One JSON-RPC connection, which matches replies to their requests. Once closed, it never opens again. */
export abstract class Connection {
  private readonly pending = new Map<number, Pending>();
  private lastId = 0;

  abstract get isOpen(): boolean;
  protected abstract send(message: Outgoing): void;

  async exchange({ signal, onItem, ...request }: Exchange): Promise<unknown> {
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
    this.send({ id, ...request, params: wellFormed(request.params) });
    try {
      return await promise;
    } finally {
      signal?.removeEventListener("abort", abort);
    }
  }

  protected receive({ id, result, error, params }: Incoming): void {
    if (params) {
      this.pending.get(params.id)?.onItem?.(params.item);
    } else if (id !== undefined) {
      const call = this.pending.get(id);
      this.pending.delete(id);
      if (error) call?.reject(new RpcError(error));
      else call?.resolve(result);
    }
  }

  protected rejectPending(error = disconnected()): void {
    for (const call of this.pending.values()) call.reject(error);
    this.pending.clear();
  }
}
