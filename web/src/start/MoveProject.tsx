import { refresh, transport } from "../api/client";
import { computer } from "../api/computer";
import type { Project } from "../api/generated";
import { baseName } from "../text/format";
import { FolderDialog } from "./FolderDialog";

/** Has a project follow its folder, which the user has moved. */
export default function MoveProject({ project, onClose }: { project: Project; onClose(): void }) {
  const move = async (newDirectory: string) => {
    await transport.call("project.move", { oldDirectory: project.directory, newDirectory });
    await refresh("project.list", "session.get", "session.list");
  };
  const trusted = project.trust === "TRUST_GRANTED";
  return (
    <FolderDialog title={`Where is ${baseName(project.directory)} now?`} verb="Use" onChoose={move} onClose={onClose}>
      <p>
        Its sessions, settings and worktrees follow it there. No file is moved.
        {trusted && (computer ? ` Trust it again on ${computer.name} afterwards.` : " That folder will be trusted.")}
      </p>
    </FolderDialog>
  );
}
