import type { Message, RunEnd, Session } from "../api/generated";

/** When the usage limit that ended a run lifts, if it has not yet. */
export function upcomingReset(end: RunEnd | null): string | undefined {
  return end?.resetsAt && new Date(end.resetsAt) > new Date() ? end.resetsAt : undefined;
}

/** Reports whether to offer to finish the last run's work. After Stop, the user has just said otherwise. */
export function offersToContinue({ state, lastRunEnd, handedOver }: Session): boolean {
  return state === "SESSION_STATE_IDLE" && !handedOver && lastRunEnd?.continuable === true && lastRunEnd.reason !== "STOPPED";
}

/** A hook has blocked it, so it stays in the queue until it is edited or cancelled. */
export const isBlocked = ({ state }: Message) => state === "MESSAGE_STATE_BLOCKED";

export interface HoldOptions {
  /** The agent may have one of the messages, so resuming sends it again. */
  uncertain: boolean;
  /** The time for which resuming can be scheduled. */
  reset?: string;
  canContinue: boolean;
  resumeLabel: string;
}

/** Returns what to offer for a held queue. */
export function holdOptions(session: Session, messages: Message[]): HoldOptions {
  const { resumesAt, handedOver, lastRunEnd } = session;
  if (messages.some(({ state }) => state === "MESSAGE_STATE_UNCERTAIN")) {
    return { uncertain: true, canContinue: false, resumeLabel: "Resend and resume" };
  }
  if (session.holdKind === "HOLD_KIND_BLOCKED" && messages.some(isBlocked)) {
    return { uncertain: false, canContinue: false, resumeLabel: "Send the others" };
  }
  if (resumesAt) return { uncertain: false, canContinue: false, resumeLabel: messages.length > 0 ? "Send now" : "Resume" };
  return {
    uncertain: false,
    reset: handedOver ? undefined : upcomingReset(lastRunEnd),
    canContinue: offersToContinue(session) && messages.length > 0,
    resumeLabel: "Resume",
  };
}
