import { x25519 } from "@noble/curves/ed25519.js";
import { concatBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import Noise from "noise-handshake";
import Cipher from "noise-handshake/cipher";
import { expect, test } from "vitest";
import { initiate, Session } from "./sealed";

const deviceKey = x25519.keygen();
const desktopKey = x25519.keygen();
const recordBytes = 65_535 - 16;
const tagBytes = 16;

/** Shakes hands with a desktop, for which the device expects a public key. */
function connect(expectedKey = desktopKey.publicKey) {
  const handshake = initiate(deviceKey, expectedKey);
  const noise = new Noise("IK", false, desktopKey);
  noise.initialise(utf8ToBytes("homebase/1"), deviceKey.publicKey);
  noise.recv(handshake.message);
  const device = handshake.finish(noise.send());
  return { device, desktop: new Session(new Cipher(noise.tx), new Cipher(noise.rx)) };
}

const frame = (from: Session, body: Uint8Array, id = 1) => concatBytes(...from.seal({ id }, body));

test.each([0, 1, recordBytes, recordBytes + 1])("a body of %d bytes crosses in both directions", (length) => {
  const { device, desktop } = connect();
  const body = new Uint8Array(length).fill(7);
  for (const opened of [desktop.open(frame(device, body)), device.open(frame(desktop, body))]) {
    expect(opened.header).toEqual({ id: 1 });
    expect(Buffer.compare(opened.body, body)).toBe(0);
  }
});

test("the header can be read on the way, and the body cannot", () => {
  const sent = Buffer.from(frame(connect().device, utf8ToBytes("source code")));
  expect([sent.includes('{"id":1}'), sent.includes("source code")]).toEqual([true, false]);
});

test("a desktop with another key cannot answer", () => {
  expect(() => connect(x25519.keygen().publicKey)).toThrow();
});

const flip = (bytes: Uint8Array, at: number) => bytes.with(at, (bytes.at(at) ?? 0) ^ 2);
const idDigit = 2 + '{"id":'.length;

test.each<[string, number, (sent: Uint8Array) => Uint8Array]>([
  ["a changed body", 5, (sent) => flip(sent, -tagBytes - 1)],
  ["a changed header", 5, (sent) => flip(sent, idDigit)],
  ["a changed header and no body", 0, (sent) => flip(sent, idDigit)],
  ["its only record dropped", 0, (sent) => sent.slice(0, -tagBytes)],
  ["its last record dropped", recordBytes + 5, (sent) => sent.slice(0, -tagBytes - 5)],
])("a frame with %s is refused", (_, length, damage) => {
  const { device, desktop } = connect();
  const damaged = damage(frame(desktop, new Uint8Array(length)));
  expect(() => device.open(damaged)).toThrow();
});

test.each([
  { name: "replayed", order: [0, 0] },
  { name: "reordered", order: [0, 2] },
])("a frame that is $name is refused", ({ order }) => {
  const { device, desktop } = connect();
  const frames = [1, 2, 3].map((id) => frame(desktop, utf8ToBytes("{}"), id));
  const [first, second] = order.map((i) => () => device.open(frames[i] as Uint8Array));
  expect(first).not.toThrow();
  expect(second).toThrow();
});

test("a channel stops sealing before its nonces could repeat", () => {
  const cipher = new Cipher(new Uint8Array(32));
  cipher.nonce = 2 ** 31 - 1;
  expect(() => new Session(cipher, cipher).seal({}, new Uint8Array(1))).toThrow("all that it may");
});
