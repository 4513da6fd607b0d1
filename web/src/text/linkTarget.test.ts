import { expect, test } from "vitest";
import { namesFile, targetOf } from "./linkTarget";

const directory = "/work/app";

test.each([
  { address: "a.ts", path: "docs/a.ts" },
  { address: "../src/./a.ts", path: "src/a.ts" },
  { address: "..", path: "" },
  { address: "/work/app/a.ts", path: "a.ts" },
  { address: "two%20words.md", path: "docs/two words.md" },
  { address: "100%.md", path: "docs/100%.md" },
  { address: "a.md#gr%C3%B6%C3%9Fe", path: "docs/a.md", anchor: "größe" },
  { address: "a.md?plain=1#L3", path: "docs/a.md", line: "3" },
  { address: "a.md?plain=1", path: "docs/a.md" },
  { address: "a.ts:12", path: "docs/a.ts", line: "12" },
  { address: "a.ts:12:5", path: "docs/a.ts", line: "12" },
  { address: "a.ts:12-20", path: "docs/a.ts", line: "12" },
  { address: "a.ts#L12-L20", path: "docs/a.ts", line: "12" },
  { address: "a.ts#L12C3", path: "docs/a.ts", line: "12" },
])("$address, written in docs/, names $path", ({ address, path, line, anchor }) => {
  expect(targetOf(address, { directory, folder: "docs" })).toEqual({ directory, path, line, anchor });
});

test.each([
  "",
  "#heading",
  "javascript:alert(1)",
  "JavaScript%3Aalert(1)",
  "data:text/html,<script>",
  "file:///etc/passwd",
  "mailto:me@example.com",
  "//example.com/a",
  "https://",
  "/etc/passwd",
  "../secret",
  "%2e%2e/secret",
  "/work/application/a.ts",
  "/work/app/../other/a.ts",
])("%j leads nowhere", (address) => expect(targetOf(address, { directory })).toBeUndefined());

test("without a worktree, only a web page is a target", () => {
  expect(targetOf("HTTPS://example.com/a?b#c", {})).toEqual({ url: new URL("https://example.com/a?b#c") });
  expect(targetOf("a.ts", {})).toBeUndefined();
});

test.each([
  ["src/a.ts:4", true],
  ["/work/app/a.ts", true],
  ["src/a.ts", false],
  ["localhost:8080", false],
  ["/work/app/run --fast", false],
])("the code %j names a file: %s", (code, names) => expect(namesFile(code, { directory })).toBe(names));
