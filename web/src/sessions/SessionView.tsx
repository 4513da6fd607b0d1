import { lazy, Suspense } from "react";
import type { Session } from "../api/generated";
import { Page } from "../app/Page";
import { usePlace } from "../app/place";
import { Workspace } from "../app/Workspace";
import { Composer } from "../composer/Composer";
import { messageText, useDraft } from "../composer/drafts";
import { useAttend } from "../push/attend";
import { Requests } from "../requests/Requests";
import { SessionProjectNote } from "../start/ProjectNote";
import { StartNotices } from "../start/StartNotices";
import { WorkingFolder } from "../text/Markdown";
import { Timeline } from "../timeline/Timeline";
import { TextArea } from "../ui/Field";
import { Failure, Loading } from "../ui/State";
import { useMarkSeen } from "./attention";
import { useProject } from "./groups";
import { SessionBar } from "./SessionBar";
import styles from "./SessionView.module.css";
import { useSession } from "./store";
import { TrustNote } from "./TrustNote";

const SetupView = lazy(() => import("../start/SetupView"));

export function SessionView({ id }: { id: string }) {
  const { session, error } = useSession(id);
  if (error || !session) return <Page title="Session">{error ? <Missing id={id} error={error} /> : <Loading />}</Page>;
  return (
    <Workspace session={session}>
      <SessionColumn session={session} />
    </Workspace>
  );
}

function Missing({ id, error }: { id: string; error: Error }) {
  const draft = messageText(useDraft(id));
  return (
    <>
      <Failure error={error} />
      {draft && <TextArea readOnly aria-label="Your draft" rows={8} value={draft} />}
    </>
  );
}

function SessionColumn({ session }: { session: Session }) {
  const { thread = "" } = usePlace();
  const project = useProject(session.projectId);
  useMarkSeen(session);
  useAttend(session.id);
  return (
    <WorkingFolder value={session.subfolder}>
      <SessionBar session={session} />
      <div className={styles.timeline}>
        {session.setupId ? (
          <Suspense fallback={<Loading />}>
            <SetupView session={session} />
          </Suspense>
        ) : (
          <Timeline key={thread} session={session} threadId={thread} />
        )}
      </div>
      <div className={styles.dock}>
        {/* A message that finds the folder missing holds the queue, which is the time to look again. */}
        <SessionProjectNote key={[session.projectId, session.holdReason, session.archived].join()} session={session} />
        {session.state === "SESSION_STATE_IDLE" && (
          <TrustNote project={project} directory={session.projectDirectory} subfolder={session.subfolder} />
        )}
        <StartNotices sessionId={session.id} />
        <Requests session={session} />
        <Composer session={session} />
      </div>
    </WorkingFolder>
  );
}
