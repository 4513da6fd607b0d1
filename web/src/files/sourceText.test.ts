import { expect, test } from "vitest";
import { extensionOf } from "../text/format";
import { languageOf } from "../text/highlight";
import { findMatches, sliceSpans, splitAtMatches, splitText } from "./sourceText";

test.each([
  ["a\n\nb\n", ["a", "", "b"]],
  ["a\r\n\r\nb", ["a", "", "b"]],
  ["a\r\rb\r", ["a", "", "b"]],
  ["10%\r100%\nb\n", ["10%\r100%", "b"]],
  ["\n", [""]],
])("the lines of %j", (text, lines) => {
  const split = splitText(text);
  expect(split.lines).toEqual(lines);
  expect(split.rows.map(({ start, end }) => text.slice(start, end))).toEqual(lines);
});

test("a long line takes several rows, which split no character", () => {
  expect(splitText(`${"😀".repeat(4001)}\r\nb`).rows).toEqual([
    { line: 0, start: 0, end: 8000, continues: false },
    { line: 0, start: 8000, end: 8002, continues: true },
    { line: 1, start: 8004, end: 8005, continues: false },
  ]);
});

test.each([
  ["İ Größe GRÖßE", "größe", false, [2, 8]],
  ["Größe größe", "größe", true, [6]],
  ["a.b axb (a.b)", "a.b", false, [0, 9]],
  ["x[0] \\d-/", "[0] \\d-/", false, [1]],
  ["text", "", false, []],
])("in %j, %j is found", (text, query, matchCase, starts) => {
  expect(findMatches(text, query, matchCase).map(({ start }) => start)).toEqual(starts);
});

test("a match is marked in each row that it touches", () => {
  const matches = findMatches("ab ab ab ab", "ab", true);
  expect(splitAtMatches({ start: 4, end: 7 }, matches)).toEqual([
    { start: 4, end: 5, match: 1 },
    { start: 5, end: 6 },
    { start: 6, end: 7, match: 2 },
  ]);
  expect(splitAtMatches({ start: 2, end: 3 }, matches)).toEqual([{ start: 2, end: 3 }]);
  expect(splitAtMatches({ start: 0, end: 3 }, [])).toEqual([{ start: 0, end: 3 }]);
});

test("what lies between matches keeps its colours", () => {
  const spans = sliceSpans(
    [
      [4, "keyword"],
      [1, "plain"],
      [4, "name"],
    ],
    4,
    7,
  );
  expect(spans).toEqual([
    [1, "plain"],
    [2, "name"],
  ]);
});

test.each([
  ["docs/Index.HTML", "html", "html"],
  ["html", "", ""],
  ["a.b/png", "", ""],
  ["bin/.html", "", ""],
  ["bin/go", "", ""],
  [".eslintrc.json", "json", "json"],
  ["src/Makefile", "", "makefile"],
  [".editorconfig", "", "editorconfig"],
])("the kind of %s", (path, extension, language) => {
  expect([extensionOf(path), languageOf(path)]).toEqual([extension, language]);
});
