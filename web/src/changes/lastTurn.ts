import { fromBase64 } from "../api/bytes";
import { transport } from "../api/client";
import type { CommandOutput, FileChange, FileDiff, ReadOutputResponse, Row, Session } from "../api/generated";
import { relativeTo } from "../text/format";

const blockBytes = 256 << 10;
const maxPatchBytes = 8 << 20;

/** Returns the edits of a session's last turn, with those to one file joined in order. */
export async function lastTurn(session: Session, signal: AbortSignal): Promise<FileDiff[]> {
  const byPath = new Map<string, FileDiff>();
  for (const { state, fileChange } of await turnRows(session.id, "", signal)) {
    if (!fileChange || state !== "ROW_STATE_COMPLETED") continue;
    for (const edit of await uncut(session.id, fileChange, signal)) {
      const [path = "", movedTo = ""] = [edit.path, edit.movedTo].map((name) => relativeTo(session.projectDirectory, name));
      const earlier = byPath.get(path);
      byPath.set(path, { ...(earlier ? joined(earlier, edit) : edit), path, movedTo });
    }
  }
  return [...byPath.values()];
}

function joined(earlier: FileDiff, later: FileDiff): FileDiff {
  const isNew = earlier.kind === "FILE_CHANGE_KIND_ADD" && later.kind === "FILE_CHANGE_KIND_UPDATE";
  const diff = earlier.diff.replace(/(?<=[^\n])$/, "\n") + later.diff;
  return { ...later, kind: isNew ? earlier.kind : later.kind, diff, truncated: earlier.truncated || later.truncated };
}

/**
 * Returns the rows since the user's last message, with each subagent's in place of its own. That can be more than one
 * run, since an agent starts another by itself when work in the background ends.
 */
async function turnRows(appSessionId: string, threadId: string, signal: AbortSignal): Promise<Row[]> {
  let rows: Row[] = [];
  let pageToken = "";
  do {
    const page = await transport.call("timeline.list", { appSessionId, threadId, pageToken, pageSize: 200 }, signal);
    const sorted = page.rows.toSorted((a, b) => a.position - b.position);
    const start = threadId ? -1 : sorted.findLastIndex(({ userMessage }) => userMessage && !userMessage.steered);
    rows = [...sorted.slice(start + 1), ...rows];
    pageToken = start < 0 ? page.nextPageToken : "";
  } while (pageToken);
  const expand = (row: Row) => (row.subagent?.threadId ? turnRows(appSessionId, row.subagent.threadId, signal) : [row]);
  return (await Promise.all(rows.map(expand))).flat();
}

/** Takes diffs that were cut from the stored patch. If that is gone, they stay cut and say so. */
async function uncut(appSessionId: string, { files, commandOutput }: FileChange, signal: AbortSignal): Promise<FileDiff[]> {
  if (!commandOutput) return files;
  const patch = await readPatch(appSessionId, commandOutput, signal).catch(() => "");
  const diffs = patch.split(/(?<=^|\n)--- [^\n]*\n\+\+\+ [^\n]*\n(?=@@ |--- |$)/).slice(1);
  return diffs.length === files.length ? files.map((file, i) => ({ ...file, diff: diffs[i] ?? "", truncated: false })) : files;
}

/** Returns "" unless it can give the whole. */
async function readPatch(appSessionId: string, commandOutput: CommandOutput, signal: AbortSignal): Promise<string> {
  const blocks: BlobPart[] = [];
  for (let offset: number | null = 0; offset !== null; ) {
    const params = { appSessionId, commandOutput, offset, length: blockBytes };
    const block: ReadOutputResponse = await transport.call("run.chatCommandOutputRead", params, signal);
    if (!block.complete || block.availableBytes > maxPatchBytes) return "";
    blocks.push(fromBase64(block.dataBase64));
    offset = block.nextOffset;
  }
  return new Blob(blocks).text();
}
