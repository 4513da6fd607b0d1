import { expect, test } from "vitest";
import { type Pane, type Place, placeAt, sessionHref } from "./place";

test.each<[string, Pane | undefined]>([
  ["?pane=files&path=a.go&line=3", { pane: "files", path: "a.go", line: "3" }],
  ["?pane=changes&scope=branch&line=3", { pane: "changes", scope: "branch" }],
  ["?pane=output&output=row", { pane: "output", output: "row" }],
  ["?pane=output", undefined],
  ["?pane=read", undefined],
  ["?pane=unknown", undefined],
])("the pane of %s is %j", (search, pane) => expect(placeAt("/s/1", search).pane).toEqual(pane));

test.each<[Place, string]>([
  [{}, "/s/1?thread=t&pane=files&path=a.go"],
  [{ pane: { pane: "changes" } }, "/s/1?thread=t&pane=changes"],
  [{ pane: undefined, thread: undefined }, "/s/1"],
])("the change %j links to %s", (change, href) => {
  expect(placeAt("/s/1", "?thread=t&row=r&pane=files&path=a.go").to(change)).toBe(href);
});

test("a path with the characters of a URL stays a path", () => {
  const pane: Pane = { pane: "files", path: "a&pane=read#b?c=d %2F+.go" };
  const { pathname, search } = new URL(sessionHref("1", { pane }), "http://127.0.0.1");
  expect(placeAt(pathname, search).pane).toEqual(pane);
});
