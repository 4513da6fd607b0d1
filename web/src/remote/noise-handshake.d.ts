declare module "noise-handshake" {
  export default class Noise {
    constructor(pattern: "IK", initiator: boolean, own: { publicKey: Uint8Array; secretKey: Uint8Array });
    tx: Uint8Array;
    rx: Uint8Array;
    initialise(prologue: Uint8Array, peer: Uint8Array): void;
    send(): Uint8Array;
    recv(message: Uint8Array): Uint8Array;
  }
}

declare module "noise-handshake/cipher" {
  export default class Cipher {
    constructor(key: Uint8Array);
    nonce: number;
    encrypt(plain: Uint8Array, associated: Uint8Array): Uint8Array;
    decrypt(sealed: Uint8Array, associated: Uint8Array): Uint8Array;
  }
}
