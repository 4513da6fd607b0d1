import type { Row } from "../api/generated";
/** Follows one row, in any of a session's timelines. */
export function useRow(_sessionId: string, _rowId: string): { row?: Row; error: Error | null } {
  return { error: null };
}
