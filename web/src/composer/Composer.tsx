import type { Session } from "../api/generated";
export function Composer(_: { session: Session }) {
  return null;
}
