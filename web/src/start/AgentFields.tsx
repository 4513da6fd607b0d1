import { useCall } from "../api/client";
import type { Agent, PermissionMode } from "../api/generated";
import { AgentCard } from "../sessions/AgentCard";
import { agentOptions, effortOptions, modelOptions, modes, useAgent } from "../sessions/options";
import { Field, Select } from "../ui/Field";
import { FieldRow } from "../ui/Form";

export interface AgentChoice {
  agent: Agent;
  profile: string;
  model: string;
  reasoningEffort: string;
  permissionMode: PermissionMode;
}

export function AgentFields({ choice, onChange }: { choice: AgentChoice; onChange(choice: AgentChoice): void }) {
  const { agent, profile, model, reasoningEffort, permissionMode } = choice;
  const status = useAgent(agent, profile);
  const profiles = (useCall("profile.list", {}).data?.profiles ?? [])
    .filter((listed) => listed.agent === agent)
    .map(({ name }) => ({ value: name, label: name || "Default" }));
  const change = (changed: Partial<AgentChoice>) => onChange({ ...choice, ...changed });
  return (
    <>
      <FieldRow>
        <Field label="Agent">
          {(id) => (
            <Select<Agent>
              id={id}
              value={agent}
              options={agentOptions}
              onChange={(agent) => change({ agent, profile: "", model: "", reasoningEffort: "" })}
            />
          )}
        </Field>
        <Field label="Profile">
          {(id) => <Select id={id} value={profile} options={profiles} onChange={(profile) => change({ profile })} />}
        </Field>
      </FieldRow>
      {status?.problem && <AgentCard status={status} />}
      <FieldRow>
        <Field label="Model">
          {(id) => (
            <Select
              id={id}
              value={model}
              options={modelOptions(status, model)}
              onChange={(model) => change({ model, reasoningEffort: "" })}
            />
          )}
        </Field>
        <Field label="Effort">
          {(id) => (
            <Select
              id={id}
              value={reasoningEffort}
              options={effortOptions(status, model, reasoningEffort)}
              onChange={(reasoningEffort) => change({ reasoningEffort })}
            />
          )}
        </Field>
      </FieldRow>
      <Field label="Permissions" hint={modes.find(({ value }) => value === permissionMode)?.hint}>
        {(id) => (
          <Select id={id} value={permissionMode} options={modes} onChange={(permissionMode) => change({ permissionMode })} />
        )}
      </Field>
    </>
  );
}
