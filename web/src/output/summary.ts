import type { Row, RowState } from "../api/generated";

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
