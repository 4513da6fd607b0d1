import { KeyRound } from "lucide-react";
import { lazy, Suspense } from "react";
import { Redirect, Route, Switch } from "wouter";
import { useLink } from "../api/client";
import { SessionView } from "../sessions/SessionView";
import { CommandLine } from "../ui/Copy";
import { Empty, Loading, Spinner } from "../ui/State";
import styles from "./App.module.css";
import { Boundary } from "./Boundary";
import { Workspace } from "./Workspace";

const Settings = lazy(() => import("../settings/Settings"));

export function App() {
  const link = useLink();
  if (link === "signedOut") return <SignedOut />;
  return (
    <div className={styles.app}>
      {link === "offline" && (
        <div role="alert" className={styles.offline}>
          <Spinner />
          Connection lost. Reconnecting…
        </div>
      )}
      <div className={styles.columns}>
        <main className={styles.main}>
          <Boundary>
            <Suspense fallback={<Loading />}>
              <Switch>
                <Route path="/s/:id">{({ id }) => <SessionView key={id} id={id} />}</Route>
                <Route path="/view">
                  <Workspace />
                </Route>
                <Route path="/settings" component={Settings} />
                <Route path="/" />
                <Redirect to="/" replace />
              </Switch>
            </Suspense>
          </Boundary>
        </main>
      </div>
    </div>
  );
}

function SignedOut() {
  return (
    <main className={styles.app}>
      <Empty icon={KeyRound} title="Sign in with a new link">
        <p>A link works once, and a sign-in lasts until Homebase stops. Run this on the computer where it runs:</p>
        <CommandLine>homebase open</CommandLine>
      </Empty>
    </main>
  );
}
