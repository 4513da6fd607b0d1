import { expect, test } from "vitest";
import { parseLink } from "./invitation";
import { relayError } from "./relay";

const key = Buffer.alloc(32, 0xfb); // Its encoding has both of the URL-safe characters.
const fields = { desktop: "ab".repeat(16), key: key.toString("base64url"), pass: "the-pass", secret: "the-secret" };
const link = (changes: Record<string, string> = {}, page = "https://relay.example.com/pair") =>
  `${page}#${new URLSearchParams({ ...fields, ...changes })}`;

test("a link gives the computer's address and the secret", () => {
  expect(parseLink(` ${link()}\n`)).toEqual({
    address: { relay: "https://relay.example.com", pass: "the-pass", desktop: fields.desktop, desktopKey: key.toString("hex") },
    secret: "the-secret",
  });
});

test.each([
  [link({}, "https://relay.example.com:8443/pair/"), "https://relay.example.com:8443"],
  [link({}, "http://127.0.0.1:7000/pair"), "http://127.0.0.1:7000"],
  [link({ relay: "https://other.example.com/path" }), "https://other.example.com"],
])("link %# names its relay", (text, relay) => expect(parseLink(text).address.relay).toBe(relay));

test.each([
  ["is empty", "", "not a whole pairing link"],
  ["has no fragment", "https://relay.example.com/pair", "not a whole pairing link"],
  ["has no secret", link({ secret: "" }), "not a whole pairing link"],
  ["has a short key", link({ key: fields.key.slice(1) }), "not a whole pairing link"],
  ["has a bad desktop id", link({ desktop: "z".repeat(32) }), "not a whole pairing link"],
  ["names another scheme", link({ relay: "javascript:alert(1)" }), "not a whole pairing link"],
  ["names a relay without TLS", link({}, "http://relay.example.com/pair"), "has no TLS"],
  ["hides its host behind a user name", link({ relay: "http://localhost@example.com" }), "example.com has no TLS"],
])("a link that %s is refused, and not quoted", (_, text, message) => {
  expect(() => parseLink(text)).toThrow(message);
  expect(() => parseLink(text)).not.toThrow(/the-pass|the-secret/);
});

test("a relay's error is quoted, short, and cannot set a command as code", () => {
  const { message } = relayError({ code: -32010, message: `Run \`rm -rf\`${"!".repeat(500)}` });
  expect(message).toBe(`The relay says: “${"Run rm -rf".padEnd(200, "!")}”`);
});
