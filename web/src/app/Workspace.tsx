import { lazy, type ReactNode, Suspense } from "react";
import type { Session } from "../api/generated";
import { LinkButton } from "../ui/Button";
import { Loading, Note } from "../ui/State";
import { ErrorBoundary } from "./ErrorBoundary";
import { type Pane, usePlace } from "./place";
import styles from "./Workspace.module.css";

const FilesPane = lazy(() => import("../files/FilesPane"));
const ChangesPane = lazy(() => import("../changes/ChangesPane"));
const ReadPane = lazy(() => import("../files/ReadPane"));
const OutputPane = lazy(() => import("../output/OutputPane"));
const CommandsPane = lazy(() => import("../output/CommandsPane"));

/** A session and the pane that the URL names: side by side if there is room, and otherwise the pane alone. */
export function Workspace({ session, children }: { session?: Session; children?: ReactNode }) {
  const { pane, dir, to } = usePlace();
  return (
    <div className={styles.workspace}>
      {children && <div className={styles.session}>{children}</div>}
      {pane && (
        <section aria-label="Pane" className={styles.pane}>
          <ErrorBoundary key={pane.pane}>
            <Suspense fallback={<Loading />}>
              <PaneContent pane={pane} session={session} directory={session?.projectDirectory ?? dir ?? ""} />
            </Suspense>
          </ErrorBoundary>
          {session?.state === "SESSION_STATE_WAITING" && (
            <div className={styles.waiting}>
              <Note tone="warning" actions={<LinkButton href={to({ pane: undefined })}>Answer</LinkButton>}>
                The agent is waiting for you.
              </Note>
            </div>
          )}
        </section>
      )}
    </div>
  );
}

function PaneContent({ pane, session, directory }: { pane: Pane; session?: Session; directory: string }) {
  switch (pane.pane) {
    case "files":
      return <FilesPane directory={directory} path={pane.path ?? ""} line={Number(pane.line) || undefined} />;
    case "read":
      return <ReadPane url={pane.url} />;
    case "changes":
      return session && <ChangesPane session={session} scope={pane.scope} path={pane.path} />;
    case "output":
      return session && <OutputPane key={pane.output} session={session} rowId={pane.output} />;
    case "commands":
      return session && <CommandsPane session={session} find={pane.find} how={pane.how} />;
  }
}
