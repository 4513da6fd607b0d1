import { type ClipboardEvent, type KeyboardEvent, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { Session } from "../api/generated";
import { isComposing } from "../ui/composing";
import { useFitHeight } from "../ui/fitHeight";
import { useMedia } from "../ui/media";
import styles from "./MessageField.module.css";
import { optionId, SuggestionList, suggestionsId } from "./SuggestionList";
import { complete, type Suggestion, triggerAt, useSuggestions } from "./suggestions";

interface Props {
  session: Session;
  text: string;
  placeholder: string;
  onChange(text: string): void;
  onSend(steer: boolean): void;
  onFiles?(files: FileList): void;
}

export function MessageField({ session, text, placeholder, onChange, onSend, onFiles }: Props) {
  const field = useRef<HTMLTextAreaElement>(null);
  useFitHeight(field, text);
  const handheld = useMedia("(pointer: coarse)");
  // Only typing opens the suggestions. They close when the caret or the text changes in any other way, but not on
  // blur: that would move a request's buttons in the middle of a press.
  const [typed, setTyped] = useState<{ text: string; caret: number }>();
  const [cursor, setCursor] = useState(0);
  const trigger = typed?.text === text ? triggerAt(text, typed.caret) : undefined;
  const suggested = useSuggestions(session, trigger);
  const items = suggested.items ?? [];
  const active = Math.min(cursor, items.length - 1);
  const close = () => setTyped(undefined);

  const choose = ({ insert }: Suggestion) => {
    if (!trigger) return;
    const completed = complete(text, trigger, insert);
    flushSync(() => onChange(completed.text));
    field.current?.setSelectionRange(completed.caret, completed.caret);
  };

  const keyAction = ({ key, shiftKey, altKey, ctrlKey, metaKey }: KeyboardEvent): (() => void) | undefined => {
    const chosen = items[active];
    if (shiftKey || altKey) return undefined;
    if (key === "Enter" && (ctrlKey || metaKey)) return () => onSend(true);
    if (trigger && key === "Escape") return close;
    if (chosen && key === "ArrowDown") return () => setCursor((active + 1) % items.length);
    if (chosen && key === "ArrowUp") return () => setCursor((active + items.length - 1) % items.length);
    if (chosen && (key === "Enter" || key === "Tab")) return suggested.stale ? () => {} : () => choose(chosen);
    if (key === "Enter" && !handheld) return () => onSend(false);
    return undefined;
  };

  const onKeyDown = (event: KeyboardEvent) => {
    if (isComposing(event)) return;
    const action = keyAction(event);
    if (action) event.preventDefault();
    action?.();
  };

  const onPaste = (event: ClipboardEvent) => {
    const { files, types } = event.clipboardData;
    // Office programs add a picture of the text that was copied.
    const richText = types.includes("text/html") && types.includes("text/plain");
    if (!onFiles || !files.length || richText) return;
    event.preventDefault();
    onFiles(files);
  };

  return (
    <>
      {trigger && <SuggestionList sign={trigger.sign} suggested={suggested} active={active} onChoose={choose} />}
      <textarea
        ref={field}
        id="composer"
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={items.length ? suggestionsId : undefined}
        aria-activedescendant={items.length ? optionId(active) : undefined}
        className={styles.field}
        placeholder={placeholder}
        value={text}
        onChange={({ target }) => {
          onChange(target.value);
          setTyped({ text: target.value, caret: target.selectionStart });
          setCursor(0);
        }}
        onKeyUp={({ currentTarget }) => {
          if (currentTarget.selectionStart !== typed?.caret) close();
        }}
        onClick={close}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
      />
    </>
  );
}
