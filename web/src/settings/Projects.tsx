import { FolderInput, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { refresh, transport, useAction, useCall } from "../api/client";
import { computer } from "../api/computer";
import type { Project, Trust } from "../api/generated";
import { Cards, Section } from "../app/Page";
import { AgentFields } from "../start/AgentFields";
import { type AgentChoice, choiceOf, noChoice, projectChoice } from "../start/choice";
import MoveProject from "../start/MoveProject";
import { baseName, relativeTo } from "../text/format";
import { Button } from "../ui/Button";
import { Confirm } from "../ui/Confirm";
import { Actions, Dialog } from "../ui/Dialog";
import { Field, Input, type Option, Select } from "../ui/Field";
import { Form } from "../ui/Form";
import { Loaded, Note } from "../ui/State";
import { Entry } from "./Entry";

const trustNames: Record<Trust, string> = {
  TRUST_UNSPECIFIED: "Not trusted yet",
  TRUST_GRANTED: "Trusted",
  TRUST_REFUSED: "Not trusted",
};

export function Projects() {
  const [editing, setEditing] = useState<Project>();
  const [moving, setMoving] = useState<Project>();
  const [removing, setRemoving] = useState<Project>();
  return (
    <Section title="Projects">
      <Loaded query={useCall("project.list", {})}>
        {({ projects }) => (
          <Cards>
            {!projects.length && <Entry title="No projects yet" detail="Add one when you start a session." />}
            {projects.map((project) => (
              <Entry
                key={project.id}
                title={baseName(project.directory)}
                detail={`${project.missing ? "Missing" : trustNames[project.trust]} · ${project.directory}`}
              >
                <Button icon={Pencil} label={`Edit ${baseName(project.directory)}`} onClick={() => setEditing(project)} />
                <Button
                  icon={FolderInput}
                  label={`Locate ${baseName(project.directory)} after a move`}
                  onClick={() => setMoving(project)}
                />
                <Button icon={Trash2} label={`Remove ${baseName(project.directory)}`} onClick={() => setRemoving(project)} />
              </Entry>
            ))}
          </Cards>
        )}
      </Loaded>
      {editing && <EditProject project={editing} onClose={() => setEditing(undefined)} />}
      {moving && <MoveProject project={moving} onClose={() => setMoving(undefined)} />}
      {removing && <RemoveProject project={removing} onClose={() => setRemoving(undefined)} />}
    </Section>
  );
}

function RemoveProject({ project: { directory }, onClose }: { project: Project; onClose(): void }) {
  const remove = useAction(async () => {
    await transport.call("project.remove", { directory });
    await refresh("project.list", "session.get", "session.list");
    onClose();
  });
  return (
    <Confirm title={`Remove ${baseName(directory)}?`} action={remove} yes="Remove" no="Keep it" onClose={onClose}>
      <p>
        Its sessions are archived, and its trust and default permissions are forgotten. No file is touched, and you can add it
        again.
      </p>
    </Confirm>
  );
}

function EditProject({ project, onClose }: { project: Project; onClose(): void }) {
  const [trust, setTrust] = useState(project.trust);
  const [setupCommand, setSetupCommand] = useState(project.settings?.setupCommand ?? "");
  const [defaults, setDefaults] = useState(() => projectChoice(project));
  const [defaultsChanged, setDefaultsChanged] = useState(false);
  const save = useAction(async () => {
    const projectId = project.id;
    await transport.call("project.update", {
      projectId,
      ...(!computer && { setupCommand }),
      ...(defaultsChanged && (defaults ?? noChoice)),
    });
    if (trust !== project.trust) await transport.call("project.trust", { projectId, trusted: trust === "TRUST_GRANTED" });
    await refresh("project.list", "agent.listCommands");
    onClose();
  });
  const changeDefaults = (choice?: AgentChoice) => {
    setDefaults(choice);
    setDefaultsChanged(true);
  };

  const trusts = [...new Set<Trust>([project.trust, "TRUST_GRANTED", "TRUST_REFUSED"])];
  return (
    <Dialog title={baseName(project.directory)} onClose={onClose}>
      <Form action={save}>
        {computer && <Note tone="info">Trust and the set-up command are changed on {computer.name} itself.</Note>}
        <Field label="Trust" hint={trustHint(project)}>
          {(id) => (
            <Select<Trust>
              id={id}
              disabled={!!computer}
              value={trust}
              options={trusts.map((value) => ({ value, label: trustNames[value] }))}
              onChange={setTrust}
            />
          )}
        </Field>
        <Field label="Set-up command" hint="Runs in each new worktree, if the project is trusted.">
          {(id) => (
            <Input
              id={id}
              disabled={!!computer}
              spellCheck={false}
              value={setupCommand}
              onChange={(event) => setSetupCommand(event.target.value)}
            />
          )}
        </Field>
        <Field label="New sessions">
          {(id) => (
            <Select
              id={id}
              value={defaults ? "own" : "none"}
              options={defaultKinds}
              onChange={(kind) => changeDefaults(kind === "own" ? choiceOf() : undefined)}
            />
          )}
        </Field>
        {defaults && <AgentFields choice={defaults} onChange={changeDefaults} />}
        <Actions>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" kind="primary" disabled={save.isPending}>
            Save
          </Button>
        </Actions>
      </Form>
    </Dialog>
  );
}

const defaultKinds: Option[] = [
  { value: "none", label: "Have no defaults" },
  { value: "own", label: "Start with these choices" },
];

function trustHint({ worktrees }: Project): string {
  const found = new Set(
    worktrees.flatMap(({ directory, agentSettings }) => agentSettings.map((path) => relativeTo(directory, path))),
  );
  return `A trusted project’s agent settings can run commands as you. It has ${[...found].join(", ") || "none now"}.`;
}
