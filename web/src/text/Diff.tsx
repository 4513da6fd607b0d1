import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { FileDiff } from "../api/generated";
import styles from "./Diff.module.css";
import { DiffLines } from "./DiffLines";
import { escapeInvisible, hasRealNumbers, plainLines } from "./diffText";

/** A longer diff is one plain text, which costs next to nothing. */
const maxStyledLines = 2000;

/** Shows every line that it is given, wrapped so that nothing lies out of sight. The caller says if the diff was cut. */
export function Diff({ file }: { file: FileDiff }) {
  const parser = useQuery({ queryKey: ["diff parser"], queryFn: () => import("./diffNumbers"), staleTime: Infinity }).data;
  const lines = useMemo(() => {
    if (file.diff.split("\n", maxStyledLines).length === maxStyledLines) return undefined;
    return parser && hasRealNumbers(file) ? parser.numberedLines(file) : plainLines(file.diff);
  }, [parser, file]);
  return (
    <div className={styles.diff}>
      {lines ? <DiffLines path={file.movedTo || file.path} lines={lines} /> : <pre>{escapeInvisible(file.diff)}</pre>}
      {!file.diff && !file.truncated && <p>{file.binary ? "This file is not text." : "No lines changed."}</p>}
    </div>
  );
}
