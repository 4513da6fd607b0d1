import type { CommandOutput } from "../api/generated";
import { Button } from "../ui/Button";
import { Note } from "../ui/State";
import { missingOf } from "./summary";

interface Props {
  output?: CommandOutput | null;
  notice?: string;
  showsEnds: boolean;
  /** Unset if there is only one of the two. */
  onShowEnds?(ends: boolean): void;
}

/** Says what an output lacks, if anything, and switches between what was stored and the agent's own head and tail. */
export function IncompleteNote({ output, notice, showsEnds, onShowEnds }: Props) {
  const words = [missingOf(output), notice, showsEnds && "These are its start and end, as the agent kept them."];
  if (!words.some(Boolean)) return null;
  const other = onShowEnds && (
    <Button onClick={() => onShowEnds(!showsEnds)}>{showsEnds ? "Show all that was stored" : "Show the start and end"}</Button>
  );
  return (
    <Note tone="warning" actions={other}>
      {words.filter(Boolean).join(" ")}
    </Note>
  );
}
