import { useEffect } from "react";
import type { Session } from "../api/generated";
import { stored } from "../ui/stored";

interface Seen {
  /** This device's first visit. Sessions that ended before it do not count as unread. */
  since: number;
  bySession: Partial<Record<string, number>>;
}

export const useSeen = stored<Seen>("seen", { since: Date.now(), bySession: {} });
useSeen.setState({}); // Stores the time of a first visit.

export type Mark = "waiting" | "working" | "failed" | "unread";

export const markLabels: Record<Mark, string> = {
  waiting: "Waiting for you",
  working: "Working",
  failed: "Failed",
  unread: "Unread",
};

function activeAt(session: Session): number {
  return Date.parse(session.activeAt ?? "");
}

export function byActivity(a: Session, b: Session): number {
  return activeAt(b) - activeAt(a);
}

export function markOf(session: Session, seen: Seen): Mark | undefined {
  const outcome = session.lastRunEnd?.outcome;
  if (session.state === "SESSION_STATE_WAITING") return "waiting";
  if (session.state === "SESSION_STATE_RUNNING") return "working";
  if (outcome === "RUN_OUTCOME_FAILED" || outcome === "RUN_OUTCOME_USAGE_LIMIT") return "failed";
  if (session.queueHeld && session.queuedCount > 0 && !session.resumesAt) return "waiting";
  return outcome && activeAt(session) > (seen.bySession[session.id] ?? seen.since) ? "unread" : undefined;
}

/** Takes a session as read for as long as it is in sight. */
export function useMarkSeen(session: Session): void {
  const { id } = session;
  const time = activeAt(session);
  useEffect(() => {
    const mark = () => {
      if (!document.hidden) useSeen.setState(({ bySession }) => ({ bySession: { ...bySession, [id]: time } }));
    };
    mark();
    document.addEventListener("visibilitychange", mark);
    return () => document.removeEventListener("visibilitychange", mark);
  }, [id, time]);
}
