import { Plus, RefreshCw, Trash2 } from "lucide-react";
import { useState } from "react";
import { refresh, transport, useAction } from "../api/client";
import { computer } from "../api/computer";
import { type Agent, type AgentStatus, agents as descriptors } from "../api/generated";
import { Cards, Section } from "../app/Page";
import { AgentCard } from "../sessions/AgentCard";
import { agentOptions, useAgents } from "../sessions/options";
import { Button } from "../ui/Button";
import { Confirm } from "../ui/Confirm";
import { Actions, Dialog } from "../ui/Dialog";
import { Field, Input, Select } from "../ui/Field";
import { FieldRow, Form } from "../ui/Form";
import { Failure, Loaded, Note } from "../ui/State";

export function Profiles() {
  const agents = useAgents();
  const [adding, setAdding] = useState(false);
  const [removing, setRemoving] = useState<AgentStatus>();
  const actions = (
    <Actions>
      <Button icon={RefreshCw} label="Check again" disabled={agents.isFetching} onClick={() => void agents.refetch()} />
      {!computer && (
        <Button icon={Plus} onClick={() => setAdding(true)}>
          Add profile
        </Button>
      )}
    </Actions>
  );
  const removeButton = (status: AgentStatus) =>
    !computer &&
    status.profile && <Button icon={Trash2} label={`Remove ${status.profile}`} onClick={() => setRemoving(status)} />;
  return (
    <Section title="Profiles" actions={actions}>
      <Loaded query={agents}>
        {({ agents }) => (
          <Cards>
            {agents.map((status) => (
              <li key={`${status.agent} ${status.profile}`}>
                <AgentCard status={status} actions={removeButton(status)}>
                  {(status.credentialVariable || status.preferEnvironment) && <PayWith status={status} />}
                </AgentCard>
              </li>
            ))}
          </Cards>
        )}
      </Loaded>
      {computer && <Note tone="info">Profiles are added and removed on {computer.name} itself.</Note>}
      {adding && <AddProfile onClose={() => setAdding(false)} />}
      {removing && <RemoveProfile status={removing} onClose={() => setRemoving(undefined)} />}
    </Section>
  );
}

function PayWith({ status: { agent, profile, credentialVariable, preferEnvironment } }: { status: AgentStatus }) {
  const choose = useAction(async (choice: string) => {
    await transport.call("profile.update", { agent, name: profile, preferEnvironment: choice === "environment" });
    await refresh("profile.list", "agent.list");
  });
  const options = [
    { value: "sign-in", label: "Its own sign-in, if it has one" },
    { value: "environment", label: credentialVariable || "A key in the environment" },
  ];
  const stored = preferEnvironment ? "environment" : "sign-in";
  return (
    <>
      <Field label="Pay with">
        {(id) => (
          <Select
            id={id}
            value={choose.isPending ? choose.variables : stored}
            options={options}
            disabled={choose.isPending}
            onChange={choose.mutate}
          />
        )}
      </Field>
      {choose.error && <Failure error={choose.error} onRetry={() => choose.mutate(choose.variables)} />}
    </>
  );
}

function AddProfile({ onClose }: { onClose(): void }) {
  const [agent, setAgent] = useState(descriptors[0].id);
  const [name, setName] = useState("");
  const [directory, setDirectory] = useState("");
  const add = useAction(async () => {
    await transport.call("profile.add", { agent, name, directory });
    await refresh("profile.list", "agent.list");
    onClose();
  });
  return (
    <Dialog title="Add a profile" onClose={onClose}>
      <Form action={add}>
        <p>A profile is another account with an agent, with its own sign-in, settings and history.</p>
        <FieldRow>
          <Field label="Agent">
            {(id) => <Select<Agent> id={id} value={agent} options={agentOptions} onChange={setAgent} />}
          </Field>
          <Field label="Name" hint="Lower-case letters, digits and . _ -">
            {(id) => (
              <Input
                id={id}
                required
                pattern="[a-z0-9][a-z0-9._\-]{0,63}"
                value={name}
                onChange={(event) => setName(event.target.value)}
              />
            )}
          </Field>
        </FieldRow>
        <Field label="Folder" hint="The full path of a config folder that you have. Leave it empty for a new one.">
          {(id) => <Input id={id} pattern="/.*" value={directory} onChange={(event) => setDirectory(event.target.value)} />}
        </Field>
        <Actions>
          <Button type="submit" kind="primary" disabled={add.isPending}>
            Add
          </Button>
        </Actions>
      </Form>
    </Dialog>
  );
}

function RemoveProfile({ status: { agent, profile }, onClose }: { status: AgentStatus; onClose(): void }) {
  const remove = useAction(async () => {
    await transport.call("profile.remove", { agent, name: profile });
    await refresh("profile.list", "agent.list");
    onClose();
  });
  return (
    <Confirm title={`Remove ${profile}?`} action={remove} yes="Remove" onClose={onClose}>
      <p>Its folder stays, with the sign-in and the history.</p>
    </Confirm>
  );
}
