// The frame can reach no server, so each file of the preview is loaded from a blob URL: its stand-in.
import type { FileReply, FileRequest } from "../protocol";

/** What frame.html hands to the loader. */
declare const start: { url: string; runsScripts: boolean; port: MessagePort };

export const pageUrl = new URL(start.url);
export const { runsScripts } = start;

/** Fails to load, as a missing file would. */
const missing = "blob:null/missing";

const waiting = new Map<number, (file?: Blob) => void>();
const files = new Map<string, Promise<Blob | undefined>>();
const blobUrls = new WeakMap<Blob, string>();
const originals = new Map<string, string>();

start.port.onmessage = ({ data }: MessageEvent<FileReply>) => {
  waiting.get(data.id)?.(data.file);
  waiting.delete(data.id);
};

/** `URL.parse`, which older browsers lack. */
export function parseUrl(reference: string, base?: string | URL): URL | undefined {
  try {
    return new URL(reference, base);
  } catch {
    return undefined;
  }
}

/** Returns a reference's URL if it names a file of the preview. */
export function local(reference: string, base: string | URL = document.baseURI): URL | undefined {
  const url = /^\s*(#|$)/.test(reference) ? undefined : parseUrl(reference, base);
  return url?.origin === pageUrl.origin ? url : undefined;
}

/** Asks the app for each file once. */
export function load({ pathname: path }: URL): Promise<Blob | undefined> {
  let file = files.get(path);
  if (!file) {
    const id = files.size;
    file = new Promise((resolve) => waiting.set(id, resolve));
    files.set(path, file);
    start.port.postMessage({ id, path } satisfies FileRequest);
  }
  return file;
}

/** Returns a URL from which the browser can load what stands for the file at `url`. */
export function standIn(url: URL, content?: Blob): string {
  if (!content) return missing;
  const blobUrl = blobUrls.get(content) ?? URL.createObjectURL(content);
  blobUrls.set(content, blobUrl);
  originals.set(blobUrl + url.hash, url.href);
  return blobUrl + url.hash;
}

export function originalOf(url: string): string {
  return originals.get(url) ?? url;
}

export async function plainUrl(url: URL): Promise<string> {
  return standIn(url, await load(url));
}
