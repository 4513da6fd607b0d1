import { create } from "zustand";
import { isIosApp } from "./ios";

/** Files that wait for a tap, since only a tap may open the share sheet. */
export const useFilesToShare = create<{ id: string; file: File }[]>(() => []);

/** Safari reads the URL after the click has returned, and may first ask the user. */
const keepUrlMs = 10 * 60_000;

/** Has the browser save what is at a URL. */
export function save(url: string, name: string): void {
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
}

/** Has the browser save a file that the page holds. An installed iOS app has no downloads, only the share sheet. */
export function saveInMemoryFile(file: File): void {
  if (isIosApp()) {
    useFilesToShare.setState((waiting) => [...waiting, { id: crypto.randomUUID(), file }], true);
    return;
  }
  const url = URL.createObjectURL(file);
  save(url, file.name);
  setTimeout(() => URL.revokeObjectURL(url), keepUrlMs);
}
