import { useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { VList, type VListHandle } from "virtua";
import type { FileDiff } from "../api/generated";
import { DiffLines } from "../text/DiffLines";
import { numberedLines } from "../text/diffNumbers";
import type { DiffLine } from "../text/diffText";
import { EncodingNote } from "../text/EncodingNote";
import { useLineSelection } from "../text/useLineSelection";
import { Button } from "../ui/Button";
import styles from "./Changes.module.css";
import { useComments } from "./Comments";
import { type Change, countLines, pathOf } from "./changes";
import { FileHeading, LineCounts } from "./FileHeading";

/** The list is virtual in blocks of this many lines. */
const blockLines = 100;
/** A longer diff starts folded, and is not parsed until it is opened. */
const maxOpenLength = 100_000;

const parsed = new WeakMap<FileDiff, DiffLine[][]>();

function blocksOf(file: FileDiff): DiffLine[][] {
  let blocks = parsed.get(file);
  if (!blocks) {
    const lines = numberedLines(file);
    blocks = Array.from({ length: Math.ceil(lines.length / blockLines) }, (_, i) =>
      lines.slice(i * blockLines, (i + 1) * blockLines),
    );
    parsed.set(file, blocks);
  }
  return blocks;
}

interface Item {
  key: string;
  file: FileDiff;
  part: "heading" | "encoding" | "end" | DiffLine[];
}

interface Props {
  sessionId: string;
  files: Change[];
  remark: string;
  /** The file to scroll to. */
  target?: string;
  /** Returns what fetches more of a diff that was cut, if more can be had. */
  expander(path: string): (() => void) | undefined;
  /** That of the diffs that are not UTF-8. */
  encoding: string;
  onEncoding(encoding: string): void;
}

export function DiffList({ sessionId, files, remark, target, expander, encoding, onEncoding }: Props) {
  const [chosen, setChosen] = useState<ReadonlyMap<string, boolean>>(new Map());
  const isOpen = (file: FileDiff) => chosen.get(pathOf(file)) ?? (file.diff.length <= maxOpenLength || pathOf(file) === target);
  const comments = useComments(sessionId);
  const total = useMemo(
    () => files.map(countLines).reduce((a, b) => ({ added: a.added + b.added, removed: a.removed + b.removed })),
    [files],
  );

  const items = files.flatMap((file) => {
    const parts: Item["part"][] = isOpen(file) ? ["heading", ...blocksOf(file)] : ["heading"];
    if (isOpen(file) && (file.lossy || file.recoded)) parts.splice(1, 0, "encoding");
    if (isOpen(file) && (file.truncated || !file.diff)) parts.push("end");
    // A file that became a link is listed twice, once deleted and once added.
    return parts.map((part, i): Item => ({ key: `${i} ${file.kind} ${pathOf(file)}`, file, part }));
  });

  const holder = useRef<HTMLDivElement>(null);
  const selected = useLineSelection(holder, { rowCount: items.length, linesOf: (index) => linesOf(items[index]) });

  const list = useRef<VListHandle>(null);
  const scrollTo = useEffectEvent((path?: string) => {
    const index = items.findIndex(({ file }) => pathOf(file) === path);
    if (index >= 0) list.current?.scrollToIndex(index);
  });
  useEffect(() => scrollTo(target), [target]);

  const anyOpen = files.some(isOpen);
  const show = ({ file, part }: Item) => {
    const path = pathOf(file);
    if (part === "heading") {
      return <FileHeading file={file} open={isOpen(file)} onToggle={() => setChosen(new Map(chosen).set(path, !isOpen(file)))} />;
    }
    if (part === "encoding") return <EncodingNote subject="diff" lossy={file.lossy} encoding={encoding} onChoose={onEncoding} />;
    if (part === "end") return <End file={file} onExpand={expander(path)} />;
    return (
      <div className={styles.block}>
        <DiffLines
          path={path}
          lines={part}
          onPick={(line) => comments.begin(path, line)}
          below={(line) => comments.below(path, line)}
        />
      </div>
    );
  };

  return (
    <>
      <div className={styles.summary}>
        <p>
          {files.length === 1 ? "1 file" : `${files.length.toLocaleString()} files`} <LineCounts counts={total} /> {remark}
        </p>
        <Button kind="quiet" onClick={() => setChosen(new Map(files.map((file) => [pathOf(file), !anyOpen])))}>
          {anyOpen ? "Fold all" : "Unfold all"}
        </Button>
      </div>
      <div ref={holder} className={styles.list}>
        <VList ref={list} role="region" aria-label="Diffs" data={items} keepMounted={selected}>
          {(item, index) => (
            <div key={item.key} data-row={index}>
              {show(item)}
            </div>
          )}
        </VList>
      </div>
    </>
  );
}

/** Returns what copying an item gives. */
function linesOf(item?: Item): string[] {
  if (item?.part === "heading") return [`${pathOf(item.file)}\n`];
  return Array.isArray(item?.part) ? item.part.map(({ text }) => `${text}\n`) : [];
}

function End({ file, onExpand }: { file: FileDiff; onExpand?(): void }) {
  if (!file.truncated)
    return <p className={styles.end}>{file.binary ? "Git does not compare this file as text." : "No lines changed."}</p>;
  return (
    <p className={styles.end}>
      {file.diff ? "This is only the start of the diff." : "This diff is not shown."}
      {onExpand && <Button onClick={onExpand}>Show all of it</Button>}
    </p>
  );
}
