import type { Session } from "../api/generated";
export function Timeline(_: { session: Session; threadId: string }) {
  return null;
}
