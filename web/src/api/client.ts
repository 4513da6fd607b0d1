import { QueryClient, type UseQueryResult, useMutation, useQuery } from "@tanstack/react-query";
import { useSyncExternalStore } from "react";
import type { Calls, Streams } from "./generated";
import { sleep } from "./retry";
import { type Item, isTransient, type LinkState, type Params, type Result, type StreamParams, type Transport } from "./transport";

export let transport: Transport;

// The transport does the waiting and repeating, and knows better than the browser whether there is a link.
export const queries = new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode: "always" }, mutations: { networkMode: "always" } },
});

/** Gives the page its transport, before anything uses it. */
export function connect(chosen: Transport): void {
  transport = chosen;
  transport.subscribe(() => {
    if (transport.state() === "online") void queries.invalidateQueries({ predicate: (query) => isTransient(query.state.error) });
  });
}

export function useLink(): LinkState {
  return useSyncExternalStore(transport.subscribe, transport.state);
}

interface CallOptions {
  enabled?: boolean;
  staleTime?: number;
  /** Shows the previous result while one for new parameters loads. */
  keepPrevious?: boolean;
}

/** Reads through a cache. */
export function useCall<M extends keyof Calls>(
  method: M,
  params: Params<M>,
  { keepPrevious, ...options }: CallOptions = {},
): UseQueryResult<Result<M>> {
  return useQuery<Result<M>>({
    queryKey: [method, params],
    queryFn: ({ signal }) => transport.call(method, params, signal),
    placeholderData: keepPrevious ? (previous) => previous : undefined,
    ...options,
  });
}

/** Reads again whatever is shown of some methods. */
export async function refresh(...methods: (keyof Calls)[]): Promise<void> {
  await Promise.all(methods.map((method) => queries.invalidateQueries({ queryKey: [method] })));
}

/** Tracks something that the user asks for: `mutate` starts it, and `isPending` and `error` say how it goes. */
export function useAction<Input = void, Output = unknown>(action: (input: Input) => Promise<Output>) {
  return useMutation({ mutationFn: action });
}

/** Reads a paged method to its end. */
export async function allPages<Page extends { nextPageToken: string }>(
  read: (pageToken: string) => Promise<Page>,
): Promise<Page[]> {
  const pages: Page[] = [];
  let pageToken = "";
  do {
    const page = await read(pageToken);
    pages.push(page);
    pageToken = page.nextPageToken;
  } while (pageToken);
  return pages;
}

const refollowMs = 200;

/**
 * Streams until the signal aborts or the stream ends, and starts again after each break, with new parameters. It rejects
 * only with an error that would come again.
 */
export async function follow<M extends keyof Streams>(
  method: M,
  params: () => StreamParams<M>,
  onItem: (item: Item<M>) => void,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    try {
      return await transport.stream(method, params(), onItem, signal);
    } catch (error) {
      if (!signal.aborted && !isTransient(error)) throw error;
    }
    await sleep(refollowMs);
  }
}
