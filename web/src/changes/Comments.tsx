import { X } from "lucide-react";
import { type FormEvent, type KeyboardEvent, useRef, useState } from "react";
import { addComment, changeDraft, type LineComment, useDraft } from "../composer/drafts";
import type { DiffLine } from "../text/diffText";
import { Button } from "../ui/Button";
import { TextArea } from "../ui/Field";
import styles from "./Changes.module.css";

type Anchor = Omit<LineComment, "text">;

function anchorOf(path: string, line: DiffLine): Anchor {
  return { path, line: line.new ?? line.old ?? 0, side: line.new ? "new" : "old", quote: line.text };
}

function isSame(a: Anchor, b: Anchor): boolean {
  return a.path === b.path && a.line === b.line && a.side === b.side && a.quote === b.quote;
}

/** The comments of the draft, and the one being written, each under its line. */
export function useComments(sessionId: string) {
  const { comments } = useDraft(sessionId);
  const [writing, setWriting] = useState<Anchor>();
  // The form is unmounted when its line scrolls out of view, so its text is kept here.
  const text = useRef("");

  const close = () => {
    text.current = "";
    setWriting(undefined);
  };
  const add = (event: FormEvent) => {
    event.preventDefault();
    if (writing && text.current.trim()) addComment(sessionId, { ...writing, text: text.current.trim() });
    close();
  };
  const remove = (index: number) => changeDraft(sessionId, (draft) => ({ comments: draft.comments.toSpliced(index, 1) }));
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) add(event);
    if (event.key === "Escape") close();
  };

  const below = (path: string, line: DiffLine) => {
    const anchor = anchorOf(path, line);
    return (
      <>
        {comments.map(
          (comment, i) =>
            isSame(comment, anchor) && (
              // biome-ignore lint/suspicious/noArrayIndexKey: A comment has no other name.
              <div key={i} className={styles.comment}>
                <p>
                  <small>In your next message</small>
                  {comment.text}
                </p>
                <Button icon={X} label="Remove comment" onClick={() => remove(i)} />
              </div>
            ),
        )}
        {writing && isSame(writing, anchor) && (
          <form className={styles.form} onSubmit={add}>
            <TextArea
              aria-label="Comment"
              placeholder="What should change here?"
              autoFocus
              defaultValue={text.current}
              onChange={(event) => {
                text.current = event.target.value;
              }}
              onKeyDown={onKeyDown}
            />
            <Button kind="quiet" onClick={close}>
              Cancel
            </Button>
            <Button kind="primary" type="submit">
              Add to message
            </Button>
          </form>
        )}
      </>
    );
  };

  return { begin: (path: string, line: DiffLine) => setWriting(anchorOf(path, line)), below };
}
