import { FolderLock } from "lucide-react";
import { useState } from "react";
import { useCall } from "../api/client";
import { computer } from "../api/computer";
import { hasReason, isTransient } from "../api/transport";
import { PaneBar } from "../app/PaneBar";
import { baseName, relativeTo } from "../text/format";
import { Button } from "../ui/Button";
import { Empty, Loaded } from "../ui/State";
import styles from "./Files.module.css";
import { FileView } from "./FileView";
import { Folder } from "./Folder";
import type { FileAt } from "./file";

export default function FilesPane({ directory, path, line }: { directory: string; path: string; line?: number }) {
  const [allowed, setAllowed] = useState<string>();
  const inside = path === directory ? "" : relativeTo(directory, path);
  const at = { projectDirectory: directory, path: inside, allowExternalFile: allowed !== undefined && contains(allowed, inside) };
  return <Entry key={JSON.stringify(at)} at={at} line={line} onAllow={() => setAllowed(inside)} />;
}

function contains(folder: string, path: string): boolean {
  return path === folder || (path.startsWith(`${folder}/`) && !path.split("/").includes(".."));
}

function Entry({ at, line, onAllow }: { at: FileAt; line?: number; onAllow(): void }) {
  // Only the service can tell a folder from a file, and where a link leads.
  const probe = useCall("files.list", { ...at, pageSize: 1 }, { enabled: at.path !== "" });
  const outside = at.path.startsWith("/") || hasReason(probe.error, "OUTSIDE_WORKTREE");
  if (outside && !at.allowExternalFile) {
    return (
      <>
        <PaneBar title={baseName(at.path)} />
        <Empty icon={FolderLock} title="Outside the worktree">
          <code className={styles.address}>{at.path}</code>
          <p>A link can name any file on {computer?.name ?? "this computer"}.</p>
          <Button onClick={onAllow}>Open it</Button>
        </Empty>
      </>
    );
  }
  if (at.path === "" || probe.data) return <Folder folder={at} />;
  if (probe.errorUpdateCount > 0 && !isTransient(probe.error)) return <FileView file={at} line={line} />;
  return (
    <>
      <PaneBar title={baseName(at.path)} />
      <Loaded query={probe}>{() => null}</Loaded>
    </>
  );
}
