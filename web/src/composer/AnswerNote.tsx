import { X } from "lucide-react";
import { create } from "zustand";
import { transport } from "../api/client";
import type { Decision, Request, RespondResponse, Session } from "../api/generated";
import { decisionLabel } from "../requests/decision";
import { subjectSummary } from "../requests/summary";
import { Button } from "../ui/Button";
import { Note } from "../ui/State";
import { useUnchangedFor } from "./useUnchangedFor";

interface Answered {
  request: Request;
  result: RespondResponse;
}

/** This page's latest answer in each session. It outlives its form, which goes when the request ends. */
const useAnswered = create<Partial<Record<string, Answered>>>(() => ({}));

/** Longer than a stored answer takes to reach the page. */
const storeMs = 1000;
/** Keeps a long command from pushing the composer off a phone's screen. */
const shownCharacters = 80;

/** Answers a request, and keeps for AnswerNote what came of that. */
export async function answerRequest(appSessionId: string, request: Request, decision: Decision, answers: Record<string, string>) {
  const result = await transport.call("run.respond", { appSessionId, requestId: request.id, decision, answers });
  useAnswered.setState({ [appSessionId]: { request, result } });
}

/** Says how a request has ended, if that is not as this page answered or if the timeline cannot show it yet. */
export function AnswerNote({ session }: { session: Session }) {
  const answered = useAnswered((bySession) => bySession[session.id]);
  const stillShown = session.pendingRequests.find(({ id }) => id === answered?.request.id);
  const unstored = useUnchangedFor(stillShown?.id, storeMs);
  if (!answered) return null;

  const { request, result } = answered;
  const outcome = decisionLabel(request, result.decision);
  if (!result.overruled) return unstored && <Note tone="info">{outcome}. The timeline shows it once Homebase can store it.</Note>;

  const subject = Object.values(result.answers).filter(Boolean).join(", ") || subjectSummary(request, session.projectDirectory);
  const dismiss = <Button icon={X} label="Dismiss" onClick={() => useAnswered.setState({ [session.id]: undefined })} />;
  return (
    <Note tone="warning" actions={dismiss}>
      <strong>Your answer came too late.</strong> {outcome}
      {!result.expired && " elsewhere"}: {subject.slice(0, shownCharacters)}
      {subject.length > shownCharacters && "…"}
    </Note>
  );
}
