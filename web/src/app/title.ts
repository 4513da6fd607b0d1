import { useEffect } from "react";
import { useRoute } from "wouter";
import { useSessions } from "../sessions/store";

/** Names the tab after its session, and counts the sessions that wait for an answer. */
export function useTabTitle(): void {
  const id = useRoute("/s/:id")[1]?.id ?? "";
  const title = useSessions(({ byId }) => byId[id]?.title);
  const waiting = useSessions(({ byId }) => Object.values(byId).filter((session) => session?.pendingRequests.length).length);
  useEffect(() => {
    document.title = `${waiting ? `(${waiting}) ` : ""}${title ? `${title} · ` : ""}Homebase`;
  }, [title, waiting]);
}
