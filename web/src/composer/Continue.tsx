import { transport, useAction } from "../api/client";
import type { RunEnd, Session } from "../api/generated";
import { fullTime } from "../text/format";
import { Button } from "../ui/Button";
import { Failure, Note } from "../ui/State";
import styles from "./Hold.module.css";

/** When the usage limit that ended a run lifts, if it has not yet. */
export function upcomingReset(end: RunEnd | null): string | undefined {
  return end?.resetsAt && new Date(end.resetsAt) > new Date() ? end.resetsAt : undefined;
}

/** Reports whether to offer to finish the last run's work. After Stop, the user has just said otherwise. */
export function offersToContinue({ state, lastRunEnd, handedOver }: Session): boolean {
  return state === "SESSION_STATE_IDLE" && !handedOver && lastRunEnd?.continuable === true && lastRunEnd.reason !== "STOPPED";
}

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
