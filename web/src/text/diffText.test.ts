import { expect, test } from "vitest";
import { countLines } from "../changes/changes";
import { fileDiff } from "../testing/samples";
import { numberedLines } from "./diffNumbers";
import { escapeInvisible, hasRealNumbers, plainLines } from "./diffText";

test("every line of a diff gets its kind", () => {
  expect(plainLines("@@ -1,3 +1,3 @@\n kept\n\n--- removed\n+++ added\n\\ No newline at end of file\n")).toEqual([
    { kind: "remark", text: "@@ -1,3 +1,3 @@" },
    { kind: "kept", text: "kept" },
    { kind: "kept", text: "" },
    { kind: "removed", text: "-- removed" },
    { kind: "added", text: "++ added" },
    { kind: "remark", text: "\\ No newline at end of file" },
  ]);
  expect(plainLines("")).toEqual([]);
});

test.each([
  { name: "a change", diff: "@@ -4,2 +4,3 @@\n a\n-b\n+c\n+d\n", numbers: "/ 4/4 5/ /5 /6" },
  { name: "a new file", diff: "@@ -0,0 +1,2 @@\n+a\n+b\n", numbers: "/ /1 /2" },
  { name: "two hunks", diff: "@@ -1 +1 @@\n-a\n+b\n@@ -9 +9 @@ func f()\n-c\n+d\n", numbers: "/ 1/ /1 / 9/ /9" },
  { name: "a missing newline", diff: "@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n", numbers: "/ 1/ / /1" },
  { name: "lines like headers", diff: "@@ -3 +3 @@\n--- a\n+++ b\n", numbers: "/ 3/ /3" },
  { name: "a cut hunk", diff: "@@ -7,50 +7,60 @@\n a\n+b\n", truncated: true, numbers: "/ 7/7 /8" },
  { name: "a hunk cut before its additions", diff: "@@ -7,50 +7,60 @@\n-a\n-b", truncated: true, numbers: "/ 7/ 8/" },
  { name: "a hunk that does not add up", diff: "@@ -7,50 +7,60 @@\n a\n+b\n", numbers: "/ / /" },
])("the old and new line numbers of $name", ({ diff, truncated, numbers }) => {
  const lines = numberedLines(fileDiff({ diff, truncated }));
  expect(lines.map((line) => `${line.old ?? ""}/${line.new ?? ""}`).join(" ")).toBe(numbers);
});

test.each([
  ["a\tb\r", "a\tb\r"],
  ["a\rb", "a<U+000D>b"],
  ["\x1b[2K", "<U+001B>[2K"],
  ["admin\u202e", "admin<U+202E>"],
  ["\ufeff👩\u200d💻", "\ufeff👩\u200d💻"],
])("%j shows as %j", (text, shown) => expect(escapeInvisible(text)).toBe(shown));

test.each([
  ["@@ -1,1 +1,1 @@\n-a\n+b\n", false],
  ["@@ -1,2 +1,2 @@\n-a\n+b\n c\n", true],
  ["@@ -12,1 +12,1 @@\n-a\n+b\n", true],
])("an update of %j has real numbers: %s", (diff, real) => expect(hasRealNumbers(fileDiff({ diff }))).toBe(real));

test("the counts take a line's first character alone", () => {
  expect(countLines(fileDiff({ diff: "@@ -1,2 +1,3 @@\n +kept\n-+a\n+-b\n+c\n" }))).toEqual({ added: 2, removed: 1 });
});
