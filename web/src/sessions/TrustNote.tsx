import { refresh, transport, useAction, useCall } from "../api/client";
import { computer } from "../api/computer";
import type { Project } from "../api/generated";
import { relativeTo } from "../text/format";
import { Button } from "../ui/Button";
import { Failure, Note } from "../ui/State";

/** Asks about a project's own agent settings, the first time that it has any. */
export function TrustNote({ project, directory, subfolder }: { project?: Project; directory: string; subfolder: string }) {
  const decide = useAction(async (trusted: boolean) => {
    await transport.call("project.trust", { projectId: project?.id, trusted });
    await refresh("project.list", "agent.listCommands");
  });
  const undecided = project?.trust === "TRUST_UNSPECIFIED";
  const inSubfolder = useCall(
    "project.listAgentSettings",
    { projectDirectory: directory, subfolder },
    { enabled: undecided && !!subfolder },
  );
  const settings =
    inSubfolder.data?.paths ?? project?.worktrees.find((worktree) => worktree.directory === directory)?.agentSettings;
  if (!undecided || !settings?.length) return null;
  const names = <code>{settings.map((path) => relativeTo(directory, path)).join(", ")}</code>;
  if (computer) {
    return (
      <Note tone="info">
        This project’s agent settings stay off until you trust it on {computer.name}: {names}
      </Note>
    );
  }
  if (decide.error) return <Failure error={decide.error} onRetry={decide.reset} />;
  const actions = (
    <>
      <Button onClick={() => decide.mutate(false)}>Keep them off</Button>
      <Button onClick={() => decide.mutate(true)}>Trust project</Button>
    </>
  );
  return (
    <Note tone="warning" actions={actions}>
      This project has agent settings that can run commands as you: {names}
    </Note>
  );
}
