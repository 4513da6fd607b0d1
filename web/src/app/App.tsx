import { KeyRound } from "lucide-react";
import { lazy, Suspense } from "react";
import { Redirect, Route, Switch, useLocation } from "wouter";
import { useLink } from "../api/client";
import { SessionView } from "../sessions/SessionView";
import { Sidebar } from "../sessions/Sidebar";
import { useSessions } from "../sessions/store";
import { CommandLine } from "../ui/Copy";
import { usePhone } from "../ui/media";
import { Empty, Loading, Spinner } from "../ui/State";
import styles from "./App.module.css";
import { Boundary } from "./Boundary";
import { Shortcuts } from "./Shortcuts";
import { useTabTitle } from "./title";
import { Workspace } from "./Workspace";

const Home = lazy(() => import("../start/Home"));
const NewSession = lazy(() => import("../start/NewSession"));
const Search = lazy(() => import("../sessions/Search"));
const Settings = lazy(() => import("../settings/Settings"));

export function App() {
  const link = useLink();
  useTabTitle();
  if (link === "signedOut") return <SignedOut />;
  return (
    <div className={styles.app}>
      {link === "offline" && (
        <div role="alert" className={styles.offline}>
          <Spinner />
          Connection lost. Reconnecting…
        </div>
      )}
      <Columns />
      <Shortcuts />
    </div>
  );
}

/** A phone shows one column: the sessions, or the first screen until there are any. */
function Columns() {
  const [path] = useLocation();
  const phone = usePhone();
  const listOnly = useSessions(({ byId, loaded }) => phone && path === "/" && (!loaded || Object.keys(byId).length > 0));
  return (
    <div className={styles.columns}>
      {(listOnly || !phone) && <Sidebar />}
      {!listOnly && (
        <main className={styles.main}>
          <Boundary key={path}>
            <Suspense fallback={<Loading />}>
              <Switch>
                <Route path="/" component={Home} />
                <Route path="/new" component={NewSession} />
                <Route path="/search" component={Search} />
                <Route path="/settings" component={Settings} />
                <Route path="/s/:id">{({ id }) => <SessionView id={id} />}</Route>
                <Route path="/view">
                  <Workspace />
                </Route>
                <Redirect to="/" replace />
              </Switch>
            </Suspense>
          </Boundary>
        </main>
      )}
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
