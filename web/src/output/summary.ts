import type { CommandOutput, Row, RowState } from "../api/generated";
import { byteSize } from "../text/format";

export function titleOf({ fileChange, toolCall }: Row): string {
  return fileChange ? "Whole diff" : (toolCall?.name ?? "Output");
}

const states: Record<RowState, string> = {
  ROW_STATE_UNSPECIFIED: "",
  ROW_STATE_OPEN: "Running",
  ROW_STATE_BACKGROUND: "Running in the background",
  ROW_STATE_COMPLETED: "Finished",
  ROW_STATE_FAILED: "Failed",
  ROW_STATE_DENIED: "Denied",
  ROW_STATE_INTERRUPTED: "Interrupted",
};

export function stateOf({ state, command }: Row): string {
  return command?.exitCode ? `Exit code ${command.exitCode}` : states[state];
}

/** Says what an output lacks, or returns "" if it is whole. */
export function missingOf(output?: CommandOutput | null): string {
  const { artifact, protocolOutput } = output ?? {};
  if (protocolOutput && !protocolOutput.capturedComplete) return "The agent did not save all of this output.";
  if (!artifact?.sourceIncomplete) return "";
  const { byteLength, sourceByteLength } = artifact;
  return sourceByteLength && sourceByteLength > byteLength
    ? `${byteSize(sourceByteLength - byteLength)} of ${byteSize(sourceByteLength)} could not be stored.`
    : "Some of this output may be missing.";
}
