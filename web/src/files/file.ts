import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { allPages, follow, transport } from "../api/client";
import type { FolderEntry } from "../api/generated";
import { isTransient } from "../api/transport";
import { baseName } from "../text/format";

/** The parameters by which every file method names a file or a folder. */
export interface FileAt {
  projectDirectory: string;
  path: string;
  allowExternalFile: boolean;
}

/** The worktree itself is "". */
export function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), path.startsWith("/") ? 1 : 0));
}

export function childOf(folder: string, name: string): string {
  return folder ? `${folder.replace(/\/$/, "")}/${name}` : name;
}

export async function listFolder(folder: FileAt, signal: AbortSignal): Promise<FolderEntry[]> {
  const pages = await allPages((pageToken) => transport.call("files.list", { ...folder, pageSize: 10_000, pageToken }, signal));
  return pages.flatMap((page) => page.entries);
}

/** Follows a file's version. It is undefined at first, so that no change can fall between a read and the watch. */
export function useVersion({ projectDirectory, path, allowExternalFile }: FileAt): string | undefined {
  const [version, setVersion] = useState<string>();
  useEffect(() => {
    const stop = new AbortController();
    follow(
      "files.watch",
      () => ({ projectDirectory, paths: [path], allowExternalFile }),
      ({ contentVersion }) => setVersion(contentVersion),
      stop.signal,
    ).catch(() => setVersion("unreadable")); // The read then says why.
    return () => stop.abort();
  }, [projectDirectory, path, allowExternalFile]);
  return version;
}

const retryMs = 1000;

/** Reads once for each key, and shows the last result meanwhile. Nothing is kept afterwards, since files are large. */
export function useRead<Data>(queryKey: unknown[], read: (signal: AbortSignal) => Promise<Data>) {
  return useQuery({
    queryKey,
    queryFn: ({ signal }) => read(signal),
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    gcTime: 0,
    refetchInterval: ({ state }) => isTransient(state.error) && retryMs,
  });
}

export function download(file: FileAt): Promise<void> {
  return transport.saveFile({ method: "files.readBinary", params: file }, baseName(file.path));
}
