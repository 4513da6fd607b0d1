import type { Conversation } from "./conversation";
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
const patienceMs = 8000;

/** A transport over one conversation after another. */
export abstract class Reconnecting implements Transport {
  protected conversation?: Conversation;
  /** How long a call waits for it after a cut, when the request may have taken effect. */
  protected readonly patienceAfterCutMs: number = patienceMs;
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
      const conversation = await this.connected(AbortSignal.timeout(attempts === 1 ? patienceMs : this.patienceAfterCutMs));
      try {
        return (await conversation.exchange({ method, params, idempotencyKey, signal })) as Result<M>;
      } catch (error) {
        if (!this.mayRepeat(error, attempts)) throw error;
      }
      if (conversation.isOpen) await sleep(backoffMs(attempts));
    }
  }

  async stream<M extends keyof Streams>(
    method: M,
    params: StreamParams<M>,
    onItem: (item: Item<M>) => void,
    signal: AbortSignal,
  ): Promise<void> {
    const conversation = await this.connected(signal);
    await conversation.exchange({ method, params, signal, onItem: (item) => onItem(item as Item<M>) });
  }

  protected show(state: LinkState): void {
    if (state === this.current) return;
    this.current = state;
    for (const listener of [...this.listeners]) listener();
  }

  private async connected(until: AbortSignal): Promise<Conversation> {
    while (!this.conversation?.isOpen) {
      if (until.aborted) throw disconnected();
      const { promise, resolve } = Promise.withResolvers<void>();
      const wake = () => resolve();
      const unsubscribe = this.subscribe(wake);
      until.addEventListener("abort", wake);
      await promise;
      unsubscribe();
      until.removeEventListener("abort", wake);
    }
    return this.conversation;
  }
}
