// The part of libsodium that noise-handshake calls, on @noble. The bundler puts it in that library's place.
import { chacha20poly1305 } from "@noble/ciphers/chacha.js";
import { x25519 } from "@noble/curves/ed25519.js";
import { blake2b } from "@noble/hashes/blake2.js";
import { concatBytes } from "@noble/hashes/utils.js";

type Bytes = Uint8Array;

export const crypto_scalarmult_BYTES = 32;
export const crypto_scalarmult_SCALARBYTES = 32;
export const crypto_aead_chacha20poly1305_ietf_NPUBBYTES = 12;
export const crypto_aead_chacha20poly1305_ietf_ABYTES = 16;

export const sodium_memzero = (bytes: Bytes) => bytes.fill(0);
export const crypto_generichash = (out: Bytes, input: Bytes) => out.set(blake2b(input));
export const crypto_generichash_batch = (out: Bytes, inputs: Bytes[]) => out.set(blake2b(concatBytes(...inputs)));
export const crypto_scalarmult = (out: Bytes, secret: Bytes, peer: Bytes) => out.set(x25519.getSharedSecret(secret, peer));

export function crypto_kx_keypair(publicKey: Bytes, secretKey: Bytes): void {
  const made = x25519.keygen();
  publicKey.set(made.publicKey);
  secretKey.set(made.secretKey);
}

export function crypto_aead_chacha20poly1305_ietf_encrypt(
  out: Bytes,
  plain: Bytes,
  ad: Bytes,
  _: null,
  nonce: Bytes,
  key: Bytes,
) {
  chacha20poly1305(key, nonce, ad).encrypt(plain, out);
}

export function crypto_aead_chacha20poly1305_ietf_decrypt(
  out: Bytes,
  _: null,
  sealed: Bytes,
  ad: Bytes,
  nonce: Bytes,
  key: Bytes,
) {
  chacha20poly1305(key, nonce, ad).decrypt(sealed, out);
}
