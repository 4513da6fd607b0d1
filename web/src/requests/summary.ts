import type { FileChange, FileDiff, Request, ToolCall } from "../api/generated";
import { relativeTo } from "../text/format";

const maxLength = 200;

export function fileSummary({ kind, path, movedTo }: FileDiff, directory: string): string {
  const name = relativeTo(directory, path);
  if (movedTo) return `Move ${name} to ${relativeTo(directory, movedTo)}`;
  if (kind === "FILE_CHANGE_KIND_ADD") return `Create ${name}`;
  return kind === "FILE_CHANGE_KIND_DELETE" ? `Delete ${name}` : `Edit ${name}`;
}

export function editSummary({ files }: FileChange, directory: string): string {
  return files.map((file) => fileSummary(file, directory)).join(", ") || "Edit";
}

/** Gives a tool's name and its first text argument, which is as a rule what it acts on. */
export function toolSummary({ name, input }: ToolCall, directory: string): string {
  const argument = Object.values(parsed(input) ?? {}).find((value) => typeof value === "string") ?? "";
  return `${name} ${relativeTo(directory, argument).slice(0, maxLength)}`;
}

type Subject = Pick<Request, "command" | "fileChange" | "toolCall" | "questionnaire" | "plan">;

export function subjectSummary({ command, fileChange, toolCall, questionnaire, plan }: Subject, directory: string): string {
  if (command) return `Run ${command.commandLine.slice(0, maxLength)}`;
  if (fileChange) return editSummary(fileChange, directory);
  if (toolCall) return toolSummary(toolCall, directory);
  if (questionnaire?.elicitation)
    return `${questionnaire.elicitation.server} asks: ${questionnaire.elicitation.message.slice(0, maxLength)}`;
  if (questionnaire) return questionnaire.questions.map(({ text }) => text).join(" ");
  return plan ? "Plan" : "";
}

/** Returns nothing for JSON that has been cut. */
export function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
