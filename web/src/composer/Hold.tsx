import { transport, useAction } from "../api/client";
import type { Message, Session } from "../api/generated";
import { fullTime } from "../text/format";
import { Button } from "../ui/Button";
import { Failure, Note, Sentence } from "../ui/State";

/** Says why a queue is held, and offers the ways on. */
export function Hold({ session, messages }: { session: Session; messages: Message[] }) {
  const { id, holdReason, handedOver, resumesAt, lastRunEnd } = session;
  const uncertain = messages.some(({ state }) => state === "MESSAGE_STATE_UNCERTAIN");
  const resume = useAction((atReset: boolean) =>
    transport.call("outbox.resume", { appSessionId: id, atReset, resendUncertain: uncertain }),
  );
  const resetsAt = lastRunEnd?.resetsAt;
  const canWait = resetsAt && new Date(resetsAt) > new Date() && !resumesAt && !handedOver && !uncertain;

  const actions = (
    <>
      {canWait && (
        <Button disabled={resume.isPending} onClick={() => resume.mutate(true)}>
          Resume at reset
        </Button>
      )}
      <Button disabled={resume.isPending} onClick={() => resume.mutate(false)}>
        {uncertain ? "Resend and resume" : "Resume"}
      </Button>
    </>
  );
  return (
    <>
      <Note tone="warning" actions={actions}>
        {handedOver ? (
          "This session is open in a terminal. Messages wait until you close it there and resume."
        ) : (
          <>
            <strong>The queue is held.</strong> <Sentence>{holdReason}</Sentence>
          </>
        )}
        {canWait && ` The limit resets ${fullTime(resetsAt)}.`}
        {resumesAt && ` It resumes by itself ${fullTime(resumesAt)}.`}
        {uncertain && " The agent may already have a message below. Cancel it, or resend it and risk a repeat."}
      </Note>
      <Failure error={resume.error} />
    </>
  );
}
