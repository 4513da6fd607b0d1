import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import type { Row } from "../api/generated";
import { hasReason, isTransient } from "../api/transport";
import { Ansi } from "./Ansi";
import styles from "./OutputTail.module.css";
import { endsOf, outputOf, readEnd, type Source, sourceOf } from "./source";

const tailBytes = 4096;
const retryMs = 1000;

/** The last lines of a row's output, live. */
export function OutputTail({ sessionId, row, lines }: { sessionId: string; row: Row; lines: number }) {
  const tail = useTail(row.id, sourceOf(sessionId, row));
  const text = tail?.text?.trimEnd().split("\n").slice(-lines).join("\n");
  const notice = tail?.problem ?? outputOf(row)?.outputNotice;
  if (!text && !notice) return null;
  return (
    <div className={styles.tail}>
      {text && (
        <pre>
          <Ansi text={text} />
        </pre>
      )}
      {notice && <p>{notice}</p>}
    </div>
  );
}

interface Tail {
  version: string;
  text?: string;
  problem?: string;
}

/** Keeps one read under way at most, however fast the output grows. */
function useTail(rowId: string, source: Source | undefined): Tail | undefined {
  const hasEnds = source?.params.commandOutput.artifact?.hasEnds;
  const version = `${source?.generation} ${source?.size} ${hasEnds}`;
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ["outputTail", source?.params.appSessionId, rowId],
    enabled: !!source,
    staleTime: Infinity,
    refetchInterval: ({ state }) => !!state.error && retryMs,
    queryFn: async (): Promise<Tail> => {
      try {
        // Where bytes are missing, only the agent's own account has the true end.
        return { version, text: source && (await readEnd(hasEnds ? await endsOf(source) : source, tailBytes)) };
      } catch (error) {
        if (isTransient(error) || hasReason(error, "GENERATION_GONE")) throw error;
        return { version, problem: (error as Error).message };
      }
    },
  });
  useEffect(() => {
    if (data && data.version !== version && !isFetching && !error) void refetch();
  }, [data, version, isFetching, error, refetch]);
  return data;
}
