import { vi } from "vitest";
import { connect } from "../api/client";
import type { Calls, Reason, Streams } from "../api/generated";
import {
  type Item,
  type LinkState,
  type Params,
  type Result,
  RpcError,
  type StreamParams,
  type Transport,
} from "../api/transport";

type Handlers = { [M in keyof Calls]?: (params: Params<M>) => Partial<Result<M>> | Promise<Partial<Result<M>>> };

interface OpenStream<M extends keyof Streams> {
  params: StreamParams<M>;
  signal: AbortSignal;
  send(item: Item<M>): void;
  end(): void;
  fail(error: Error): void;
}

/** A transport whose calls a test answers, and whose streams it feeds. */
export class FakeMesh implements Transport {
  private readonly streams = new Map<keyof Streams, unknown[]>();
  private readonly listeners = new Set<() => void>();
  private link: LinkState = "online";

  constructor(readonly handlers: Handlers) {}

  /** Returns every stream of a method that the page has opened, oldest first. */
  opened<M extends keyof Streams>(method: M): OpenStream<M>[] {
    return (this.streams.get(method) ?? []) as OpenStream<M>[];
  }

  latest<M extends keyof Streams>(method: M): OpenStream<M> {
    const stream = this.opened(method).at(-1);
    if (!stream) throw new Error(`The page has not opened ${method}.`);
    return stream;
  }

  setState(link: LinkState): void {
    this.link = link;
    for (const listener of this.listeners) listener();
  }

  async call<M extends keyof Calls>(method: M, params: Params<M>): Promise<Result<M>> {
    const handler = this.handlers[method];
    if (!handler) throw new Error(`The test does not expect ${method}.`);
    return (await handler(params)) as Result<M>;
  }

  stream<M extends keyof Streams>(method: M, params: StreamParams<M>, send: (item: Item<M>) => void, signal: AbortSignal) {
    return new Promise<void>((end, fail) => {
      signal.addEventListener("abort", () => fail(signal.reason));
      this.streams.set(method, [...this.opened(method), { params, signal, send, end, fail }]);
    });
  }

  fileUrl = () => Promise.reject(new Error("The fake mesh serves no files."));
  saveFile = this.fileUrl;
  state = () => this.link;
  subscribe = (onChange: () => void) => {
    this.listeners.add(onChange);
    return () => void this.listeners.delete(onChange);
  };
}

/** Connects the page to a new fake mesh. */
export function fakeMesh(handlers: Handlers = {}): FakeMesh {
  const mesh = new FakeMesh(handlers);
  connect(mesh);
  return mesh;
}

/** An error that would come again. */
export function refusal(reason: Reason): RpcError {
  return new RpcError({ code: -32003, message: `Refused: ${reason}`, data: { reason } });
}

/** Moves the fake clock, and runs all that is then ready. */
export async function advance(ms = 0): Promise<void> {
  await vi.advanceTimersByTimeAsync(ms);
}
