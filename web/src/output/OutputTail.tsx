import type { Row } from "../api/generated";
export function OutputTail(_: { sessionId: string; row: Row; lines: number }) {
  return null;
}
