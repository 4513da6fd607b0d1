import type { Connection } from "./connection";
import type { Calls, Streams } from "./generated";
import { backoffMs, sleep } from "./retry";
import {
  disconnected,
  type FileSource,
  type FileUrl,
  type Item,
  type LinkState,
  type Params,
  type Result,
  type StreamParams,
  type Transport,
} from "./transport";

/** How long a call waits for the link. */
const connectWaitMs = 8000;

/** A transport that outlives its connections. A subclass dials them, and says which failures are worth a retry. */
export abstract class Reconnecting implements Transport {
  protected connection?: Connection;
  /** How long a retry waits for the link. The first attempt may have taken effect, so giving up leaves that unknown. */
  protected readonly reconnectWaitMs: number = connectWaitMs;
  private current: LinkState = "connecting";
  private readonly listeners = new Set<() => void>();

  abstract fileUrl(source: FileSource): Promise<FileUrl>;
  abstract saveFile(source: FileSource, name: string): Promise<void>;
  protected abstract mayRepeat(error: unknown, attempts: number): boolean;

  state = (): LinkState => this.current;

  subscribe = (onChange: () => void): (() => void) => {
    this.listeners.add(onChange);
    return () => this.listeners.delete(onChange);
  };

  async call<M extends keyof Calls>(method: M, params: Params<M>, signal?: AbortSignal): Promise<Result<M>> {
    const idempotencyKey = crypto.randomUUID();
    for (let attempts = 1; ; attempts++) {
      const connection = await this.connected(AbortSignal.timeout(attempts === 1 ? connectWaitMs : this.reconnectWaitMs));
      try {
        return (await connection.exchange({ method, params, idempotencyKey, signal })) as Result<M>;
      } catch (error) {
        if (!this.mayRepeat(error, attempts)) throw error;
      }
      if (connection.isOpen) await sleep(backoffMs(attempts));
    }
  }

  async stream<M extends keyof Streams>(
    method: M,
    params: StreamParams<M>,
    onItem: (item: Item<M>) => void,
    signal: AbortSignal,
  ): Promise<void> {
    const connection = await this.connected(signal);
    await connection.exchange({ method, params, signal, onItem: (item) => onItem(item as Item<M>) });
  }

  protected setState(state: LinkState): void {
    if (state === this.current) return;
    this.current = state;
    for (const listener of [...this.listeners]) listener();
  }

  private async connected(until: AbortSignal): Promise<Connection> {
    while (!this.connection?.isOpen) {
      if (until.aborted) throw disconnected();
      const { promise, resolve } = Promise.withResolvers<void>();
      const wake = () => resolve();
      const unsubscribe = this.subscribe(wake);
      until.addEventListener("abort", wake);
      await promise;
      unsubscribe();
      until.removeEventListener("abort", wake);
    }
    return this.connection;
  }
}
