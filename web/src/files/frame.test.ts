import { expect, test } from "vitest";
import { childOf, parentOf } from "./file";
import { type FrameMessage, readFrameMessage } from "./frame";

const origin = "http://id.localhost:7000";
const open = "hbcode.html.open";
const ready = "hbcode.html.ready";

test.each<[unknown, FrameMessage | undefined]>([
  [
    { type: open, url: `${origin}/a/b.html?q#top` },
    { kind: "local", address: "/a/b.html?q#top", pathname: "/a/b.html" },
  ],
  [
    { type: open, url: "http://id.localhost:7001/" },
    { kind: "web", url: "http://id.localhost:7001/" },
  ],
  [
    { type: ready, url: `${origin}/`, blocked: "all" },
    { kind: "ready", address: "/", blocked: [] },
  ],
  [{ type: "hbcode.html.withheld", url: `${origin}/` }, { kind: "withheld" }],
  [{ type: open, url: "javascript:alert(1)" }, undefined],
  [{ type: open, url: "/relative" }, undefined],
  [{ type: open, url: [`${origin}/`] }, undefined],
  [{ type: ready, url: "https://example.com/" }, undefined],
  [{ type: "other", url: `${origin}/` }, undefined],
  [null, undefined],
])("the frame's message %j reads as %j", (data, message) => expect(readFrameMessage(data, origin)).toEqual(message));

test("only plain origins of other sites count as blocked", () => {
  const plain = ["https://cdn.example.com", "wss://example.com:8443"];
  const others = [origin, "https://*.example.com", "https://example.com/path", "https://a.com; script-src *", "*", 7];
  expect(readFrameMessage({ type: ready, url: origin, blocked: [...others, ...plain] }, origin)).toMatchObject({
    blocked: plain,
  });
});

test.each([
  ["a.go", "", "a.go"],
  ["src/a.go", "src", "a.go"],
  ["/etc", "/", "etc"],
  ["/etc/hosts", "/etc", "hosts"],
])("%j is in %j", (path, folder, name) => expect([parentOf(path), childOf(folder, name)]).toEqual([folder, path]));
