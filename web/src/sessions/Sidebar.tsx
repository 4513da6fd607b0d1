import { CircleAlert, CircleDot, Dot, GitBranch, Hand, Laptop, Plus, Search, Settings, SquarePen } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link, useRoute } from "wouter";
import { useCall, useLink } from "../api/client";
import { computer } from "../api/computer";
import type { Session } from "../api/generated";
import { newSessionHref, sessionHref } from "../app/place";
import { baseName, shortTime } from "../text/format";
import { Bar } from "../ui/Bar";
import { LinkButton } from "../ui/Button";
import { Failure, Loading, Spinner } from "../ui/State";
import { type Mark, markLabels, markOf, useSeen } from "./attention";
import { type ProjectGroup, useGroups } from "./groups";
import styles from "./Sidebar.module.css";
import { useSessions } from "./store";

/** How many of a worktree's sessions show at first, besides those with a mark. */
const pageSize = 8;

export function Sidebar() {
  const groups = useGroups();
  const sessionsError = useSessions((state) => state.error);
  const projectsError = useCall("project.list", {}).error;
  const error = sessionsError ?? projectsError;
  return (
    <nav aria-label="Sessions" className={styles.sidebar}>
      <Bar heading="h2" title={<Link href="/">{computer?.name ?? "Homebase"}</Link>}>
        {computer && <LinkButton icon={Laptop} label="Computers" href="/computers" />}
        <LinkButton icon={Search} label="Search" href="/search" />
        <LinkButton icon={Settings} label="Settings" href="/settings" />
        <LinkButton icon={SquarePen} label="New session" href="/new" />
      </Bar>
      <div className={styles.groups}>
        {groups ? (
          groups.map((group) => <Group key={group.project.id} {...group} />)
        ) : error ? (
          <Failure error={error} />
        ) : (
          <Loading />
        )}
        {groups?.length === 0 && <p className={styles.none}>Your projects and their sessions appear here.</p>}
      </div>
    </nav>
  );
}

function Group({ project, worktrees }: ProjectGroup) {
  const name = baseName(project.directory);
  const named = worktrees.some(({ directory }) => directory !== project.directory);
  return (
    <section className={styles.group}>
      <div className={styles.project}>
        <h3 title={project.directory}>{project.missing ? `${name} (missing)` : name}</h3>
        <LinkButton icon={Plus} label={`New session in ${name}`} href={newSessionHref(project.directory)} />
      </div>
      {worktrees.map(({ directory, name, sessions }) => (
        <div key={directory}>
          {named && (
            <p className={styles.worktree} title={directory}>
              <GitBranch aria-hidden />
              <span>{name}</span>
            </p>
          )}
          <Entries sessions={sessions} />
        </div>
      ))}
      {worktrees.length === 0 && <p className={styles.none}>No sessions yet</p>}
    </section>
  );
}

function Entries({ sessions }: { sessions: Session[] }) {
  const [limit, setLimit] = useState(pageSize);
  const seen = useSeen();
  const selected = useRoute("/s/:id")[1]?.id;
  const shown = sessions.filter((session, i) => i < limit || session.id === selected || markOf(session, seen));
  return (
    <ul className={styles.entries}>
      {shown.map((session) => (
        <Entry key={session.id} session={session} mark={markOf(session, seen)} selected={session.id === selected} />
      ))}
      {shown.length < sessions.length && (
        <li>
          <button type="button" className={styles.more} onClick={() => setLimit(limit * 4)}>
            Show more
          </button>
        </li>
      )}
    </ul>
  );
}

function Entry({ session, mark, selected }: { session: Session; mark?: Mark; selected: boolean }) {
  const live = useLink() === "online";
  const icons: Record<Mark, ReactNode> = {
    waiting: <Hand aria-hidden />,
    working: live ? <Spinner /> : <Dot aria-hidden />,
    failed: <CircleAlert aria-hidden />,
    unread: <CircleDot aria-hidden />,
  };
  const pending = session.pendingRequests.length;
  return (
    <li>
      <Link href={sessionHref(session.id)} aria-current={selected ? "page" : undefined} className={styles.entry} data-mark={mark}>
        <span className={styles.title}>{session.title || "New session"}</span>
        {pending > 1 && <span className={styles.mark}>{pending}</span>}
        {mark ? (
          <span role="img" aria-label={markLabels[mark]} title={markLabels[mark]} className={styles.mark}>
            {icons[mark]}
          </span>
        ) : (
          <time>{shortTime(session.activeAt)}</time>
        )}
        {session.notification && <span className={styles.notification}>{session.notification}</span>}
      </Link>
    </li>
  );
}
