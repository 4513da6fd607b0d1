import { File, FolderUp, SearchX } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import { Link, useLocation } from "wouter";
import { useCall } from "../api/client";
import { PaneBar } from "../app/PaneBar";
import { usePlace } from "../app/place";
import { baseName } from "../text/format";
import { LinkButton } from "../ui/Button";
import { isComposing } from "../ui/composing";
import { Input } from "../ui/Field";
import { useMedia } from "../ui/media";
import { Empty, Loaded } from "../ui/State";
import styles from "./Folder.module.css";
import { type FileAt, parentOf } from "./file";
import { Tree } from "./Tree";

/** A folder's tree, or the files of the whole worktree that match what is typed. */
export function Folder({ folder }: { folder: FileAt }) {
  const { projectDirectory, path } = folder;
  const place = usePlace();
  const [, navigate] = useLocation();
  const hasKeyboard = useMedia("(pointer: fine)");
  const [query, setQuery] = useState("");
  const [chosen, setChosen] = useState(0);
  const finding = query.trim() !== "";
  const found = useCall("files.find", { projectDirectory, query }, { enabled: finding, keepPrevious: finding });
  const href = (to: string, line?: number) =>
    place.to({ pane: { pane: "files", path: to, line: line ? String(line) : undefined } });

  const onKeyDown = async (event: KeyboardEvent) => {
    if (!finding || event.altKey || isComposing(event) || !["ArrowDown", "ArrowUp", "Enter"].includes(event.key)) return;
    event.preventDefault();
    // Enter may come before the answer to what was typed.
    const { paths = [], line } = (found.isFetching ? await found.refetch({ cancelRefetch: false }) : found).data ?? {};
    if (event.key === "ArrowDown") setChosen(Math.min(chosen + 1, paths.length - 1));
    else if (event.key === "ArrowUp") setChosen(Math.max(chosen - 1, 0));
    else if (paths[chosen]) navigate(href(paths[chosen], line));
  };

  return (
    <>
      <PaneBar title={path ? baseName(path) : "Files"} subtitle={path ? parentOf(path) : baseName(projectDirectory)}>
        {path && path !== "/" && <LinkButton icon={FolderUp} label="Parent folder" href={href(parentOf(path))} />}
      </PaneBar>
      {!folder.allowExternalFile && (
        <div className={styles.finder}>
          <Input
            type="search"
            aria-label="Find a file"
            placeholder="Find a file"
            spellCheck={false}
            autoFocus={hasKeyboard}
            value={query}
            onChange={(event) => {
              setQuery(event.target.value);
              setChosen(0);
            }}
            onKeyDown={onKeyDown}
          />
        </div>
      )}
      {finding ? (
        <Loaded query={found}>
          {({ paths, line }) => <Matches paths={paths} chosen={chosen} href={(to) => href(to, line)} />}
        </Loaded>
      ) : (
        <Tree root={folder} href={href} />
      )}
    </>
  );
}

function Matches({ paths, chosen, href }: { paths: string[]; chosen: number; href(path: string): string }) {
  if (paths.length === 0) {
    return (
      <Empty icon={SearchX} title="No file matches">
        <p>Files that Git ignores are only in the tree.</p>
      </Empty>
    );
  }
  return (
    <nav aria-label="Matching files" className={styles.list}>
      {paths.map((path, i) => (
        <Link
          key={path}
          href={href(path)}
          className={styles.entry}
          aria-current={i === chosen}
          ref={i === chosen ? bringIntoView : null}
        >
          <File aria-hidden />
          <bdi>{baseName(path)}</bdi>
          <small className={styles.folder}>{parentOf(path)}</small>
        </Link>
      ))}
    </nav>
  );
}

function bringIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}
