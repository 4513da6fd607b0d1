import { transport } from "../api/client";
import type { FileDiff, Session } from "../api/generated";

export type Scope = "turn" | "working" | "branch";

/** How the reader wants Git's diffs. */
export interface Reading {
  /** These files are read one by one, which lets their diffs be longer. */
  whole: string[];
  /** For the diffs that are not UTF-8. */
  encoding: string;
}

export interface Change extends FileDiff {
  /** The diff is not UTF-8, and was read in the reader's encoding. */
  recoded?: boolean;
}

export async function readChanges(
  session: Session,
  scope: Scope,
  { whole, encoding }: Reading,
  signal: AbortSignal,
): Promise<{ files: Change[]; truncated: boolean; base: string }> {
  if (scope === "turn") {
    const { files } = await transport.call("turn.edits", { appSessionId: session.id }, signal);
    return { files, truncated: false, base: "" };
  }
  const { projectDirectory } = session;
  const gitScope = scope === "branch" ? "DIFF_SCOPE_BRANCH" : "DIFF_SCOPE_WORKING_TREE";
  const read = (path: string, decodeAs = "") =>
    transport.call("files.gitDiff", { projectDirectory, scope: gitScope, path, decodeAs }, signal);
  const all = await read("");
  // Not by path, or Git would take a renamed file for a new one.
  const allRecoded = encoding && all.files.some(({ lossy }) => lossy) ? (await read("", encoding)).files : [];
  const complete = async (listed: FileDiff): Promise<Change> => {
    const path = pathOf(listed);
    const isWhole = listed.truncated && whole.includes(path);
    const file = isWhole ? ((await read(path)).files[0] ?? listed) : listed;
    if (!file.lossy || !encoding) return file;
    const candidates = isWhole ? (await read(path, encoding)).files : allRecoded;
    return { ...(candidates.find((other) => pathOf(other) === path && other.kind === file.kind) ?? file), recoded: true };
  };
  return { ...all, files: await Promise.all(all.files.map(complete)) };
}

export function pathOf(file: FileDiff): string {
  return file.movedTo || file.path;
}

export interface Counts {
  added: number;
  removed: number;
}

export function countLines({ diff }: FileDiff): Counts {
  return { added: diff.match(/\n\+/g)?.length ?? 0, removed: diff.match(/\n-/g)?.length ?? 0 };
}
