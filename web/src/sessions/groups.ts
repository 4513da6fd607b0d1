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
export function groupSessions(projects: Project[], sessions: Session[]): ProjectGroup[] {
  const byProject = Map.groupBy(sessions.toSorted(byActivity), (session) => session.projectId);
  return projects.map((project) => {
    const byWorktree = Map.groupBy(byProject.get(project.id) ?? [], (session) => session.projectDirectory);
    const worktrees = [...byWorktree].map(([directory, sessions]) => ({
      directory,
      name: worktreeName(project, directory),
      sessions,
    }));
    return { project, worktrees };
  });
}

/** The groups of the sessions that are not archived, once both they and the projects have loaded. */
export function useGroups(): ProjectGroup[] | undefined {
  const { byId, loaded } = useSessions();
  const projects = useCall("project.list", {}).data?.projects;
  const sessions = useMemo(() => Object.values(byId).flatMap((session) => (session?.archived === false ? session : [])), [byId]);

  // No stream reports a project or worktree that was added elsewhere, so a session in a new folder prompts a refresh.
  const directories = [...new Set(sessions.map((session) => session.projectDirectory))].sort().join("\n");
  useEffect(() => {
    if (directories) void refresh("project.list");
  }, [directories]);

  return useMemo(() => (loaded && projects ? groupSessions(projects, sessions) : undefined), [loaded, projects, sessions]);
}
