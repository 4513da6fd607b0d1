import { useQueries } from "@tanstack/react-query";
import { ChevronDown, ChevronRight, File, FileSymlink, FolderOpen } from "lucide-react";
import { useEffect, useRef } from "react";
import { VList, type VListHandle } from "virtua";
import { Link } from "wouter";
import { create } from "zustand";
import type { FolderEntry } from "../api/generated";
import { byteSize } from "../text/format";
import { Empty, Loaded } from "../ui/State";
import styles from "./Folder.module.css";
import { childOf, type FileAt, listFolder, parentOf } from "./file";

/** Folders cannot be watched, so those on the screen are read again this often. */
const refreshMs = 5000;

/** By worktree: the open folders, and the file seen last. The tree itself is unmounted while a file is open. */
const useTrees = create<Partial<Record<string, { open: string[]; last?: string }>>>(() => ({}));

/** Makes the tree show a file when it is next on the screen. */
export function reveal(directory: string, path: string): void {
  const open = new Set(useTrees.getState()[directory]?.open);
  for (let folder = parentOf(path); folder.length > 0 && folder !== "/"; folder = parentOf(folder)) open.add(folder);
  useTrees.setState({ [directory]: { open: [...open], last: path } });
}

interface Row {
  path: string;
  depth: number;
  entry: FolderEntry;
  remark?: string;
}

export function Tree({ root, href }: { root: FileAt; href(path: string): string }) {
  const { open, last } = useTrees((trees) => trees[root.projectDirectory]) ?? { open: [] as string[] };
  const isShown = (path: string): boolean => path === root.path || (open.includes(path) && isShown(parentOf(path)));
  const folders = [root.path, ...open.filter((path) => path !== root.path && isShown(path))];
  const listings = useQueries({
    queries: folders.map((path) => ({
      queryKey: ["folder", { ...root, path }],
      queryFn: ({ signal }: { signal: AbortSignal }) => listFolder({ ...root, path }, signal),
      refetchInterval: refreshMs,
    })),
  });

  const rowsOf = (folder: string, depth: number): Row[] =>
    (listings[folders.indexOf(folder)]?.data ?? []).flatMap((entry) => {
      const path = childOf(folder, entry.name);
      const listing = listings[folders.indexOf(path)];
      const remark = listing?.error ? "Cannot be read" : listing?.data?.length === 0 ? "Empty" : undefined;
      return [{ path, depth, entry, remark }, ...(listing ? rowsOf(path, depth + 1) : [])];
    });
  const rows = rowsOf(root.path, 0);

  const list = useRef<VListHandle>(null);
  const lastIndex = rows.findIndex(({ path }) => path === last);
  useEffect(() => {
    if (lastIndex >= 0) list.current?.scrollToIndex(lastIndex, { align: "center" });
  }, [lastIndex]);

  const toggle = (path: string) => {
    const others = open.filter((other) => other !== path);
    useTrees.setState({ [root.projectDirectory]: { open: open.includes(path) ? others : [...others, path] } });
  };

  const show = ({ path, depth, entry, remark }: Row) => {
    const shared = { className: styles.entry, style: { paddingLeft: `calc(var(--s2) + ${depth} * var(--s4))` } };
    return entry.kind === "ENTRY_KIND_FOLDER" ? (
      <button key={path} type="button" {...shared} aria-expanded={open.includes(path)} onClick={() => toggle(path)}>
        {open.includes(path) ? <ChevronDown aria-hidden /> : <ChevronRight aria-hidden />}
        <bdi>{entry.name}</bdi>
        <small>{remark}</small>
      </button>
    ) : (
      <Link key={path} {...shared} href={href(path)} aria-current={path === last}>
        {entry.symlink ? <FileSymlink aria-hidden /> : <File aria-hidden />}
        <bdi>{entry.name}</bdi>
        {entry.kind === "ENTRY_KIND_FILE" && <small>{byteSize(entry.byteCount)}</small>}
      </Link>
    );
  };

  return (
    listings[0] && (
      <Loaded query={listings[0]}>
        {() =>
          rows.length === 0 ? (
            <Empty icon={FolderOpen} title="This folder is empty" />
          ) : (
            <VList ref={list} role="navigation" aria-label="Tree" className={styles.list} data={rows}>
              {show}
            </VList>
          )
        }
      </Loaded>
    )
  );
}
