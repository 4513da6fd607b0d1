import { Ellipsis, FileDiff, FolderOpen } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { useLink } from "../api/client";
import type { Session } from "../api/generated";
import { BackToList } from "../app/Back";
import { usePlace } from "../app/place";
import { baseName } from "../text/format";
import { Bar } from "../ui/Bar";
import { Button, LinkButton } from "../ui/Button";
import { useProject, worktreeName } from "./groups";
import { agentName } from "./options";

const SessionMenu = lazy(() => import("./SessionMenu"));

export function SessionBar({ session }: { session: Session }) {
  const project = useProject(session.projectId);
  const place = usePlace();
  const facts = new Set([
    session.archived ? "Archived" : "",
    baseName(project?.directory ?? ""),
    worktreeName(project, session.projectDirectory),
    session.subfolder,
    agentName(session.agent),
    session.profile,
  ]);
  const toggle = (pane: "files" | "changes") => {
    const open = place.pane?.pane === pane;
    return { href: place.to({ pane: open ? undefined : { pane } }), "aria-current": open };
  };
  return (
    <Bar leading={<BackToList />} title={session.title || "New session"} subtitle={[...facts].filter(Boolean).join(" · ")}>
      <LinkButton icon={FolderOpen} label="Files" {...toggle("files")} />
      <LinkButton icon={FileDiff} label="Changes" {...toggle("changes")} />
      <MenuOnDemand session={session} />
    </Bar>
  );
}

/** The menu's library would be a quarter of a session's JavaScript, so a plain button stands in until its first press. */
function MenuOnDemand({ session }: { session: Session }) {
  const [pressed, setPressed] = useState(false);
  // A browser may never fetch a module again once that has failed.
  const online = useLink() === "online";
  const button = (
    <Button icon={Ellipsis} label="Session actions" aria-haspopup="menu" disabled={!online} onClick={() => setPressed(true)} />
  );
  return <Suspense fallback={button}>{pressed ? <SessionMenu session={session} /> : button}</Suspense>;
}
