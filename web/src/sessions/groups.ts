import { useEffect, useMemo } from "react";
import { refresh, useCall } from "../api/client";
import type { Project, Session } from "../api/generated";
import { baseName } from "../text/format";
import { byActivity } from "./attention";
import { useSessions } from "./store";

export interface ProjectGroup {
  project: Project;
  worktrees: { directory: string; name: string; sessions: Session[] }[];
}

export function worktreeName(project: Project | undefined, directory: string): string {
  return project?.worktrees.find((worktree) => worktree.directory === directory)?.branch || baseName(directory);
}

export function useProject(id: string): Project | undefined {
  return useCall("project.list", {}).data?.projects.find((project) => project.id === id);
}

/** Sorts the sessions into projects, which keep their places, and worktrees, the most recently active first. */
export function useGroups(): ProjectGroup[] | undefined {
  const { byId, loaded } = useSessions();
  const projects = useCall("project.list", {}).data?.projects;
  const sessions = useMemo(() => Object.values(byId).flatMap((session) => (session?.archived === false ? session : [])), [byId]);

  // No stream reports a project or worktree that was added elsewhere, so a session in a new folder prompts a refresh.
  const directories = [...new Set(sessions.map((session) => session.projectDirectory))].sort().join("\n");
  useEffect(() => {
    if (directories) void refresh("project.list");
  }, [directories]);

  return useMemo(() => {
    if (!loaded) return undefined;
    const byProject = Map.groupBy(sessions.toSorted(byActivity), (session) => session.projectId);
    return projects?.map((project) => ({
      project,
      worktrees: [...Map.groupBy(byProject.get(project.id) ?? [], (session) => session.projectDirectory)].map(
        ([directory, sessions]) => ({ directory, name: worktreeName(project, directory), sessions }),
      ),
    }));
  }, [loaded, projects, sessions]);
}
