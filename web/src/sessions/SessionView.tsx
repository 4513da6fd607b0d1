import { Page } from "../app/Page";
import { usePlace } from "../app/place";
import { Workspace } from "../app/Workspace";
import { Composer } from "../composer/Composer";
import { Requests } from "../requests/Requests";
import { Timeline } from "../timeline/Timeline";
import { Failure, Loading } from "../ui/State";
import { SessionBar } from "./SessionBar";
import styles from "./SessionView.module.css";
import { useSession } from "./store";

export function SessionView({ id }: { id: string }) {
  const { session, error } = useSession(id);
  const { thread = "" } = usePlace();
  if (error || !session) return <Page title="Session">{error ? <Failure error={error} /> : <Loading />}</Page>;
  return (
    <Workspace session={session}>
      <SessionBar session={session} />
      <div className={styles.timeline}>
        <Timeline key={thread} session={session} threadId={thread} />
      </div>
      <div className={styles.dock}>
        <Requests session={session} />
        <Composer session={session} />
      </div>
    </Workspace>
  );
}
