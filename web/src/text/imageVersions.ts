import { useEffect } from "react";
import { create } from "zustand";
import { follow } from "../api/client";

const maxWatchedPaths = 256;

const useVersions = create<Record<string, string>>(() => ({}));
const shown = new Set<{ directory: string; path: string }>();
let watching = new AbortController();
let restart: ReturnType<typeof setTimeout> | undefined;

/** Follows the version of an image in a worktree. All the images on the page share a few streams. */
export function useImageVersion(directory: string, path: string, enabled: boolean): string | undefined {
  useEffect(() => (enabled ? watchImage(directory, path) : undefined), [directory, path, enabled]);
  return useVersions((versions) => versions[`${directory}/${path}`]);
}

/** Returns the function that stops it. */
export function watchImage(directory: string, path: string): () => void {
  const image = { directory, path };
  shown.add(image);
  watchShownSoon();
  return () => {
    shown.delete(image);
    watchShownSoon();
  };
}

function watchShownSoon(): void {
  clearTimeout(restart);
  restart = setTimeout(() => {
    watching.abort();
    watching = new AbortController();
    const images = [...shown];
    for (const directory of new Set(images.map((image) => image.directory))) {
      const paths = new Set(images.filter((image) => image.directory === directory).map((image) => image.path));
      void watch(directory, [...paths], watching.signal);
    }
  });
}

async function watch(directory: string, paths: string[], signal: AbortSignal): Promise<void> {
  const report = (path: string, version: string) => useVersions.setState({ [`${directory}/${path}`]: version });
  const inHalves = () => {
    const middle = paths.length >> 1;
    void watch(directory, paths.slice(0, middle), signal);
    void watch(directory, paths.slice(middle), signal);
  };
  if (paths.length > maxWatchedPaths) return inHalves();
  try {
    await follow(
      "files.watch",
      () => ({ projectDirectory: directory, paths }),
      ({ path, contentVersion }) => report(path, contentVersion),
      signal,
    );
  } catch {
    // One path that may not be read fails the whole stream.
    if (paths.length > 1) inHalves();
    else report(paths[0] ?? "", "unreadable");
  }
}
