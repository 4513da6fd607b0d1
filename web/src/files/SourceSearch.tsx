import { CaseSensitive, ChevronDown, ChevronUp } from "lucide-react";
import type { Ref } from "react";
import { Button } from "../ui/Button";
import { Input } from "../ui/Field";
import styles from "./Source.module.css";

export interface Search {
  query: string;
  matchCase: boolean;
  /** The index of the match that is shown. */
  at: number;
}

interface Props {
  field: Ref<HTMLInputElement>;
  search: Search;
  count: number;
  onChange(search: Search): void;
  onClose(): void;
}

export function SourceSearch({ field, search, count, onChange, onClose }: Props) {
  const { query, matchCase, at } = search;
  const step = (by: number) => count > 0 && onChange({ ...search, at: (at + by + count) % count });
  return (
    <search className={styles.search}>
      <Input
        ref={field}
        type="search"
        aria-label="Search this file"
        placeholder="Search this file"
        enterKeyHint="search"
        autoFocus
        autoCorrect="off"
        spellCheck={false}
        value={query}
        onFocus={(event) => event.target.select()}
        onChange={(event) => onChange({ ...search, query: event.target.value, at: 0 })}
        onKeyDown={(event) => {
          if (event.nativeEvent.isComposing) return;
          if (event.key === "Enter") step(event.shiftKey ? -1 : 1);
          if (event.key === "Escape") onClose();
        }}
      />
      <p role="status">{count > 0 ? `${(at + 1).toLocaleString()} of ${count.toLocaleString()}` : query && "No matches"}</p>
      <Button
        icon={CaseSensitive}
        label="Match case"
        aria-pressed={matchCase}
        onClick={() => onChange({ ...search, matchCase: !matchCase, at: 0 })}
      />
      <Button icon={ChevronUp} label="Previous match" disabled={count === 0} onClick={() => step(-1)} />
      <Button icon={ChevronDown} label="Next match" disabled={count === 0} onClick={() => step(1)} />
    </search>
  );
}
