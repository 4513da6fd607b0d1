import { CaseSensitive, Regex } from "lucide-react";
import type { KeyboardEvent } from "react";
import { Button } from "../ui/Button";
import { Input } from "../ui/Field";
import styles from "./Output.module.css";
import type { Terms } from "./terms";

interface Props {
  label: string;
  /** With the query as it is typed. */
  terms: Terms;
  autoFocus: boolean;
  onType(query: string): void;
  onSearch(terms: Terms): void;
  onKeyDown(event: KeyboardEvent): void;
}

export function SearchField({ label, terms, autoFocus, onType, onSearch, onKeyDown }: Props) {
  const { query, regex, ignoreCase } = terms;
  return (
    <div className={styles.query}>
      <Input
        type="search"
        aria-label={label}
        placeholder={label}
        enterKeyHint="search"
        autoFocus={autoFocus}
        spellCheck={false}
        value={query}
        onChange={(event) => onType(event.target.value)}
        onKeyDown={(event) => event.nativeEvent.isComposing || onKeyDown(event)}
      />
      <Button
        icon={CaseSensitive}
        label="Match case"
        aria-pressed={!ignoreCase}
        onClick={() => onSearch({ ...terms, ignoreCase: !ignoreCase })}
      />
      <Button
        icon={Regex}
        label="Regular expression"
        aria-pressed={regex}
        onClick={() => onSearch({ ...terms, regex: !regex })}
      />
    </div>
  );
}
