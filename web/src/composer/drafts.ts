import type { Attached } from "./attachments";
import { storedItems } from "./storedItems";

export interface LineComment {
  path: string;
  line: number;
  side: "old" | "new";
  quote: string;
  text: string;
}

/** What a message is made of. */
export interface Content {
  text: string;
  comments: LineComment[];
  attachments: Attached[];
}

export interface Draft extends Content {
  fast?: boolean;
  /** The sent message that this will replace, and the draft that it has pushed aside. */
  replacing?: { messageId: string; earlier: Content };
}

export const blank: Content = { text: "", comments: [], attachments: [] };

const drafts = storedItems<Draft>("draft");

export function useDraft(sessionId: string): Draft {
  return drafts.use((state) => state.byId[sessionId] ?? blank);
}

export function useDraftUnsaved(sessionId: string): boolean {
  return drafts.use((state) => state.unsaved.includes(sessionId));
}

export function hasContent({ text, comments, attachments }: Content): boolean {
  return Boolean(text.trim() || comments.length || attachments.length);
}

export function changeDraft(sessionId: string, change: (draft: Draft) => Partial<Draft>): void {
  const before = drafts.get(sessionId) ?? blank;
  const draft: Draft = { ...before, ...change(before) };
  if (draft.text || hasContent(draft) || draft.fast || draft.replacing) drafts.put(sessionId, draft);
  else drafts.remove(sessionId);
}

/** Empties the draft, or brings back the one that a replacement pushed aside. */
export function closeDraft(sessionId: string): void {
  changeDraft(sessionId, ({ replacing }) => ({ ...(replacing?.earlier ?? blank), replacing: undefined }));
}

/** Adds to the end of the draft, and focuses the composer. */
export function addToDraft(sessionId: string, text: string, { comments, attachments }: Omit<Content, "text"> = blank): void {
  changeDraft(sessionId, (draft) => ({
    text: [draft.text.trimEnd(), text].filter(Boolean).join("\n\n"),
    comments: [...draft.comments, ...comments],
    attachments: [...draft.attachments, ...attachments],
  }));
  focusComposer();
}

export function addComment(sessionId: string, comment: LineComment): void {
  changeDraft(sessionId, ({ comments }) => ({ comments: [...comments, comment] }));
}

export function beginReplace(sessionId: string, messageId: string, original: Content): void {
  changeDraft(sessionId, ({ replacing, fast: _, ...content }) => ({
    ...(replacing?.messageId === messageId ? content : original),
    replacing: { messageId, earlier: replacing?.earlier ?? content },
  }));
  focusComposer();
}

/** Waits a frame, in which the caller may close a pane that hides the composer. */
function focusComposer(): void {
  requestAnimationFrame(() => {
    const field = document.querySelector<HTMLTextAreaElement>("#composer");
    field?.setSelectionRange(field.value.length, field.value.length);
    field?.focus();
  });
}

/** Returns the text that the agent gets. */
export function messageText({ text, comments }: Content): string {
  const remarks = comments.map(({ path, line, side, quote, text }) =>
    [`${path}:${line}${side === "old" ? " (before the change)" : ""}`, quote.replace(/^/gm, "> "), "", text].join("\n"),
  );
  return [text.trimEnd(), ...remarks].filter(Boolean).join("\n\n");
}
