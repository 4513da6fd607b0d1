import { transport, useAction } from "../api/client";
import type { Session } from "../api/generated";
import { fullTime } from "../text/format";
import { Button } from "../ui/Button";
import { Failure, Note } from "../ui/State";
import styles from "./Hold.module.css";
import { upcomingReset } from "./resuming";

export function useContinue(appSessionId: string) {
  return useAction((atReset: boolean) => transport.call("outbox.continue", { appSessionId, atReset, ignoreLimit: !atReset }));
}

/** Offers to finish the work of a run that failed or was cut off, while nothing is queued. */
export function Continue({ session }: { session: Session }) {
  const continueWork = useContinue(session.id);
  const reset = upcomingReset(session.lastRunEnd);
  const actions = (
    <div className={styles.actions}>
      {reset && (
        <Button kind="primary" disabled={continueWork.isPending} onClick={() => continueWork.mutate(true)}>
          Continue at the reset
        </Button>
      )}
      <Button disabled={continueWork.isPending} onClick={() => continueWork.mutate(false)}>
        {reset ? "Try now" : "Continue"}
      </Button>
    </div>
  );
  return (
    <>
      <Note tone="info" actions={actions}>
        {reset ? `The limit resets ${fullTime(reset)}.` : "The agent did not finish."}
      </Note>
      <Failure error={continueWork.error} />
    </>
  );
}
