import type { CommandMatches } from "../api/generated";

/** Lists each command once, though its matches may run through several pages. */
export function joinPages(pages: { commands: CommandMatches[] }[]): CommandMatches[] {
  const byRow = new Map<string, CommandMatches>();
  for (const command of pages.flatMap((page) => page.commands)) {
    // An output that was replaced between two pages is searched from its start again.
    const from = command.matches[0]?.index ?? Infinity;
    const earlier = byRow.get(command.rowId)?.matches.filter(({ index }) => index < from) ?? [];
    byRow.set(command.rowId, { ...command, matches: [...earlier, ...command.matches] });
  }
  return [...byRow.values()];
}
