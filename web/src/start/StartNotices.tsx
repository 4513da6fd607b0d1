import { X } from "lucide-react";
import { create } from "zustand";
import { Button } from "../ui/Button";
import { Note, Sentence } from "../ui/State";

/** By session: what did not go as asked when this page started it. */
export const useStartNotices = create<Partial<Record<string, string[]>>>(() => ({}));

export function StartNotices({ sessionId }: { sessionId: string }) {
  const notices = useStartNotices((bySession) => bySession[sessionId]);
  if (!notices?.length) return null;
  const dismiss = <Button icon={X} label="Dismiss" onClick={() => useStartNotices.setState({ [sessionId]: undefined })} />;
  return (
    <Note tone="warning" actions={dismiss}>
      <Sentence>{notices.join(" ")}</Sentence>
    </Note>
  );
}
