import { useCall } from "../api/client";
import type { Agent } from "../api/generated";
import { AgentCard } from "../sessions/AgentCard";
import { agentOptions, describeMode, effortOptions, modelOptions, modeOptions, useAgent } from "../sessions/options";
import { Field, Select } from "../ui/Field";
import { FieldRow } from "../ui/Form";
import { type AgentChoice, choiceOf } from "./choice";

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
              onChange={(agent) => onChange(choiceOf(agent, permissionMode))}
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
      <Field label="Permissions" hint={describeMode(permissionMode)?.hint}>
        {(id) => (
          <Select
            id={id}
            value={permissionMode}
            options={modeOptions(agent)}
            onChange={(permissionMode) => change({ permissionMode })}
          />
        )}
      </Field>
    </>
  );
}
