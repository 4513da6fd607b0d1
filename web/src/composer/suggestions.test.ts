import { expect, test } from "vitest";
import type { SlashCommand } from "../api/generated";
import { complete, matchingCommands, mention, type Trigger, triggerAt } from "./suggestions";

// In these tables, | is the caret.
const triggerIn = (typed: string) => triggerAt(typed.replace("|", ""), typed.indexOf("|"));

test.each<[string, Trigger | undefined]>([
  ["@|", { sign: "@", query: "", start: 0 }],
  ["see\n@src/ma|in", { sign: "@", query: "src/ma", start: 4 }],
  ["/comp|", { sign: "/", query: "comp", start: 0 }],
  ["@done |", undefined],
  ["me@example.com|", undefined],
  ["run /comp|", undefined],
  ["/usr/bin|", undefined],
  ["|@a", undefined],
])("the trigger in %j is %j", (typed, trigger) => expect(triggerIn(typed)).toEqual(trigger));

test.each([
  ["see @ma|", "see @main.go |"],
  ["see @ma| and more", "see @main.go |and more"],
  ["@|\nnext", "@main.go |\nnext"],
])("completing %j gives %j", (typed, completed) => {
  const { text, caret } = complete(typed.replace("|", ""), triggerIn(typed) as Trigger, "@main.go");
  expect(`${text.slice(0, caret)}|${text.slice(caret)}`).toBe(completed);
});

test.each([
  { path: "main.go", folder: "", insert: "@main.go", detail: "" },
  { path: "docs/two words.md", folder: "", insert: '@"docs/two words.md"', detail: "docs" },
  { path: "web/src/a.ts", folder: "web", insert: "@src/a.ts", detail: "web/src" },
  { path: "web/e2e/a.ts", folder: "web/src", insert: "@../e2e/a.ts", detail: "web/e2e" },
  { path: "website/a.ts", folder: "web", insert: "@../website/a.ts", detail: "website" },
  { path: "go.mod", folder: "web/src", insert: "@../../go.mod", detail: "" },
])("an agent in $folder gets $path as $insert", ({ path, folder, insert, detail }) => {
  expect(mention(path, folder)).toMatchObject({ insert, detail });
});

const commands = [
  { name: "config", terminalOnly: true },
  { name: "recap" },
  { name: "compact" },
  { name: "clear", aliases: ["New"] },
  { name: "news" },
].map((fields): SlashCommand => ({ description: "", argumentHint: "", aliases: [], terminalOnly: false, ...fields }));

test.each([
  ["", ["/recap", "/compact", "/clear", "/news", "/config"]],
  ["C", ["/compact", "/clear", "/recap", "/config"]],
  ["new", ["/clear", "/news"]],
  ["config", ["/config"]],
  ["zz", []],
])("the commands for %j are %j", (query, names) => {
  expect(matchingCommands(commands, query).map(({ insert }) => insert)).toEqual(names);
});
