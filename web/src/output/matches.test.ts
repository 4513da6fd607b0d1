import { expect, test } from "vitest";
import type { CommandMatches, Match } from "../api/generated";
import { fakeMesh } from "../testing/mesh";
import { joinPages } from "./commandMatches";
import { countMore, readMatches } from "./matches";
import type { Source } from "./source";
import { termsFrom, termsInUrl } from "./terms";

const terms = { query: "a", regex: false, ignoreCase: true };
const range = (from: number, to: number) => Array.from({ length: Math.max(0, to - from) }, (_, i) => from + i);
const matchesAt = (indexes: number[]) => indexes.map((index) => ({ index }) as Match);

/** Serves an output whose every byte is a match, 1,000 bytes a page at most, and notes where each page starts. */
function serve(size: number, starts: number[] = []): Source {
  fakeMesh({
    "run.chatCommandOutputSearch": ({ pageToken, firstIndex = 0, pageSize = 100 }) => {
      const from = Number(pageToken);
      const first = Math.max(from, firstIndex);
      const end = Math.min(size, from + 1000, first + pageSize);
      starts.push(from);
      const tokens = end < size ? { nextPageToken: `${end}` } : { nextPageToken: "", resumeToken: `${end}` };
      return { matches: matchesAt(range(first, end)), matchCount: end, ...tokens };
    },
  });
  return { params: { appSessionId: "s", commandOutput: {}, part: "OUTPUT_PART_UNSPECIFIED" }, size, generation: 1 };
}

test("counting goes on where it stopped, and matches are read from the nearest page", async () => {
  const starts: number[] = [];
  let counted = await countMore(serve(1500, starts), terms);
  expect([counted.count, counted.searchedSize]).toEqual([1000, undefined]);
  counted = await countMore(serve(1500, starts), terms, counted);
  expect([counted.count, counted.searchedSize]).toEqual([1500, 1500]);
  const grown = serve(2100, starts);
  counted = await countMore(grown, terms, counted);
  expect([counted.count, counted.searchedSize]).toEqual([2100, 2100]);

  expect(await readMatches(grown, terms, counted, [1950, 2050])).toEqual(matchesAt(range(1950, 2050)));
  expect(starts).toEqual([0, 1000, 1500, 1000, 2000]);
});

test("a command is listed once, also if its output was replaced between pages", () => {
  const command = (rowId: string, ...indexes: number[]) => ({ rowId, matches: matchesAt(indexes) }) as CommandMatches;
  const pages = [[command("a", 0)], [], [command("a", 1), command("b", 0, 1)], [command("b", 0)], [command("b")]];
  expect(joinPages(pages.map((commands) => ({ commands })))).toEqual([command("a", 0, 1), command("b", 0)]);
});

test.each([terms, { query: "^a", regex: true, ignoreCase: false }])("a URL keeps the terms %j", (kept) => {
  expect(termsFrom(termsInUrl(kept))).toEqual(kept);
});
