import { ChevronDown, ChevronUp, TextSearch } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { usePlace } from "../app/place";
import { Button, LinkButton } from "../ui/Button";
import { Failure } from "../ui/State";
import type { Mark } from "./marks";
import styles from "./Output.module.css";
import { SearchField } from "./SearchField";
import type { Source } from "./source";
import { type Terms, termsFrom, termsInUrl } from "./terms";
import { useMatch } from "./useMatch";

const lastMatch = Number.MAX_SAFE_INTEGER;

/** Searches the whole output through the service, and steps through the lines that match. */
export function OutputSearch({ source, onMatch, onClose }: { source: Source; onMatch(mark?: Mark): void; onClose(): void }) {
  const { pane, to } = usePlace();
  const linked = pane?.pane === "output" ? pane : undefined;
  const [terms, setTerms] = useState(() => termsFrom(linked ?? {}));
  const [typed, setTyped] = useState(terms.query);
  // An object, so that stepping to the only match goes there again.
  const [cursor, setCursor] = useState({ at: Math.max(0, Math.trunc(Number(linked?.match)) || 0) });
  const { at, match, count, counting, error } = useMatch(source, terms, cursor.at);
  // The reader stays at this match when later ones come.
  if (match && cursor.at !== at) setCursor({ at });

  const show = useEffectEvent(() => onMatch(match));
  // biome-ignore lint/correctness/useExhaustiveDependencies: Every step shows its match.
  useEffect(() => show(), [match?.offset, match?.byteLength, cursor]);

  const search = (terms: Terms) => {
    setTerms(terms);
    setCursor({ at: 0 });
  };
  const step = (by: number) => {
    if (typed !== terms.query) return search({ ...terms, query: typed });
    if (at < 0 || at >= count) return;
    const next = at + by;
    setCursor({ at: next < 0 ? lastMatch : next < count || counting ? next : 0 });
  };

  const total = `${count.toLocaleString()}${counting ? "+" : ""}`;
  let status = "";
  if (match) status = `Line ${match.lineNumber.toLocaleString()} · ${(at + 1).toLocaleString()} of ${total}`;
  else if (terms.query && !error) status = counting || count ? "Searching…" : "No matches";
  const everywhere = to({ pane: { pane: "commands", ...termsInUrl({ ...terms, query: typed }) } });
  return (
    <search className={styles.finder}>
      <SearchField
        label="Search the output"
        terms={{ ...terms, query: typed }}
        autoFocus={!linked?.find}
        onType={setTyped}
        onSearch={search}
        onKeyDown={({ key, shiftKey }) => {
          if (key === "Enter") step(shiftKey ? -1 : 1);
          if (key === "Escape") onClose();
        }}
      />
      <div className={styles.steps}>
        <p role="status">{status}</p>
        <Button icon={ChevronUp} label="Previous match" disabled={!typed} onClick={() => step(-1)} />
        <Button icon={ChevronDown} label="Next match" disabled={!typed} onClick={() => step(1)} />
        <LinkButton icon={TextSearch} label="Search all commands" href={everywhere} />
      </div>
      <Failure error={error} />
    </search>
  );
}
