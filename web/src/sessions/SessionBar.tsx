import { FileDiff, FolderOpen } from "lucide-react";
import { lazy, Suspense } from "react";
import type { Session } from "../api/generated";
import { BackToList } from "../app/Back";
import { usePlace } from "../app/place";
import { baseName } from "../text/format";
import { Bar } from "../ui/Bar";
import { LinkButton } from "../ui/Button";
import { useProject, worktreeName } from "./groups";
import { agentName } from "./options";
import styles from "./SessionView.module.css";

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
      <Suspense fallback={<span className={styles.menuPlace} />}>
        <SessionMenu session={session} />
      </Suspense>
    </Bar>
  );
}
