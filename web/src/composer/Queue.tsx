import { useState } from "react";
import { transport, useAction } from "../api/client";
import type { Message, Session } from "../api/generated";
import { sessionHref } from "../app/place";
import { Button, LinkButton } from "../ui/Button";
import { Failure, Note } from "../ui/State";
import { Continue } from "./Continue";
import { Hold } from "./Hold";
import styles from "./Queue.module.css";
import { QueuedEditor } from "./QueuedEditor";
import { QueuedRow, UnsentRow } from "./QueueRows";
import { offersToContinue } from "./resuming";
import { useUnsent } from "./unsent";

/** All that has not reached the agent: first what Homebase has, and then what only this device has. */
export function Queue({ session, messages, error }: { session: Session; messages: Message[]; error: Error | null }) {
  // An edit outlives its message, which may leave the queue at any moment.
  const [editing, setEditing] = useState<Message>();
  const editedHasLeft = editing && !messages.some(({ id }) => id === editing.id);
  const rows = editedHasLeft ? [editing, ...messages] : messages;

  const { messages: everyUnsent, unsaved } = useUnsent();
  // A message to a deleted session has nowhere else to show.
  const unsent = everyUnsent.filter(({ sessionId, refusal }) => sessionId === session.id || refusal?.sessionGone);
  const refusedElsewhere = everyUnsent.find((message) => message.refusal && !unsent.includes(message));

  return (
    <section aria-label="Queue" className={styles.queue} data-yields={session.pendingRequests.length > 0 || undefined}>
      {!session.activeRun && session.backgroundRunIds.length > 0 && <BackgroundWork session={session} />}
      {/* A set-up has a view of its own, which explains its hold. */}
      {session.queueHeld && !session.setupId && <Hold session={session} messages={messages} />}
      {!session.queueHeld && offersToContinue(session) && unsent.length === 0 && <Continue session={session} />}
      <Failure error={error} />
      {refusedElsewhere && (
        <Note tone="danger" actions={<LinkButton href={sessionHref(refusedElsewhere.sessionId)}>Show</LinkButton>}>
          A message to another session was not sent.
        </Note>
      )}
      <ol className={styles.rows}>
        {rows.map((message) =>
          message.id === editing?.id ? (
            <QueuedEditor
              key={message.id}
              sessionId={session.id}
              message={editing}
              hasLeft={editedHasLeft}
              onDone={() => setEditing(undefined)}
            />
          ) : (
            <QueuedRow
              key={message.id}
              session={session}
              message={message}
              onEdit={editing ? undefined : () => setEditing(message)}
            />
          ),
        )}
        {unsent.map((message, i) => (
          <UnsentRow
            key={message.operationId}
            sessionId={session.id}
            message={message}
            blocked={unsent.slice(0, i).some(({ sessionId, refusal }) => refusal && sessionId === message.sessionId)}
            unsaved={unsaved.includes(message.operationId)}
          />
        ))}
      </ol>
    </section>
  );
}

function BackgroundWork({ session: { id, backgroundRunIds } }: { session: Session }) {
  const stop = useAction(() => transport.call("run.stopBackground", { appSessionId: id, runId: backgroundRunIds[0] }));
  return (
    <>
      <Note
        tone="info"
        actions={
          <Button disabled={stop.isPending} onClick={() => stop.mutate()}>
            Stop it
          </Button>
        }
      >
        Work goes on in the background.
      </Note>
      <Failure error={stop.error} />
    </>
  );
}
