import { transport } from "../api/client";
import type { FileDiff, GetGitDiffResponse, Session } from "../api/generated";

export type Scope = "turn" | "working" | "branch";

/** Git's diffs of the files in `whole` are read one by one, which lets them be longer. */
export async function readChanges(
  session: Session,
  scope: Scope,
  whole: string[],
  signal: AbortSignal,
): Promise<GetGitDiffResponse> {
  if (scope === "turn") {
    const { files } = await transport.call("turn.edits", { appSessionId: session.id }, signal);
    return { files, truncated: false, base: "" };
  }
  const { projectDirectory } = session;
  const gitScope = scope === "branch" ? "DIFF_SCOPE_BRANCH" : "DIFF_SCOPE_WORKING_TREE";
  const read = (path: string) => transport.call("files.gitDiff", { projectDirectory, scope: gitScope, path }, signal);
  const all = await read("");
  const complete = async (file: FileDiff) =>
    file.truncated && whole.includes(pathOf(file)) ? ((await read(pathOf(file))).files[0] ?? file) : file;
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
