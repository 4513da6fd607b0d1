import { transport } from "../api/client";
import type { Match } from "../api/generated";
import type { Source } from "./source";
import type { Terms } from "./terms";

/** How far the matches of an output have been counted. The service counts them, so that millions cost no more than a few. */
export interface Count {
  count: number;
  /** The output's size when its end was last reached. */
  searchedSize?: number;
  token: string;
  /** The pages so far, each with the index of its first match. */
  pages: { token: string; firstIndex: number }[];
}

const noCount: Count = { count: 0, token: "", pages: [] };

/** Counts one page more. */
export async function countMore(source: Source, terms: Terms, before = noCount, signal?: AbortSignal): Promise<Count> {
  const request = { ...source.params, ...terms, pageToken: before.token, firstIndex: Number.MAX_SAFE_INTEGER };
  const { matchCount: count, nextPageToken, resumeToken } = await transport.call("run.chatCommandOutputSearch", request, signal);
  if (!nextPageToken) return { count, searchedSize: source.size, token: resumeToken, pages: before.pages };
  return { ...before, count, token: nextPageToken, pages: [...before.pages, { token: nextPageToken, firstIndex: count }] };
}

/** Reads the matches from one index up to another, starting at the nearest page that has been counted. */
export async function readMatches(
  { params }: Source,
  terms: Terms,
  { pages }: Count,
  [firstIndex, endIndex]: [number, number],
  signal?: AbortSignal,
): Promise<Match[]> {
  const matches: Match[] = [];
  let pageToken = pages.findLast((page) => page.firstIndex <= firstIndex)?.token ?? "";
  do {
    const request = { ...params, ...terms, pageToken, firstIndex, pageSize: endIndex - firstIndex - matches.length };
    const page = await transport.call("run.chatCommandOutputSearch", request, signal);
    matches.push(...page.matches);
    pageToken = page.nextPageToken;
  } while (pageToken && firstIndex + matches.length < endIndex);
  return matches;
}
