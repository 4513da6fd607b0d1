import { useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { VList, type VListHandle } from "virtua";
import { Coloured, useColours } from "../text/highlight";
import { useLineSelection } from "../text/useLineSelection";
import { useCommandKey } from "../ui/useCommandKey";
import styles from "./Source.module.css";
import { type Search, SourceSearch } from "./SourceSearch";
import { findMatches, firstEndingAfter, type Row, sliceSpans, splitAtMatches, splitText } from "./sourceText";

interface Props {
  text: string;
  language: string;
  /** The line to open at, counted from 1. */
  line?: number;
  searching: boolean;
  onSearching(searching: boolean): void;
}

export function Source({ text, language, line, searching, onSearching }: Props) {
  const { lines, rows } = useMemo(() => splitText(text), [text]);
  const colours = useColours(lines, language);
  const holder = useRef<HTMLDivElement>(null);
  const field = useRef<HTMLInputElement>(null);
  const list = useRef<VListHandle>(null);
  const selected = useLineSelection(holder, {
    rowCount: rows.length,
    linesOf: (index) => [text.slice(rows[index]?.start, rows[index + 1]?.start)],
  });

  const target = line ? rows.findIndex((row) => row.line === Math.min(line, lines.length) - 1) : -1;
  useEffect(() => {
    if (target >= 0) list.current?.scrollToIndex(target, { align: "center" });
  }, [target]);

  const [search, setSearch] = useState<Search>({ query: "", matchCase: false, at: 0 });
  const query = searching ? search.query : "";
  const matches = useMemo(() => findMatches(text, query, search.matchCase), [text, query, search.matchCase]);
  const at = Math.min(search.at, matches.length - 1); // The file may have changed.
  const match = matches[at];
  const matchRow = match && firstEndingAfter(rows, match.start);
  useCommandKey(holder, "F", () => {
    onSearching(true);
    field.current?.select();
  });
  const showMatch = useEffectEvent(() => {
    const mark = holder.current?.querySelector("mark[aria-current=true]");
    const row = mark?.closest("[data-row]");
    // A wrapped row can be taller than the screen.
    if (mark && row) list.current?.scrollToIndex(matchRow ?? 0, { align: "center", offset: middleOf(mark) - middleOf(row) });
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: Every step shows its match, even the only one.
  useEffect(() => showMatch(), [search, searching]);

  const gutter = { width: `${String(lines.length).length + 3}ch` };
  const show = (row: Row, index: number) => (
    <div key={index} data-row={index} className={styles.line} aria-current={row.line + 1 === line}>
      <span style={gutter}>{!row.continues && row.line + 1}</span>
      <code>
        {splitAtMatches(row, matches).map(({ start, end, match }) => {
          const spans = sliceSpans(colours(row.line) ?? [], start - row.start, end - row.start);
          return match === undefined ? (
            <Coloured key={start} text={text.slice(start, end)} spans={spans} />
          ) : (
            <mark key={start} aria-current={match === at}>
              {text.slice(start, end)}
            </mark>
          );
        })}
      </code>
    </div>
  );
  const close = () => {
    onSearching(false);
    holder.current?.querySelector<HTMLElement>("[role=region]")?.focus();
  };
  return (
    <>
      {searching && (
        <SourceSearch field={field} search={{ ...search, at }} count={matches.length} onChange={setSearch} onClose={close} />
      )}
      <div ref={holder} className={styles.source}>
        <VList
          ref={list}
          role="region"
          aria-label="Source"
          tabIndex={0}
          data={rows}
          itemSize={20}
          keepMounted={matchRow === undefined ? selected : [...selected, matchRow]}
        >
          {show}
        </VList>
      </div>
    </>
  );
}

function middleOf(element: Element): number {
  const { top, height } = element.getBoundingClientRect();
  return top + height / 2;
}
