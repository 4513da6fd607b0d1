// A device's half of internal/sealed. docs/protocol.md gives the format.
import { concatBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import Noise from "noise-handshake";
import Cipher from "noise-handshake/cipher";
import type { Key } from "./key";

const tagBytes = 16;
const recordBytes = 65_535 - tagBytes;
/** The library would wrap around at 2³². */
const maxNonce = 2 ** 31;

export interface Header {
  id?: number;
  method?: string;
  key?: string;
  more?: boolean;
}

/** Returns the message for the desktop, and what makes a session of its reply. */
export function initiate(own: Key, desktop: Uint8Array): { message: Uint8Array; finish(reply: Uint8Array): Session } {
  const noise = new Noise("IK", true, own);
  noise.initialise(utf8ToBytes("homebase/1"), desktop);
  return {
    message: noise.send(),
    finish(reply) {
      noise.recv(reply);
      return new Session(new Cipher(noise.tx), new Cipher(noise.rx));
    },
  };
}

/** The keys of one channel. Once a method has thrown, they are of no more use. */
export class Session {
  constructor(
    private readonly sending: Cipher,
    private readonly receiving: Cipher,
  ) {}

  seal(header: Header, body: Uint8Array): Uint8Array[] {
    const records = cut(body, recordBytes);
    if (this.sending.nonce + records.length >= maxNonce) throw new Error("The channel has carried all that it may.");
    const encoded = utf8ToBytes(JSON.stringify(header));
    const associated = new Uint8Array(2 + encoded.length + 8);
    const view = new DataView(associated.buffer);
    view.setUint16(0, encoded.length);
    associated.set(encoded, 2);
    view.setUint32(associated.length - 8, this.sending.nonce);
    view.setUint32(associated.length - 4, body.length);
    return [associated, ...records.map((record) => this.sending.encrypt(record, associated))];
  }

  /** Takes only the very next frame, since it decrypts with its own count of nonces. */
  open(frame: Uint8Array): { header: Header; body: Uint8Array } {
    const view = new DataView(frame.buffer, frame.byteOffset, frame.length);
    const headerEnd = 2 + view.getUint16(0);
    const associated = frame.subarray(0, headerEnd + 8);
    const records = cut(frame.subarray(associated.length), recordBytes + tagBytes);
    const body = concatBytes(...records.map((record) => this.receiving.decrypt(record, associated)));
    if (body.length !== view.getUint32(headerEnd + 4)) throw new Error("The frame was cut short.");
    return { header: JSON.parse(new TextDecoder().decode(frame.subarray(2, headerEnd))) as Header, body };
  }
}

/** Gives one piece for no bytes too, since only a record vouches for the header. */
function cut(bytes: Uint8Array, size: number): Uint8Array[] {
  return Array.from({ length: Math.ceil(bytes.length / size) || 1 }, (_, i) => bytes.subarray(i * size, (i + 1) * size));
}
