import { type Agent, type AgentStatus, agents, type PermissionMode, type Project, type SessionDefaults } from "../api/generated";
import { descriptorOf } from "../sessions/options";

/** An agent and how it is to work, as a form holds them. */
export type AgentChoice = SessionDefaults;

/** Clears a project's defaults. */
export const noChoice: AgentChoice = {
  agent: "AGENT_UNSPECIFIED",
  profile: "",
  model: "",
  reasoningEffort: "",
  permissionMode: "PERMISSION_MODE_UNSPECIFIED",
};

/** Returns an agent with its own defaults, in the mode wanted if it has that, and otherwise asking first. */
export function choiceOf(agent: Agent = agents[0].id, wanted?: PermissionMode): AgentChoice {
  const permissionMode = descriptorOf(agent).modes.find((mode) => mode === wanted) ?? "PERMISSION_MODE_ASK";
  return { ...noChoice, agent, permissionMode };
}

/** Returns a project's defaults, filled in: the command line can set an agent without a mode, or a mode without an agent. */
export function projectChoice({ settings }: Project, fallback?: Agent): AgentChoice | undefined {
  const saved = settings?.defaults ?? noChoice;
  if (saved.agent !== noChoice.agent)
    return { ...saved, permissionMode: choiceOf(saved.agent, saved.permissionMode).permissionMode };
  return saved.permissionMode === noChoice.permissionMode ? undefined : choiceOf(fallback, saved.permissionMode);
}

/** Returns what the form for a new session starts with. The mode never carries over from another session. */
export function initialChoice(project: Project, lastAgent: Agent | undefined, statuses: AgentStatus[] = []): AgentChoice {
  const ready = agents.find(({ id }) => statuses.some(({ agent, problem }) => agent === id && !problem));
  const agent = lastAgent ?? ready?.id;
  return projectChoice(project, agent) ?? choiceOf(agent);
}
