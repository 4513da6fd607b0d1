import { useQuery } from "@tanstack/react-query";
import { useEffect, useId } from "react";
import { hasReason } from "../api/transport";
import { type Count, countMore, readMatches } from "./matches";
import type { Source } from "./source";
import type { Terms } from "./terms";

const matchesAtOnce = 100;
const uncached = { gcTime: 0, refetchOnWindowFocus: false };

/** Counts an output's matches as it grows, and gives the one at an index. An index past the end stands for the last. */
export function useMatch(source: Source, terms: Terms, index: number) {
  const search = JSON.stringify([useId(), source.generation, terms]);
  const counted = useQuery({
    queryKey: ["outputMatchCount", search],
    queryFn: ({ client, queryKey, signal }) => countMore(source, terms, client.getQueryData<Count>(queryKey), signal),
    enabled: !!terms.query,
    ...uncached,
  });
  const { data, isFetching, refetch } = counted;
  const behind = !!data && data.searchedSize !== source.size && !counted.error;
  // biome-ignore lint/correctness/useExhaustiveDependencies: After a page, it may be that only `data` has changed.
  useEffect(() => {
    if (behind && !isFetching) void refetch();
  }, [behind, isFetching, refetch, data]);

  const count = data?.count ?? 0;
  const counting = !!terms.query && data?.searchedSize === undefined;
  const at = counting ? index : Math.min(index, count - 1);
  const first = at - (at % matchesAtOnce);
  const range: [number, number] = [first, Math.min(count, first + matchesAtOnce)];
  const read = useQuery({
    queryKey: ["outputMatches", search, range],
    queryFn: ({ signal }) => (data ? readMatches(source, terms, data, range, signal) : []),
    enabled: at >= 0 && at < count,
    placeholderData: (previous, query) => (query?.queryKey[1] === search ? previous : undefined),
    ...uncached,
  });

  // The row, which is followed, soon brings the new generation.
  const error = counted.error ?? read.error;
  return {
    at,
    count,
    counting,
    match: read.data?.find((match) => match.index === at),
    error: hasReason(error, "GENERATION_GONE") ? null : error,
  };
}
