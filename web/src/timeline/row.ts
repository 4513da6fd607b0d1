import { useEffect, useState } from "react";
import { follow, useCall } from "../api/client";
import type { Row, WatchRowsResponse } from "../api/generated";

/** What every kind of row is shown with. */
export interface RowProps {
  row: Row;
  sessionId: string;
  directory: string;
}

export function isUnfinished({ state }: Row): boolean {
  return state === "ROW_STATE_OPEN" || state === "ROW_STATE_BACKGROUND";
}

export function changedId({ upsert, append, remove }: WatchRowsResponse): string {
  return upsert?.id ?? append?.rowId ?? remove?.rowId ?? "";
}

/** Returns a row as it is after a change to it. A row that was listed later than the change has it already. */
export function changed(row: Row | undefined, { seq, upsert, append }: WatchRowsResponse): Row | undefined {
  if (row && row.seq >= seq) return row;
  if (!append) return upsert;
  if (row?.agentMessage) return { ...row, seq, agentMessage: { text: row.agentMessage.text + append.text } };
  if (row?.reasoning) return { ...row, seq, reasoning: { text: row.reasoning.text + append.text } };
  return row;
}

/** Follows one row, in any of a session's timelines. */
export function useRow(appSessionId: string, rowId: string): { row?: Row; error: Error | null } {
  const { data: found, error } = useCall("timeline.getRow", { appSessionId, rowId });
  const [latest, setLatest] = useState<{ rowId: string; row?: Row; error: Error | null }>();

  useEffect(() => {
    if (!found?.row) return;
    let row: Row | undefined = found.row;
    let afterSeq = found.seq;
    const onChange = (change: WatchRowsResponse) => {
      afterSeq = change.seq;
      if (changedId(change) !== rowId) return;
      row = changed(row, change);
      setLatest({ rowId, row, error: row ? null : new Error("This is no longer part of the conversation.") });
    };
    const watching = new AbortController();
    setLatest((kept) => (kept?.row && kept.rowId === rowId && kept.row.seq >= afterSeq ? kept : undefined));
    follow("timeline.watch", () => ({ appSessionId, threadId: found.threadId, afterSeq }), onChange, watching.signal).catch(
      (error: Error) => setLatest({ rowId, error }),
    );
    return () => watching.abort();
  }, [appSessionId, rowId, found]);

  return latest?.rowId === rowId ? latest : { row: found?.row ?? undefined, error };
}

/** Finds the row that stands for a thread. */
export function useSubagentRow(appSessionId: string, threadId: string): Row | undefined {
  return useCall("timeline.listThreads", { appSessionId }).data?.rows.find(({ subagent }) => subagent?.threadId === threadId);
}
