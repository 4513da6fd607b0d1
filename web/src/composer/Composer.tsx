import { ArrowUp, Square } from "lucide-react";
import { transport, useAction } from "../api/client";
import type { Session } from "../api/generated";
import { agentName } from "../sessions/options";
import { Button } from "../ui/Button";
import { Failure, Note } from "../ui/State";
import { AnswerNote } from "./AnswerNote";
import { AttachButtons, attachFiles, useFileDrop } from "./Attach";
import styles from "./Composer.module.css";
import { DraftAttachments } from "./DraftAttachments";
import { changeDraft, closeDraft, hasContent, useDraft, useDraftUnsaved } from "./drafts";
import { MessageField } from "./MessageField";
import { Options } from "./Options";
import { Queue } from "./Queue";
import { sendMessage } from "./unsent";
import { useQueue } from "./useQueue";

export function Composer({ session }: { session: Session }) {
  const { id, activeRun, capabilities } = session;
  const draft = useDraft(id);
  const unsaved = useDraftUnsaved(id);
  const queue = useQueue(session);
  const stop = useAction((runId: string) => transport.call("run.interrupt", { appSessionId: id, runId }));
  const takesFiles = capabilities.includes("CAPABILITY_ATTACHMENTS");
  const dragging = useFileDrop(id, takesFiles);
  const steerable = activeRun !== null && !draft.replacing && capabilities.includes("CAPABILITY_STEER");
  const ready = hasContent(draft);

  const send = (steer: boolean) => {
    if (!ready) return;
    const { replacing, ...message } = draft;
    sendMessage(id, { ...message, steer: steer && steerable, replaceMessageId: replacing?.messageId });
    closeDraft(id);
    document.getElementById("composer")?.focus();
  };

  const placeholder = () => {
    if (dragging) return "Drop to attach";
    if (queue.starting) return `Sending: ${queue.starting.text.slice(0, 200).replace(/\s+/g, " ")}`;
    if (activeRun || session.queueHeld) return steerable ? "Queue a message, or steer" : "Queue a message";
    return `Ask ${agentName(session.agent)}. @ for files, / for commands`;
  };

  return (
    <>
      <AnswerNote session={session} />
      <Queue session={session} messages={queue.waiting} error={queue.error} />
      <Failure error={stop.variables === activeRun?.id ? stop.error : null} />
      {unsaved && <Note tone="warning">This device’s storage is full, so the draft will not survive a reload.</Note>}
      <div className={styles.composer} data-dragging={dragging || undefined}>
        {draft.replacing && (
          <div className={styles.replacing}>
            <p role="status">This replaces your message and all that followed it. Files are not restored.</p>
            <Button kind="quiet" onClick={() => closeDraft(id)}>
              Cancel
            </Button>
          </div>
        )}
        <DraftAttachments sessionId={id} draft={draft} />
        <MessageField
          session={session}
          text={draft.text}
          placeholder={placeholder()}
          onChange={(text) => changeDraft(id, () => ({ text }))}
          onSend={send}
          onFiles={takesFiles ? (files) => attachFiles(id, files) : undefined}
        />
        <div className={styles.tools}>
          {takesFiles && <AttachButtons sessionId={id} />}
          <Options session={session} fast={draft.fast ?? false} />
          <div className={styles.actions}>
            {activeRun && (
              <Button
                kind="normal"
                icon={Square}
                label="Stop"
                disabled={stop.isPending}
                onClick={() => stop.mutate(activeRun.id)}
              />
            )}
            {steerable && (
              <Button disabled={!ready} aria-keyshortcuts="Control+Enter Meta+Enter" onClick={() => send(true)}>
                Steer
              </Button>
            )}
            <Button kind="primary" icon={ArrowUp} label="Send" disabled={!ready} onClick={() => send(false)} />
          </div>
        </div>
      </div>
    </>
  );
}
