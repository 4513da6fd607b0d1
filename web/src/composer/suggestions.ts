import { useCall } from "../api/client";
import type { Session, SlashCommand } from "../api/generated";
import { baseName, relativeTo } from "../text/format";

/** The `@file` or `/command` that is being typed. */
export interface Trigger {
  sign: "@" | "/";
  query: string;
  start: number;
}

export interface Suggestion {
  /** What takes the trigger's place. */
  insert: string;
  name: string;
  detail: string;
  terminalOnly?: boolean;
}

export interface Suggested {
  /** Unset while they load. */
  items?: Suggestion[];
  /** They are for an earlier query. */
  stale: boolean;
  error: Error | null;
}

const fileLimit = 30;
// Asking starts the agent.
const commandsLifetimeMs = 60_000;

export function triggerAt(text: string, caret: number): Trigger | undefined {
  const word = /\S*$/.exec(text.slice(Math.max(caret - 200, 0), caret))?.[0] ?? "";
  const start = caret - word.length;
  const query = word.slice(1);
  if (word[0] === "@") return { sign: "@", query, start };
  if (word[0] === "/" && start === 0 && !query.includes("/")) return { sign: "/", query, start };
  return undefined;
}

/** Puts a suggestion in a trigger's place, with one space after it. */
export function complete(text: string, { start, query }: Trigger, insert: string): { text: string; caret: number } {
  const before = `${text.slice(0, start)}${insert} `;
  const after = text.slice(start + 1 + query.length).replace(/^ /, "");
  return { text: before + after, caret: before.length };
}

export function useSuggestions(
  { projectDirectory, subfolder, agent, profile }: Session,
  trigger: Trigger | undefined,
): Suggested {
  const query = trigger?.sign === "@" ? trigger.query : "";
  const files = useCall(
    "files.find",
    { projectDirectory, query, limit: fileLimit },
    { enabled: trigger?.sign === "@", keepPrevious: true },
  );
  const commands = useCall(
    "agent.listCommands",
    { projectDirectory, subfolder, agent, profile },
    { enabled: trigger?.sign === "/", staleTime: commandsLifetimeMs },
  );
  if (trigger?.sign === "/") {
    return {
      items: commands.data && matchingCommands(commands.data.commands, trigger.query),
      stale: false,
      error: commands.error,
    };
  }
  return {
    items: trigger && files.data?.paths.map((path) => mention(path, subfolder)),
    stale: files.isPlaceholderData,
    error: files.error,
  };
}

export function mention(path: string, workingFolder: string): Suggestion {
  const name = baseName(path);
  const typed = seenFrom(workingFolder, path);
  return { insert: `@${/[\s"]/.test(typed) ? JSON.stringify(typed) : typed}`, name, detail: path.slice(0, -name.length - 1) };
}

/** Spells a path of the worktree as an agent that works in one of its folders must. */
function seenFrom(folder: string, path: string): string {
  if (!folder) return path;
  if (path.startsWith(`${folder}/`)) return relativeTo(folder, path);
  return `../${seenFrom(folder.split("/").slice(0, -1).join("/"), path)}`;
}

/** Puts an exact match first, and those that only a terminal can run last. */
export function matchingCommands(commands: SlashCommand[], query: string): Suggestion[] {
  const typed = query.toLowerCase();
  const names = ({ name, aliases }: SlashCommand) => [name, ...aliases].map((word) => word.toLowerCase());
  const rank = (command: SlashCommand) => {
    if (names(command).includes(typed)) return 0;
    if (command.terminalOnly) return 3;
    return names(command).some((name) => name.startsWith(typed)) ? 1 : 2;
  };
  return commands
    .filter((command) => names(command).some((name) => name.includes(typed)))
    .sort((a, b) => rank(a) - rank(b))
    .map(({ name, argumentHint, description, terminalOnly }) => ({
      insert: `/${name}`,
      name: `/${name}`,
      detail: [description, argumentHint].filter(Boolean).join(" · "),
      terminalOnly,
    }));
}
