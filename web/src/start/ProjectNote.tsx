import { lazy, Suspense, useState } from "react";
import { refresh, transport, useAction, useCall } from "../api/client";
import type { Project, Session } from "../api/generated";
import { Button } from "../ui/Button";
import { Failure, Note, Sentence } from "../ui/State";

const MoveProject = lazy(() => import("./MoveProject"));

/** Says why no agent can work in a project, if none can. */
export function ProjectNote({ project }: { project: Project }) {
  if (project.missing) {
    return (
      <Note tone="warning" actions={<LocateButton project={project} />}>
        The folder <code>{project.directory}</code> is missing. Has it moved?
      </Note>
    );
  }
  if (!project.problem) return null;
  return (
    <Note tone="warning">
      <Sentence>{project.problem}</Sentence>
    </Note>
  );
}

export function LocateButton({ project }: { project: Project }) {
  const [locating, setLocating] = useState(false);
  return (
    <>
      <Button onClick={() => setLocating(true)}>Locate folder</Button>
      <Suspense>{locating && <MoveProject project={project} onClose={() => setLocating(false)} />}</Suspense>
    </>
  );
}

/** `ProjectNote` for a session, whose project may also have been removed. It reads the projects afresh when it mounts. */
export function SessionProjectNote({ session }: { session: Session }) {
  const { data, isFetchedAfterMount } = useCall("project.list", {});
  const add = useAction(async () => {
    await transport.call("project.add", { directory: session.projectDirectory });
    await refresh("project.list");
  });
  const project = data?.projects.find(({ id }) => id === session.projectId);
  if (project) return <ProjectNote project={project} />;
  if (!data || !isFetchedAfterMount) return null;
  if (add.error) return <Failure error={add.error} onRetry={add.reset} />;
  return (
    <Note tone="info" actions={<Button onClick={() => add.mutate()}>Add it again</Button>}>
      This session’s project has been removed.
    </Note>
  );
}
