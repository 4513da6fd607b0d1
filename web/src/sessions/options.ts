import { useCall } from "../api/client";
import { type Agent, type AgentDescriptor, type AgentStatus, agents, type PermissionMode } from "../api/generated";
import type { Option } from "../ui/Field";

export function descriptorOf(agent: Agent): AgentDescriptor {
  // A page that was open during an upgrade may meet an agent that it does not know.
  return agents.find(({ id }) => id === agent) ?? { id: agent, name: agent, title: "the agent", modes: [], windowAffixes: "" };
}

export function agentName(agent: Agent): string {
  return descriptorOf(agent).title;
}

export const agentOptions: Option<Agent>[] = agents.map(({ id, title }) => ({ value: id, label: title }));

const modes: (Option<PermissionMode> & { hint: string })[] = [
  { value: "PERMISSION_MODE_ASK", label: "Ask first", hint: "Asks before it edits files or runs commands that change things." },
  { value: "PERMISSION_MODE_PLAN", label: "Plan", hint: "Only reads, and proposes a plan for you to approve." },
  { value: "PERMISSION_MODE_ACCEPT_EDITS", label: "Accept edits", hint: "Edits the project unasked, and asks for more." },
  {
    value: "PERMISSION_MODE_FULL",
    label: "Full access",
    hint: "Can do whatever you can, and asks only where your own rules say so.",
  },
  { value: "PERMISSION_MODE_AGENT_DEFAULT", label: "Agent’s default", hint: "As the agent’s own settings say." },
];

export function describeMode(mode: PermissionMode): { label: string; hint: string } | undefined {
  return modes.find(({ value }) => value === mode);
}

export function modeOptions(agent: Agent): Option<PermissionMode>[] {
  return modes.filter(({ value }) => descriptorOf(agent).modes.includes(value));
}

// Asking starts each agent, so the answer is kept.
const statusLifetimeMs = 10 * 60_000;

/** Every agent under every profile. */
export function useAgents() {
  return useCall("agent.list", {}, { staleTime: statusLifetimeMs });
}

export function useAgent(agent: Agent, profile: string): AgentStatus | undefined {
  return useAgents().data?.agents.find((status) => status.agent === agent && status.profile === profile);
}

function choices(fallback: string, listed: Option[], chosen: string): Option[] {
  const unlisted = chosen && !listed.some(({ value }) => value === chosen) ? [{ value: chosen, label: chosen }] : [];
  return [{ value: "", label: fallback }, ...listed.filter(({ value }) => value !== "default"), ...unlisted];
}

export function modelOptions(status: AgentStatus | undefined, chosen: string): Option[] {
  const listed = status?.models.map((model) => ({ value: model.id, label: model.displayName || model.id }));
  return choices("Default model", listed ?? [], chosen);
}

export function effortOptions(status: AgentStatus | undefined, modelId: string, chosen: string): Option[] {
  const model = status?.models.find(({ id }) => id === modelId) ?? status?.models[0];
  const listed = model?.reasoningEfforts.map((effort) => ({
    value: effort,
    label: `${effort[0]?.toUpperCase()}${effort.slice(1)} effort`,
  }));
  return choices("Default effort", listed ?? [], chosen);
}
