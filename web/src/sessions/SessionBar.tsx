import type { Session } from "../api/generated";
import { BackToList } from "../app/Back";
import { Bar } from "../ui/Bar";

export function SessionBar({ session }: { session: Session }) {
  return <Bar leading={<BackToList />} title={session.title || "New session"} />;
}
