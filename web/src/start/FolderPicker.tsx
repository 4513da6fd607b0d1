import { refresh, transport } from "../api/client";
import { FolderDialog } from "./FolderDialog";

interface Props {
  onAdded(worktree: string, subfolder: string): void;
  onClose(): void;
}

/** Adds a project. */
export function FolderPicker({ onAdded, onClose }: Props) {
  const add = async (directory: string) => {
    const { worktree, subfolder } = await transport.call("project.add", { directory });
    await refresh("project.list");
    onAdded(worktree?.directory ?? directory, subfolder);
  };
  return <FolderDialog title="Add a project" verb="Add" onChoose={add} onClose={onClose} />;
}
