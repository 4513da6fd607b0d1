import { x25519 } from "@noble/curves/ed25519.js";
import { get, update } from "idb-keyval";

export interface Key {
  publicKey: Uint8Array;
  secretKey: Uint8Array;
}

/** The encryption library needs the key's bytes, so they are stored under a key that the browser gives to no script. */
interface Wrapped {
  wrapper: CryptoKey;
  iv: Uint8Array<ArrayBuffer>;
  secret: ArrayBuffer;
}

const name = "homebase.key";

/** Returns this device's one lasting key. Since it stays, pairing again replaces the device's earlier pairing. */
export async function deviceKey(): Promise<Key> {
  const { wrapper, iv, secret } = (await get<Wrapped>(name)) ?? (await create());
  const secretKey = new Uint8Array(await crypto.subtle.decrypt({ name: "AES-GCM", iv }, wrapper, secret));
  return { secretKey, publicKey: x25519.getPublicKey(secretKey) };
}

async function create(): Promise<Wrapped> {
  const wrapper = await crypto.subtle.generateKey({ name: "AES-GCM", length: 256 }, false, ["encrypt", "decrypt"]);
  const iv = crypto.getRandomValues(new Uint8Array(12));
  const secret = await crypto.subtle.encrypt({ name: "AES-GCM", iv }, wrapper, new Uint8Array(x25519.utils.randomSecretKey()));
  let kept: Wrapped = { wrapper, iv, secret };
  await update<Wrapped>(name, (otherTabs) => {
    kept = otherTabs ?? kept;
    return kept;
  });
  return kept;
}
