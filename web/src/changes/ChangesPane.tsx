import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ArrowUpFromLine, FileCheck, GitCommitHorizontal, RotateCw } from "lucide-react";
import { type MouseEvent, useState } from "react";
import { useLocation } from "wouter";
import { transport } from "../api/client";
import type { Session } from "../api/generated";
import { PaneBar } from "../app/PaneBar";
import { usePlace } from "../app/place";
import { addToDraft } from "../composer/drafts";
import { Button, LinkButton } from "../ui/Button";
import { Empty, Loaded } from "../ui/State";
import styles from "./Changes.module.css";
import { readChanges, type Scope } from "./changes";
import { DiffList } from "./DiffList";

const scopes: Record<Scope, { label: string; nothing: string }> = {
  turn: { label: "Last turn", nothing: "No edits in the last turn" },
  working: { label: "Working tree", nothing: "Everything is committed" },
  branch: { label: "Branch", nothing: "No changes on this branch" },
};

const commitPrompt = "Commit the changes in the working tree, with a message that says what changed and why.";
const pushPrompt = "Push this branch, and set its upstream if it has none.";

export default function ChangesPane({ session, scope: named, path }: { session: Session; scope?: string; path?: string }) {
  const scope = named === "working" || named === "branch" ? named : "turn";
  const place = usePlace();
  const [, navigate] = useLocation();
  const [refreshes, setRefreshes] = useState(0);
  // This changes when a run or its background work ends, even a run too short to be seen running.
  const version = `${session.activeRun?.id ?? session.activeAt} ${session.backgroundRunIds} ${refreshes}`;
  const { projectDirectory } = session;
  const branch = useQuery({
    queryKey: ["branch", projectDirectory, version],
    queryFn: async ({ signal }) => (await transport.call("files.gitStatus", { projectDirectory }, signal)).branch,
    placeholderData: keepPreviousData,
  }).data;

  const draftPrompt = (prompt: string) => (event: MouseEvent) => {
    addToDraft(session.id, prompt);
    const sessionColumn = event.currentTarget.closest("section")?.previousElementSibling;
    if (sessionColumn && getComputedStyle(sessionColumn).visibility === "hidden") navigate(place.to({ pane: undefined }));
  };

  return (
    <>
      <PaneBar title="Changes" subtitle={branch}>
        <Button icon={RotateCw} label="Refresh" onClick={() => setRefreshes(refreshes + 1)} />
      </PaneBar>
      <nav aria-label="Which changes" className={styles.scopes}>
        {Object.entries(scopes).map(([name, { label }]) => (
          <LinkButton
            key={name}
            kind="quiet"
            replace
            aria-current={name === scope}
            href={place.to({ pane: { pane: "changes", scope: name } })}
          >
            {label}
          </LinkButton>
        ))}
      </nav>
      <div className={styles.body}>
        <Changes key={scope} session={session} scope={scope} path={path} version={version} />
      </div>
      <div className={styles.actions}>
        <Button icon={GitCommitHorizontal} onClick={draftPrompt(commitPrompt)}>
          Commit…
        </Button>
        <Button icon={ArrowUpFromLine} onClick={draftPrompt(pushPrompt)}>
          Push…
        </Button>
      </div>
    </>
  );
}

function Changes({ session, scope, path, version }: { session: Session; scope: Scope; path?: string; version: string }) {
  const [whole, setWhole] = useState<string[]>([]);
  const [encoding, setEncoding] = useState("");
  const changes = useQuery({
    queryKey: ["changes", session.id, scope, whole, encoding, version],
    queryFn: ({ signal }) => readChanges(session, scope, { whole, encoding }, signal),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return (
    <Loaded query={changes}>
      {({ files, base, truncated }) => {
        const remarks = [
          scope === "turn" && "Changes made by commands show only in the working tree.",
          base && `Commits since ${base}.`,
          truncated && "There are more files than can be listed.",
        ];
        const remark = remarks.filter(Boolean).join(" ");
        if (files.length === 0) {
          return (
            <Empty icon={FileCheck} title={scopes[scope].nothing}>
              <p>{scope === "branch" ? `It does not differ from ${base}.` : remark}</p>
            </Empty>
          );
        }
        const expander = (cut: string) => (scope === "turn" || whole.includes(cut) ? undefined : () => setWhole([...whole, cut]));
        return (
          <DiffList
            sessionId={session.id}
            files={files}
            remark={remark}
            target={path}
            expander={expander}
            encoding={encoding}
            onEncoding={setEncoding}
          />
        );
      }}
    </Loaded>
  );
}
