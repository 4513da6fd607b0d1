import { useEffect, useState } from "react";
import { transport, useAction } from "../api/client";
import type { Session } from "../api/generated";
import { Ansi } from "../output/Ansi";
import { Button } from "../ui/Button";
import { Failure, Note, Sentence } from "../ui/State";
import styles from "./SetupView.module.css";
import { followSetupOutput } from "./setupOutput";

/** Takes the timeline's place while a session waits for its worktree's set-up, and after that has failed. */
export default function SetupView({ session }: { session: Session }) {
  return (
    <div className={styles.setup}>
      {session.holdKind === "HOLD_KIND_SETUP" ? <Running session={session} /> : <Failed session={session} />}
      <Output setupId={session.setupId} />
    </div>
  );
}

function Running({ session: { setupId } }: { session: Session }) {
  const stop = useAction(() => transport.call("worktree.stopSetup", { setupId }));
  const button = (
    <Button disabled={stop.isPending} onClick={() => stop.mutate()}>
      Stop set-up
    </Button>
  );
  return (
    <>
      <Note tone="info" actions={button}>
        <strong>Setting up the worktree.</strong> The agent gets your messages afterwards, even if you close this page.
      </Note>
      <Failure error={stop.error} />
    </>
  );
}

function Failed({ session: { id, holdReason } }: { session: Session }) {
  const resume = useAction(() => transport.call("outbox.resume", { appSessionId: id }));
  const button = (
    <Button disabled={resume.isPending} onClick={() => resume.mutate()}>
      Start session
    </Button>
  );
  return (
    <>
      <Note tone="warning" actions={button}>
        <Sentence>{holdReason}</Sentence> Start the session to use the worktree as it is.
      </Note>
      <Failure error={resume.error} />
    </>
  );
}

function Output({ setupId }: { setupId: string }) {
  const [text, setText] = useState("");
  const [error, setError] = useState<Error>();
  useEffect(() => {
    const watching = new AbortController();
    followSetupOutput(setupId, setText, watching.signal).catch(setError);
    return () => watching.abort();
  }, [setupId]);
  return (
    <>
      {text && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: It scrolls.
        <div role="log" aria-label="Set-up" tabIndex={0} className={styles.output}>
          <pre>
            <Ansi text={text} />
          </pre>
        </div>
      )}
      <Failure error={error} />
    </>
  );
}
