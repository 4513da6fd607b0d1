import { CornerLeftUp, Folder, FolderGit2, type LucideIcon } from "lucide-react";
import { useState } from "react";
import { refresh, transport, useAction, useCall } from "../api/client";
import { baseName } from "../text/format";
import { Button } from "../ui/Button";
import { Actions, Dialog } from "../ui/Dialog";
import { Input } from "../ui/Field";
import { Form } from "../ui/Form";
import { Loaded } from "../ui/State";
import styles from "./FolderPicker.module.css";

/** Adds a project. The field holds a folder and then, after its last slash, the start of a name in it. */
export function FolderPicker({ onAdded, onClose }: { onAdded(directory: string): void; onClose(): void }) {
  const [path, setPath] = useState("~/");
  const start = path.slice(path.lastIndexOf("/") + 1);
  const listing = useCall(
    "project.listFolders",
    { directory: path.slice(0, path.length - start.length) },
    { keepPrevious: true },
  );
  const within = (name: string) => `${listing.data?.directory.replace(/\/$/, "")}/${name}`;
  const add = useAction(async () => {
    const { directory } = await transport.call("project.listFolders", { directory: path });
    const { worktree } = await transport.call("project.add", { directory });
    await refresh("project.list");
    onAdded(worktree?.directory ?? directory);
    onClose();
  });
  const entry = (Icon: LucideIcon, name: string, target: string) => (
    <li key={target}>
      <button type="button" onClick={() => setPath(target.replace(/\/?$/, "/"))}>
        <Icon aria-hidden />
        <span>{name}</span>
      </button>
    </li>
  );
  return (
    <Dialog title="Add a project" onClose={onClose}>
      <Form action={add}>
        <Input aria-label="Folder" spellCheck={false} value={path} onChange={(event) => setPath(event.target.value)} required />
        <div className={styles.listing}>
          <Loaded query={listing}>
            {({ parent, folders, truncated }) => (
              <ul>
                {parent && !start && entry(CornerLeftUp, "Up one folder", parent)}
                {folders
                  .filter(({ name }) => name.toLowerCase().startsWith(start.toLowerCase()))
                  .map(({ name, isRepository }) => entry(isRepository ? FolderGit2 : Folder, name, within(name)))}
                {truncated && <li className={styles.more}>There are more folders. Type a name in full.</li>}
              </ul>
            )}
          </Loaded>
        </div>
        <Actions>
          <Button type="submit" kind="primary">
            <span className={styles.choice}>Add {start || baseName(listing.data?.directory ?? "")}</span>
          </Button>
        </Actions>
      </Form>
    </Dialog>
  );
}
