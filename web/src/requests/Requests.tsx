import type { Session } from "../api/generated";
export function Requests(_: { session: Session }) {
  return null;
}
