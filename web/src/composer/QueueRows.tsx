import { Pencil, RotateCw, Trash2, Undo2, X } from "lucide-react";
import type { ReactNode } from "react";
import { transport, useAction, useLink } from "../api/client";
import type { Message, Session } from "../api/generated";
import { Button } from "../ui/Button";
import { Sentence } from "../ui/State";
import { useUploads } from "./attachments";
import { messageText } from "./drafts";
import styles from "./Queue.module.css";
import { discard, putBack, retry, type Unsent } from "./unsent";
import { useUnchangedFor } from "./useUnchangedFor";

interface RowProps {
  text: string;
  attachments: { name: string }[];
  notes: (string | false | undefined)[];
  problem?: string;
  children: ReactNode;
}

/** More than a row has room for. */
const shownCharacters = 500;

function Row({ text, attachments, notes, problem, children }: RowProps) {
  const start = text.slice(0, shownCharacters);
  const files = attachments.map(({ name }) => name).join(", ");
  return (
    <li className={styles.row}>
      <div className={styles.words}>
        <p className={styles.text} title={start}>
          {start || files}
        </p>
        <p className={styles.notes}>{[...notes, start && files].filter(Boolean).join(" · ")}</p>
        {problem && (
          <p role="alert" className={styles.problem}>
            <Sentence>{problem}</Sentence>
          </p>
        )}
      </div>
      {children}
    </li>
  );
}

function stateName({ state, sendMode }: Message, { queueHeld, holdKind }: Session): string {
  switch (state) {
    case "MESSAGE_STATE_FAILED":
      return "Failed";
    case "MESSAGE_STATE_BLOCKED":
      return "Blocked · Edit it or cancel it";
    case "MESSAGE_STATE_UNCERTAIN":
      return "May have been sent";
    case "MESSAGE_STATE_DISPATCHING":
      return sendMode === "SEND_MODE_STEER" ? "Steering, after the step in progress" : "Sending";
    default:
      if (holdKind === "HOLD_KIND_SETUP") return "Waits for the set-up";
      return queueHeld ? "Held" : "Queued";
  }
}

export function QueuedRow({ session, message, onEdit }: { session: Session; message: Message; onEdit?: () => void }) {
  const cancel = useAction(() => transport.call("outbox.cancel", { appSessionId: session.id, messageId: message.id }));
  const notes = [
    stateName(message, session),
    message.speedMode === "SPEED_MODE_FAST" && "Fast",
    message.replaceMessageId && "Replaces an earlier one",
  ];
  // The hold's own note may have given the reason.
  const reason = session.queueHeld && message.reason.startsWith(session.holdReason) ? undefined : message.reason;
  return (
    <Row text={message.text} attachments={message.attachments} notes={notes} problem={cancel.error?.message ?? reason}>
      {message.state !== "MESSAGE_STATE_DISPATCHING" && (
        <>
          <Button icon={Pencil} label="Edit" disabled={!onEdit} onClick={onEdit} />
          <Button icon={X} label="Cancel" disabled={cancel.isPending} onClick={() => cancel.mutate()} />
        </>
      )}
    </Row>
  );
}

/** A receipt that comes within this time leaves the page as it is. */
const graceMs = 1500;

interface UnsentProps {
  sessionId: string;
  message: Unsent;
  /** It is behind one that was refused. */
  blocked: boolean;
  unsaved: boolean;
}

export function UnsentRow({ sessionId, message, blocked, unsaved }: UnsentProps) {
  const { attachments, refusal, offered, operationId } = message;
  const online = useLink() === "online";
  const uploaded = useUploads((uploads) => attachments.reduce((sum, { id }) => sum + (uploads[id]?.share ?? 0), 0));
  const overdue = useUnchangedFor(operationId, graceMs);
  if (online && !overdue && !refusal && !blocked && !unsaved) return null;

  const progress = () => {
    if (blocked) return "Waits for the one above";
    if (!online) return "No connection";
    return !offered && uploaded < attachments.length
      ? `Uploading, ${Math.floor((100 * uploaded) / attachments.length)}%`
      : "Sending";
  };
  const warning = unsaved && "This device’s storage is full. Keep this page open, or the message is lost.";
  return (
    <Row
      text={messageText(message)}
      attachments={attachments}
      notes={refusal ? ["Refused"] : ["Unsent", progress()]}
      problem={[refusal?.message, warning].filter(Boolean).join(" ")}
    >
      {refusal && !refusal.sessionGone && <Button icon={RotateCw} label="Try again" onClick={() => retry(message)} />}
      {(refusal || !offered) && (
        <>
          <Button icon={Undo2} label="Put back in the field" onClick={() => putBack(message, sessionId)} />
          <Button icon={Trash2} label="Discard" onClick={() => discard(message)} />
        </>
      )}
    </Row>
  );
}
