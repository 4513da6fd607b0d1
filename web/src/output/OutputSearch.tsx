import { useInfiniteQuery } from "@tanstack/react-query";
import { CaseSensitive, ChevronDown, ChevronUp, Regex } from "lucide-react";
import { useEffect, useEffectEvent, useId, useState } from "react";
import { transport } from "../api/client";
import type { Match } from "../api/generated";
import { hasReason } from "../api/transport";
import { Button } from "../ui/Button";
import { Input } from "../ui/Field";
import { Failure } from "../ui/State";
import type { Mark } from "./marks";
import styles from "./Output.module.css";
import type { Source } from "./source";

interface Terms {
  query: string;
  regex: boolean;
  ignoreCase: boolean;
}

/** Searches the whole output through the service, and steps through the lines that match. */
export function OutputSearch({ source, onMatch, onClose }: { source: Source; onMatch(mark?: Mark): void; onClose(): void }) {
  const [typed, setTyped] = useState("");
  const [terms, setTerms] = useState<Terms>({ query: "", regex: false, ignoreCase: true });
  // An object, so that stepping to the only match goes there again.
  const [cursor, setCursor] = useState({ at: 0 });
  const { matches, more, searching, error, searchAgain } = useMatches(source, terms, cursor.at);
  const at = more ? cursor.at : Math.min(cursor.at, matches.length - 1);
  const match = matches[at];

  const show = useEffectEvent((offset?: number) => {
    const length = terms.regex ? undefined : new TextEncoder().encode(terms.query).length;
    onMatch(offset === undefined ? undefined : { offset, length });
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: Every step shows its match.
  useEffect(() => show(match?.offset), [match?.offset, cursor]);

  const search = (change: Partial<Terms>) => {
    setTerms({ ...terms, query: typed, ...change });
    setCursor({ at: 0 });
  };
  const step = (by: number) => {
    if (typed !== terms.query) return search({});
    if (searching || !typed) return;
    const next = at + by;
    if (next >= matches.length && !more) {
      searchAgain(); // The output may have grown.
      setCursor({ at: 0 });
    } else {
      setCursor({ at: next < 0 ? Math.max(0, matches.length - 1) : next });
    }
  };

  let status = "";
  if (match) status = `Line ${match.lineNumber.toLocaleString()} · ${at + 1} of ${matches.length}${more ? "+" : ""}`;
  else if (terms.query && !error) status = searching ? "Searching…" : "No matches";
  return (
    <search className={styles.finder}>
      <div className={styles.query}>
        <Input
          type="search"
          aria-label="Search the output"
          placeholder="Search the whole output"
          enterKeyHint="search"
          autoFocus
          spellCheck={false}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
          onKeyDown={(event) => {
            if (event.key === "Enter" && !event.nativeEvent.isComposing) step(event.shiftKey ? -1 : 1);
            if (event.key === "Escape") onClose();
          }}
        />
        <Button
          icon={CaseSensitive}
          label="Match case"
          aria-pressed={!terms.ignoreCase}
          onClick={() => search({ ignoreCase: !terms.ignoreCase })}
        />
        <Button
          icon={Regex}
          label="Regular expression"
          aria-pressed={terms.regex}
          onClick={() => search({ regex: !terms.regex })}
        />
      </div>
      <div className={styles.steps}>
        <p role="status">{status}</p>
        <Button icon={ChevronUp} label="Previous match" disabled={!typed} onClick={() => step(-1)} />
        <Button icon={ChevronDown} label="Next match" disabled={!typed} onClick={() => step(1)} />
      </div>
      <Failure error={error} />
    </search>
  );
}

/** Reads pages until it has the match at an index, or there are no more. */
function useMatches({ params, generation }: Source, terms: Terms, index: number) {
  const search = useInfiniteQuery({
    queryKey: ["outputSearch", useId(), generation, terms],
    queryFn: ({ pageParam, signal }) =>
      transport.call("run.chatCommandOutputSearch", { ...params, ...terms, pageToken: pageParam }, signal),
    initialPageParam: "",
    getNextPageParam: ({ nextPageToken }) => nextPageToken || undefined,
    enabled: !!terms.query,
    gcTime: 0,
    refetchOnWindowFocus: false,
  });
  const { data, hasNextPage, fetchNextPage, isFetching, error } = search;
  const matches: Match[] = data?.pages.flatMap((page) => page.matches) ?? [];
  const short = hasNextPage && index >= matches.length && !error;
  // biome-ignore lint/correctness/useExhaustiveDependencies: A page may be empty, and then only `data` has changed.
  useEffect(() => {
    if (short && !isFetching) void fetchNextPage();
  }, [short, isFetching, fetchNextPage, data]);
  const replaced = hasReason(error, "GENERATION_GONE");
  return {
    matches,
    more: hasNextPage,
    searching: search.isLoading || short || replaced,
    error: replaced ? null : error,
    searchAgain: () => void search.refetch(),
  };
}
