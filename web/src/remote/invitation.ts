import { bytesToHex } from "@noble/hashes/utils.js";
import { fromBase64 } from "../api/bytes";

/** All that a device needs to reach one computer. */
export interface Address {
  /** The relay's web origin. */
  relay: string;
  pass: string;
  /** The relay's id for the computer. */
  desktop: string;
  /** The computer's public key, in hex. */
  desktopKey: string;
}

export interface Invitation {
  address: Address;
  secret: string;
}

const notALink = "That is not a whole pairing link. Copy it again from the computer.";

/** Reads a pairing link. Its errors never quote it. */
export function parseLink(link: string): Invitation {
  const [page, fragment] = link.trim().split(/\/pair\/?#/);
  const { desktop = "", key = "", pass, secret, relay = page } = Object.fromEntries(new URLSearchParams(fragment));
  if (!/^[0-9a-f]{32}$/.test(desktop) || !/^[\w-]{43}$/.test(key) || !pass || !secret || !relay) throw new Error(notALink);
  const desktopKey = bytesToHex(fromBase64(key.replaceAll("-", "+").replaceAll("_", "/")));
  return { address: { relay: originOf(relay), pass, desktop, desktopKey }, secret };
}

function originOf(relay: string): string {
  if (!/^https?:\/\//.test(relay) || !URL.canParse(relay)) throw new Error(notALink);
  const { protocol, hostname, origin } = new URL(relay);
  if (protocol === "http:" && !["localhost", "127.0.0.1"].includes(hostname)) {
    throw new Error(`The relay at ${hostname} has no TLS, which only 127.0.0.1 and localhost may do without.`);
  }
  return origin;
}
