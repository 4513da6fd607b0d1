/** Decodes a `bytes` field. */
export function fromBase64(encoded: string): Uint8Array<ArrayBuffer> {
  const binary = atob(encoded);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

/** Encodes a `bytes` field. */
export function toBase64(bytes: Uint8Array): string {
  const argumentLimit = 8192;
  let binary = "";
  for (let i = 0; i < bytes.length; i += argumentLimit) binary += String.fromCharCode(...bytes.subarray(i, i + argumentLimit));
  return btoa(binary);
}
