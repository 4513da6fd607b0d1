import type { Session } from "../api/generated";
export default function ChangesPane(_: { session: Session; scope?: string; path?: string }) {
  return null;
}
