import { lazy, type ReactNode, Suspense } from "react";
import { Redirect, Route, Switch, useLocation } from "wouter";
import { useLink } from "../api/client";
import { SessionView } from "../sessions/SessionView";
import { Sidebar } from "../sessions/Sidebar";
import { useSessions } from "../sessions/store";
import { FilesToShare } from "../ui/FilesToShare";
import { usePhone } from "../ui/media";
import { Loading, Spinner } from "../ui/State";
import styles from "./App.module.css";
import { ErrorBoundary } from "./ErrorBoundary";
import { Shortcuts } from "./Shortcuts";
import { useTabTitle } from "./title";
import { Workspace } from "./Workspace";

const Home = lazy(() => import("../start/Home"));
const NewSession = lazy(() => import("../start/NewSession"));
const Search = lazy(() => import("../sessions/Search"));
const Settings = lazy(() => import("../settings/Settings"));

/** What differs between a computer's own page and a paired device's. */
export interface AppSlots {
  signedOut: ReactNode;
  /** Says why there is no connection. */
  offline: ReactNode;
  /** Replaces the app while no connection has ever been made. */
  neverConnected?: ReactNode;
  /** Shows above every screen. */
  notices?: ReactNode;
  routes?: ReactNode;
}

export function App({ signedOut, offline, neverConnected, notices, routes }: AppSlots) {
  const link = useLink();
  const loaded = useSessions((sessions) => sessions.loaded);
  useTabTitle();
  if (link === "signedOut") return <main className={styles.app}>{signedOut}</main>;
  if (link === "offline" && !loaded && neverConnected) return <main className={styles.app}>{neverConnected}</main>;
  return (
    <div className={styles.app}>
      {link === "offline" && (
        <div role="alert" className={styles.offline}>
          <Spinner />
          {offline}
        </div>
      )}
      {notices}
      <FilesToShare />
      <Columns routes={routes} />
      <Shortcuts />
    </div>
  );
}

/** A phone shows one column: the sessions, or the first screen until there are any. */
function Columns({ routes }: { routes: ReactNode }) {
  const [path] = useLocation();
  const phone = usePhone();
  const listOnly = useSessions(({ byId, loaded }) => phone && path === "/" && (!loaded || Object.keys(byId).length > 0));
  return (
    <div className={styles.columns}>
      {(listOnly || !phone) && <Sidebar />}
      {!listOnly && (
        <main className={styles.main}>
          <ErrorBoundary key={path}>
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
                {routes}
                <Redirect to="/" replace />
              </Switch>
            </Suspense>
          </ErrorBoundary>
        </main>
      )}
    </div>
  );
}
