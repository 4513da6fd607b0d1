import { ChevronDown, ChevronRight, FileText } from "lucide-react";
import { useMemo } from "react";
import type { FileDiff } from "../api/generated";
import { usePlace } from "../app/place";
import { LinkButton } from "../ui/Button";
import styles from "./Changes.module.css";
import { type Counts, countLines, pathOf } from "./changes";

export function FileHeading({ file, open, onToggle }: { file: FileDiff; open: boolean; onToggle(): void }) {
  const place = usePlace();
  const counts = useMemo(() => countLines(file), [file]);
  const path = pathOf(file);
  const deleted = file.kind === "FILE_CHANGE_KIND_DELETE";
  return (
    <div className={styles.heading}>
      <button type="button" aria-expanded={open} onClick={onToggle}>
        {open ? <ChevronDown aria-hidden /> : <ChevronRight aria-hidden />}
        <span className={styles.path}>
          <bdi>{path}</bdi>{" "}
          <small>
            {file.kind === "FILE_CHANGE_KIND_ADD" && "new"}
            {deleted && "deleted"}
            {file.movedTo && `was ${file.path}`}
          </small>
        </span>
        <LineCounts counts={counts} />
      </button>
      {!deleted && <LinkButton icon={FileText} label={`Open ${path}`} href={place.to({ pane: { pane: "files", path } })} />}
    </div>
  );
}

export function LineCounts({ counts: { added, removed } }: { counts: Counts }) {
  return (
    <span className={styles.counts}>
      {added > 0 && <ins>+{added.toLocaleString()}</ins>} {removed > 0 && <del>−{removed.toLocaleString()}</del>}
    </span>
  );
}
