import { CircleAlert, MessageSquare, Paperclip, RotateCw, X } from "lucide-react";
import { useEffect } from "react";
import { baseName, byteSize } from "../text/format";
import { Button } from "../ui/Button";
import { type Attached, forget, upload, useUploads } from "./attachments";
import styles from "./DraftAttachments.module.css";
import { type Content, changeDraft, type LineComment } from "./drafts";

/** The line comments and files that will go with the next message. */
export function DraftAttachments({ sessionId, draft: { comments, attachments } }: { sessionId: string; draft: Content }) {
  if (!comments.length && !attachments.length) return null;
  return (
    <ul aria-label="Attached" className={styles.list}>
      {comments.map((comment, i) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: A comment has no id, and its item no state.
        <CommentItem key={i} sessionId={sessionId} comment={comment} />
      ))}
      {attachments.map((attached) => (
        <FileItem key={attached.id} sessionId={sessionId} attached={attached} />
      ))}
    </ul>
  );
}

function CommentItem({ sessionId, comment }: { sessionId: string; comment: LineComment }) {
  const place = `${baseName(comment.path)}:${comment.line}`;
  const remove = () => changeDraft(sessionId, ({ comments }) => ({ comments: comments.filter((other) => other !== comment) }));
  return (
    <li className={styles.item} title={`${comment.path}:${comment.line}\n${comment.text}`}>
      <MessageSquare aria-hidden />
      <span className={styles.name}>
        {place} <span className={styles.detail}>{comment.text}</span>
      </span>
      <Button icon={X} label={`Remove the comment on ${place}`} onClick={remove} />
    </li>
  );
}

function FileItem({ sessionId, attached }: { sessionId: string; attached: Attached }) {
  const { id, name, byteCount } = attached;
  const { share = 0, error } = useUploads((uploads) => uploads[id]) ?? {};
  useEffect(() => {
    if (!useUploads.getState()[attached.id]) void upload(sessionId, attached);
  }, [sessionId, attached]);
  const remove = () => {
    changeDraft(sessionId, ({ attachments }) => ({ attachments: attachments.filter((other) => other.id !== id) }));
    forget(attached);
  };
  return (
    <li className={error ? styles.failed : styles.item} title={name}>
      {error ? <CircleAlert aria-hidden /> : <Paperclip aria-hidden />}
      <span className={styles.name}>
        {name} {share === 1 && <span className={styles.detail}>{byteSize(byteCount)}</span>}
        {error && <p role="alert">{error}</p>}
      </span>
      {error && <Button icon={RotateCw} label={`Upload ${name} again`} onClick={() => void upload(sessionId, attached)} />}
      {!error && share < 1 && <progress aria-label={`Uploading ${name}`} value={share || undefined} />}
      <Button icon={X} label={`Remove ${name}`} onClick={remove} />
    </li>
  );
}
