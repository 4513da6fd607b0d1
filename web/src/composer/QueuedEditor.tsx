import { useRef, useState } from "react";
import { transport, useAction } from "../api/client";
import type { Message } from "../api/generated";
import { Button } from "../ui/Button";
import { TextArea } from "../ui/Field";
import { useFitHeight } from "../ui/fitHeight";
import { addToDraft } from "./drafts";
import styles from "./Queue.module.css";
import { isBlocked } from "./resuming";

interface Props {
  sessionId: string;
  message: Message;
  hasLeft?: boolean;
  onDone(): void;
}

/** Saving a blocked message sends it. As it is, that helps only if the hook has changed. */
function saveLabel(message: Message, text: string): string {
  if (!isBlocked(message)) return "Save";
  return text === message.text ? "Send unchanged" : "Send";
}

export function QueuedEditor({ sessionId, message, hasLeft, onDone }: Props) {
  const [text, setText] = useState(message.text);
  const field = useRef<HTMLTextAreaElement>(null);
  useFitHeight(field, text);
  const save = useAction(async () => {
    await transport.call("outbox.edit", { appSessionId: sessionId, messageId: message.id, text });
    onDone();
  });
  const moveToField = () => {
    addToDraft(sessionId, text);
    onDone();
  };
  return (
    <li className={styles.editor}>
      <TextArea ref={field} autoFocus aria-label="Queued text" value={text} onChange={({ target }) => setText(target.value)} />
      <p role="alert" className={styles.problem}>
        {hasLeft ? "The message left the queue without this change." : save.error?.message}
      </p>
      <Button kind="quiet" onClick={onDone}>
        Discard changes
      </Button>
      {hasLeft ? (
        <Button onClick={moveToField}>Put in the field</Button>
      ) : (
        <Button kind="primary" disabled={save.isPending} onClick={() => save.mutate()}>
          {saveLabel(message, text)}
        </Button>
      )}
    </li>
  );
}
