import styles from "./SuggestionList.module.css";
import type { Suggested, Suggestion, Trigger } from "./suggestions";

export const suggestionsId = "suggestions";
export const optionId = (index: number) => `suggestion-${index}`;

interface Props {
  sign: Trigger["sign"];
  suggested: Suggested;
  active: number;
  onChoose(suggestion: Suggestion): void;
}

function reveal(option: HTMLElement | null): void {
  option?.scrollIntoView({ block: "nearest" });
}

/** It takes room instead of floating, so that it never covers a request. The field keeps the focus and handles the keys. */
export function SuggestionList({ sign, suggested: { items, error }, active, onChoose }: Props) {
  const kind = sign === "@" ? "Files" : "Commands";
  if (!items?.length) {
    return (
      <p role="status" className={styles.none}>
        {error?.message ?? (items ? `No ${kind.toLowerCase()} match.` : "Looking…")}
      </p>
    );
  }
  return (
    <div
      id={suggestionsId}
      role="listbox"
      aria-label={kind}
      className={styles.list}
      onMouseDown={(event) => event.preventDefault()}
    >
      {items.map((item, i) => (
        <button
          key={item.insert}
          ref={i === active ? reveal : undefined}
          id={optionId(i)}
          type="button"
          role="option"
          aria-selected={i === active}
          tabIndex={i === active ? 0 : -1}
          className={styles.option}
          onClick={() => onChoose(item)}
        >
          <span className={styles.name}>{item.name}</span>
          <span className={styles.detail}>{item.detail}</span>
          {item.terminalOnly && <span className={styles.mark}>Terminal only</span>}
        </button>
      ))}
    </div>
  );
}
