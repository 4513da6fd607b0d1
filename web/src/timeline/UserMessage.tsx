import { Paperclip, Pencil } from "lucide-react";
import type { Attachment, UserMessage as Message } from "../api/generated";
import { beginReplace } from "../composer/drafts";
import { byteSize, fullTime } from "../text/format";
import { FileImage } from "../text/MarkdownLinks";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/Copy";
import styles from "./Row.module.css";
import type { RowProps } from "./row";

export function UserMessage({
  row,
  sessionId,
  directory,
  message,
  canReplace,
}: RowProps & { message: Message; canReplace: boolean }) {
  const { text, messageId, attachments, steered } = message;
  const replace = () => {
    const sent = attachments.map(({ id, name, byteCount }) => ({ id, name, byteCount, sent: true }));
    beginReplace(sessionId, messageId, { text, comments: [], attachments: sent });
  };
  return (
    <div className={styles.user}>
      <div className={styles.actions}>
        {canReplace && messageId && !steered && <Button icon={Pencil} label="Replace message" onClick={replace} />}
        {text && <CopyButton label="Copy message" text={text} />}
      </div>
      <div className={styles.bubble} title={fullTime(row.createdAt)}>
        {steered && <p className={styles.aside}>Steered the run</p>}
        {text && <p>{text}</p>}
        {attachments.map((attachment) => (
          <Attached key={attachment.id} attachment={attachment} directory={directory} />
        ))}
      </div>
    </div>
  );
}

function Attached({ attachment: { name, path, mimeType, byteCount }, directory }: { attachment: Attachment; directory: string }) {
  return (
    <>
      {mimeType.startsWith("image/") && (
        <div className={styles.thumbnail}>
          <FileImage directory={directory} path={path} alt={name} external />
        </div>
      )}
      <p className={styles.aside}>
        <Paperclip aria-hidden />
        {name} · {byteSize(byteCount)}
      </p>
    </>
  );
}
