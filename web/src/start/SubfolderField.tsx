import { useState } from "react";
import { transport } from "../api/client";
import { useSessions } from "../sessions/store";
import { relativeTo } from "../text/format";
import { Field, Select } from "../ui/Field";
import { FolderDialog } from "./FolderDialog";

/** No subfolder starts with a slash. */
const another = "/";

interface Props {
  projectId: string;
  worktree: string;
  value: string;
  onChange(subfolder: string): void;
}

/** Chooses where in a worktree the agent works. It offers the folders that the project's sessions have. */
export function SubfolderField({ projectId, worktree, value, onChange }: Props) {
  const [browsing, setBrowsing] = useState(false);
  const sessions = useSessions((state) => state.byId);
  const used = Object.values(sessions).map((session) => (session?.projectId === projectId ? session.subfolder : ""));
  const known = [...new Set([value, ...used])].filter(Boolean).sort();
  const options = [
    { value: "", label: "Top folder" },
    ...known.map((subfolder) => ({ value: subfolder, label: subfolder })),
    { value: another, label: "Another folder…" },
  ];
  const choose = async (directory: string) => {
    const subfolder = directory === worktree ? "" : relativeTo(worktree, directory);
    // This fails, and says why, for a folder that no session can have.
    await transport.call("project.listAgentSettings", { projectDirectory: worktree, subfolder });
    onChange(subfolder);
  };
  return (
    <>
      <Field label="Work in">
        {(id) => (
          <Select
            id={id}
            value={value}
            options={options}
            onChange={(chosen) => (chosen === another ? setBrowsing(true) : onChange(chosen))}
          />
        )}
      </Field>
      {browsing && (
        <FolderDialog
          title="Choose the working folder"
          verb="Work in"
          from={worktree}
          onChoose={choose}
          onClose={() => setBrowsing(false)}
        />
      )}
    </>
  );
}
