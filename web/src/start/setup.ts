import { fromBase64 } from "../api/bytes";
import { follow } from "../api/client";
import type { Setup } from "../api/generated";

const maxShownCharacters = 20_000;

/** Returns how a new worktree's set-up ended, and meanwhile reports the end of its output. */
export async function followSetup(setupId: string, onOutput: (text: string) => void): Promise<Setup | undefined> {
  const decoder = new TextDecoder();
  let offset = 0;
  let text = "";
  let ended: Setup | undefined;
  await follow(
    "worktree.watchSetup",
    () => ({ setupId, offset }),
    (item) => {
      const bytes = fromBase64(item.dataBase64);
      offset = item.offset + bytes.length;
      text = (text + decoder.decode(bytes, { stream: true })).slice(-maxShownCharacters);
      ended = item.ended ?? undefined;
      onOutput(text);
    },
    new AbortController().signal,
  );
  return ended;
}
