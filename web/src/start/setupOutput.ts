import { fromBase64 } from "../api/bytes";
import { follow } from "../api/client";

const maxShownCharacters = 20_000;

/** Reports the end of a set-up's output as it grows, until the set-up ends or the signal aborts. */
export function followSetupOutput(setupId: string, onOutput: (text: string) => void, signal: AbortSignal): Promise<void> {
  const decoder = new TextDecoder();
  let offset = 0;
  let text = "";
  return follow(
    "worktree.watchSetup",
    () => ({ setupId, offset }),
    (item) => {
      const bytes = fromBase64(item.dataBase64);
      offset = item.offset + bytes.length;
      text = (text + decoder.decode(bytes, { stream: true })).slice(-maxShownCharacters);
      onOutput(text);
    },
    signal,
  );
}
