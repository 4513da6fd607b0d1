import { CornerLeftUp, Folder, FolderGit2, type LucideIcon } from "lucide-react";
import { type ReactNode, useState } from "react";
import { transport, useAction, useCall } from "../api/client";
import { baseName } from "../text/format";
import { Button } from "../ui/Button";
import { Actions, Dialog } from "../ui/Dialog";
import { Input } from "../ui/Field";
import { Form } from "../ui/Form";
import { Loaded } from "../ui/State";
import styles from "./FolderDialog.module.css";
import { typedFolder } from "./typedFolder";

interface Props {
  title: string;
  /** What the button says before the folder's name. */
  verb: string;
  /** The folder to show first. */
  from?: string;
  /** The dialog closes once this has succeeded, and otherwise shows why it has not. */
  onChoose(directory: string): Promise<void>;
  onClose(): void;
  children?: ReactNode;
}

const withSlash = (directory: string) => directory.replace(/\/?$/, "/");

/** Chooses a folder of the computer. The field holds a folder and then, after its last slash, the start of a name in it. */
export function FolderDialog({ title, verb, from = "~", onChoose, onClose, children }: Props) {
  const [shown, setShown] = useState(withSlash(from));
  const [text, setText] = useState(shown);
  const path = typedFolder(text, shown);
  const show = (folder: string) => {
    setShown(folder);
    setText(folder);
  };
  const start = path.slice(path.lastIndexOf("/") + 1);
  const listing = useCall(
    "project.listFolders",
    { directory: path.slice(0, path.length - start.length) },
    { keepPrevious: true },
  );
  const within = (name: string) => withSlash(listing.data?.directory ?? "") + name;
  const choose = useAction(async (by: "enter" | "button") => {
    const list = (directory: string) => transport.call("project.listFolders", { directory });
    const [{ directory }, home] = await Promise.all([list(path), list("~")]);
    // The field starts at the home folder, so one stray key would hand agents all of it.
    if (by === "enter" && withSlash(home.directory).startsWith(withSlash(directory))) {
      throw new Error("That would be your whole home folder. Choose a folder in it, or use the button if you mean it.");
    }
    await onChoose(directory);
    onClose();
  });
  const entry = (Icon: LucideIcon, name: string, target: string) => (
    <li key={target}>
      <button type="button" onClick={() => show(withSlash(target))}>
        <Icon aria-hidden />
        <span>{name}</span>
      </button>
    </li>
  );
  return (
    <Dialog title={title} onClose={onClose}>
      <Form action={{ ...choose, mutate: () => choose.mutate("enter") }}>
        {children}
        <Input
          aria-label="Folder"
          spellCheck={false}
          autoCapitalize="none"
          autoCorrect="off"
          value={text}
          onChange={(event) => setText(event.target.value)}
          required
        />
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
          <Button kind="primary" disabled={choose.isPending} onClick={() => choose.mutate("button")}>
            <span className={styles.choice}>
              {verb} {start || baseName(listing.data?.directory ?? "")}
            </span>
          </Button>
        </Actions>
      </Form>
    </Dialog>
  );
}
