import { MessageSquare } from "lucide-react";
import { useEffect, useState } from "react";
import { useStore } from "zustand";
import type { Session } from "../api/generated";
import { usePlace } from "../app/place";
import { agentName } from "../sessions/options";
import { baseName } from "../text/format";
import { Empty, Failure, Loading } from "../ui/State";
import { Feed } from "./feed";
import { Rows } from "./Rows";
import { ThreadBar } from "./Subagent";
import styles from "./Timeline.module.css";

interface Props {
  session: Session;
  threadId: string;
}

export function Timeline({ session, threadId }: Props) {
  const [feed, setFeed] = useState<Feed>();
  const [attempt, setAttempt] = useState(0);
  const { row } = usePlace();

  // biome-ignore lint/correctness/useExhaustiveDependencies: Another attempt starts afresh.
  useEffect(() => {
    const shown = new AbortController();
    const feed = new Feed({ appSessionId: session.id, threadId }, shown.signal);
    feed.start();
    setFeed(feed);
    return () => shown.abort();
  }, [session.id, threadId, attempt]);

  useEffect(() => {
    if (row) feed?.reveal(row);
  }, [feed, row]);

  return (
    <>
      {threadId && <ThreadBar sessionId={session.id} threadId={threadId} />}
      {feed && <Content feed={feed} session={session} threadId={threadId} onRetry={() => setAttempt(attempt + 1)} />}
    </>
  );
}

function Content({ feed, session, threadId, onRetry }: Props & { feed: Feed; onRetry(): void }) {
  const { view, error } = useStore(feed.store);
  if (error) {
    return (
      <div className={styles.failed}>
        <Failure error={error} onRetry={onRetry} />
      </div>
    );
  }
  if (!view) return <Loading />;
  if (!view.rows.length && !view.hasOlder && !view.hasNewer && !threadId && session.state === "SESSION_STATE_IDLE") {
    return (
      <div className={styles.empty}>
        <Empty icon={MessageSquare} title="No messages yet">
          <p>
            Tell {agentName(session.agent)} what to do in {baseName(session.projectDirectory)}.
          </p>
        </Empty>
      </div>
    );
  }
  return <Rows key={view.epoch} feed={feed} view={view} session={session} threadId={threadId} />;
}
