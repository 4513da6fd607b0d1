import type { Session } from "../api/generated";
export default function OutputPane(_: { session: Session; rowId: string }) {
  return null;
}
