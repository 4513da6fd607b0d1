import { transport, useAction } from "../api/client";
import type { Message, Session } from "../api/generated";
import { fullTime } from "../text/format";
import { Button } from "../ui/Button";
import { Failure, Note, Sentence } from "../ui/State";
import { useContinue } from "./Continue";
import styles from "./Hold.module.css";
import { holdOptions } from "./resuming";

/** Says why a queue is held, and offers ways to resume it. */
export function Hold({ session, messages }: { session: Session; messages: Message[] }) {
  const { id, holdReason, handedOver, resumesAt } = session;
  const { uncertain, reset, canContinue, resumeLabel } = holdOptions(session, messages);
  const resume = useAction((atReset: boolean) =>
    transport.call("outbox.resume", { appSessionId: id, atReset, resendUncertain: uncertain }),
  );
  const continueWork = useContinue(id);
  const busy = resume.isPending || continueWork.isPending;

  const actions = (
    <div className={styles.actions}>
      {canContinue && (
        <Button disabled={busy} onClick={() => continueWork.mutate(reset !== undefined)}>
          {reset ? "Continue at the reset" : "Continue"}
        </Button>
      )}
      {reset && (
        <Button disabled={busy} onClick={() => resume.mutate(true)}>
          Resume at reset
        </Button>
      )}
      <Button disabled={busy} onClick={() => resume.mutate(false)}>
        {resumeLabel}
      </Button>
    </div>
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
        {reset && ` The limit resets ${fullTime(reset)}.`}
        {canContinue && " Continue has the agent finish its work first."}
        {resumesAt && ` It resumes by itself ${fullTime(resumesAt)}.`}
        {uncertain && " The agent may already have a message below. Cancel it, or resend it and risk a repeat."}
      </Note>
      <Failure error={resume.error ?? continueWork.error} />
    </>
  );
}
