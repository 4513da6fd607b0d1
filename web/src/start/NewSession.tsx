import { FolderPlus } from "lucide-react";
import { useState } from "react";
import { Redirect, useLocation } from "wouter";
import { transport, useAction, useCall } from "../api/client";
import type { Agent, Project } from "../api/generated";
import { Page } from "../app/Page";
import { newSessionHref, sessionHref, usePlace } from "../app/place";
import { worktreeName } from "../sessions/groups";
import { useAgents } from "../sessions/options";
import { TrustNote } from "../sessions/TrustNote";
import { baseName } from "../text/format";
import { Button } from "../ui/Button";
import { Actions } from "../ui/Dialog";
import { Field, Input, Select, TextArea } from "../ui/Field";
import { FieldRow, Form } from "../ui/Form";
import { Loaded } from "../ui/State";
import { stored } from "../ui/stored";
import { AgentFields } from "./AgentFields";
import { type AgentChoice, initialChoice } from "./choice";
import { FolderPicker } from "./FolderPicker";
import { Importable } from "./Importable";
import { ProjectNote } from "./ProjectNote";
import styles from "./Start.module.css";
import { useStartNotices } from "./StartNotices";
import { SubfolderField } from "./SubfolderField";

/** The task as typed so far, and the last session's choices. */
const useForm = stored<{ text: string; projectId?: string; agent?: Agent }>("newSession", { text: "" });

const newWorktree = "";

/** The folder last chosen in the picker. It outlives the form, which starts anew with each project. */
interface Picked {
  worktree: string;
  subfolder: string;
}

export default function NewSession() {
  const { dir } = usePlace();
  const [picked, setPicked] = useState<Picked>();
  const lastProjectId = useForm((form) => form.projectId);
  return (
    <Page title="New session">
      <Loaded query={useCall("project.list", {})}>
        {({ projects }) => {
          const project =
            projects.find(({ directory, worktrees }) => directory === dir || worktrees.some((tree) => tree.directory === dir)) ??
            projects.find(({ id }) => id === lastProjectId) ??
            projects[0];
          return project ? (
            <SessionForm key={project.directory} project={project} projects={projects} picked={picked} onPicked={setPicked} />
          ) : (
            <Redirect to="/" replace />
          );
        }}
      </Loaded>
    </Page>
  );
}

interface FormProps {
  project: Project;
  projects: Project[];
  picked?: Picked;
  onPicked(picked: Picked): void;
}

function SessionForm({ project, projects, picked, onPicked }: FormProps) {
  const [, navigate] = useLocation();
  const { dir } = usePlace();
  const { text, agent: lastAgent } = useForm();
  const agents = useAgents().data?.agents;
  const [chosen, setChosen] = useState<AgentChoice>();
  const choice = chosen ?? initialChoice(project, lastAgent, agents);
  const main = project.worktrees[0]?.directory ?? project.directory;
  const [directory, setDirectory] = useState(project.worktrees.find((tree) => tree.directory === dir)?.directory ?? main);
  const [subfolder, setSubfolder] = useState(picked?.worktree === dir ? (picked?.subfolder ?? "") : "");
  const [branch, setBranch] = useState("");
  const [base, setBase] = useState("");
  const [picking, setPicking] = useState(false);

  const start = useAction(async () => {
    const inNewWorktree = directory === newWorktree;
    const { session, notices } = await transport.call("session.start", {
      // An empty profile would mean the project's.
      session: { projectDirectory: directory || main, subfolder, ...choice, profile: choice.profile || "default" },
      ...(inNewWorktree && { branch, base }),
      text,
    });
    if (!session) return;
    useStartNotices.setState({ [session.id]: notices });
    // The user may have gone on to something else during a long checkout.
    useForm.setState((form) => ({ text: form.text === text ? "" : form.text, projectId: project.id, agent: choice.agent }));
    if (location.pathname === "/new") navigate(sessionHref(session.id), { replace: true });
  });

  const worktrees = project.worktrees.map((tree) => ({ value: tree.directory, label: worktreeName(project, tree.directory) }));
  const goTo = (directory: string) => navigate(newSessionHref(directory), { replace: true });
  const goToAdded = (worktree: string, subfolder: string) => {
    onPicked({ worktree, subfolder });
    goTo(worktree);
    if (project.worktrees.some((tree) => tree.directory === worktree)) {
      setDirectory(worktree);
      setSubfolder(subfolder);
    }
  };
  return (
    <>
      <Form action={start}>
        <Field label="Task">
          {(id) => (
            <TextArea
              id={id}
              rows={4}
              autoFocus
              readOnly={start.isPending}
              placeholder="What should the agent do? You can also say so later."
              value={text}
              onChange={(event) => useForm.setState({ text: event.target.value })}
              onKeyDown={(event) => {
                if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.form?.requestSubmit();
              }}
            />
          )}
        </Field>
        <FieldRow>
          <Field label="Project">
            {(id) => (
              <div className={styles.withButton}>
                <Select
                  id={id}
                  value={project.directory}
                  options={projects.map(({ directory }) => ({ value: directory, label: baseName(directory) }))}
                  onChange={goTo}
                />
                <Button icon={FolderPlus} label="Add a project" onClick={() => setPicking(true)} />
              </div>
            )}
          </Field>
          <Field label="Worktree">
            {(id) => (
              <Select
                id={id}
                value={directory}
                options={[...worktrees, { value: newWorktree, label: "New worktree…" }]}
                onChange={setDirectory}
              />
            )}
          </Field>
          <SubfolderField projectId={project.id} worktree={directory || main} value={subfolder} onChange={setSubfolder} />
        </FieldRow>
        <ProjectNote project={project} />
        {directory === newWorktree && (
          <FieldRow>
            <Field label="New branch">
              {(id) => <Input id={id} required value={branch} onChange={(event) => setBranch(event.target.value)} />}
            </Field>
            <Field label="Starting from">
              {(id) => (
                <Input
                  id={id}
                  placeholder={worktreeName(project, main)}
                  value={base}
                  onChange={(event) => setBase(event.target.value)}
                />
              )}
            </Field>
          </FieldRow>
        )}
        <fieldset disabled={start.isPending} style={{ display: "contents" }}>
          <AgentFields choice={choice} onChange={setChosen} />
        </fieldset>
        <TrustNote project={project} directory={directory || main} subfolder={subfolder} />
        <Actions>
          <Button type="submit" kind="primary" disabled={start.isPending}>
            Start session
          </Button>
        </Actions>
      </Form>
      {directory && <Importable directory={directory} subfolder={subfolder} />}
      {picking && <FolderPicker onAdded={goToAdded} onClose={() => setPicking(false)} />}
    </>
  );
}
