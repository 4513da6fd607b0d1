import { SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link, useLocation } from "wouter";
import { useCall } from "../api/client";
import type { Session } from "../api/generated";
import { Page, Section } from "../app/Page";
import { currentQuery, sessionHref, withQuery } from "../app/place";
import { baseName, shortTime } from "../text/format";
import { Button } from "../ui/Button";
import { Input } from "../ui/Field";
import { Empty, Loaded } from "../ui/State";
import { byActivity } from "./attention";
import styles from "./Search.module.css";
import { useSessions } from "./store";

const maxTitleMatches = 6;

export default function Search() {
  const [, navigate] = useLocation();
  const [text, setText] = useState(() => new URLSearchParams(currentQuery()).get("q") ?? "");
  const query = /[\p{L}\p{N}]/u.test(text) ? text.trim() : "";
  const byId = useSessions((state) => state.byId);
  const titled = Object.values(byId)
    .flatMap((session) => (query && session?.title.toLowerCase().includes(query.toLowerCase()) ? session : []))
    .sort(byActivity)
    .slice(0, maxTitleMatches);
  return (
    <Page title="Search">
      <Input
        type="search"
        aria-label="Search sessions"
        placeholder="Search titles and messages"
        autoFocus
        value={text}
        onChange={({ target }) => {
          setText(target.value);
          navigate(withQuery("/search", new URLSearchParams({ q: target.value })), { replace: true });
        }}
        onKeyDown={({ key }) => {
          if (key === "Enter") document.querySelector<HTMLElement>(`.${styles.hit}`)?.click();
        }}
      />
      {titled.length > 0 && (
        <Section title="Sessions">
          <div>{titled.map(sessionHit)}</div>
        </Section>
      )}
      <Section title={query ? "Messages" : "Archived"}>
        <div>{query ? <Messages query={query} pageToken="" /> : <Archived pageToken="" />}</div>
      </Section>
    </Page>
  );
}

function Hit({ href, title, time, children }: { href: string; title: string; time: string | null; children: string }) {
  return (
    <Link href={href} className={styles.hit}>
      <strong>{title || "New session"}</strong>
      <time>{shortTime(time)}</time>
      <span>{children}</span>
    </Link>
  );
}

function sessionHit({ id, title, activeAt, projectDirectory }: Session) {
  return (
    <Hit key={id} href={sessionHref(id)} title={title} time={activeAt}>
      {baseName(projectDirectory)}
    </Hit>
  );
}

function Messages({ query, pageToken }: { query: string; pageToken: string }) {
  const found = useCall("session.search", { query, pageToken, pageSize: 30 }, { keepPrevious: true });
  return (
    <Loaded query={found}>
      {({ hits, nextPageToken }) => (
        <>
          {hits.map((hit) => (
            <Hit
              key={hit.rowId}
              href={sessionHref(hit.appSessionId, { thread: hit.threadId, row: hit.rowId })}
              title={hit.sessionTitle}
              time={hit.createdAt}
            >
              {hit.excerpt}
            </Hit>
          ))}
          {hits.length === 0 && !pageToken && <Empty icon={SearchX} title="No message has all these words" />}
          {nextPageToken && (
            <More key={query}>
              <Messages query={query} pageToken={nextPageToken} />
            </More>
          )}
        </>
      )}
    </Loaded>
  );
}

function Archived({ pageToken }: { pageToken: string }) {
  return (
    <Loaded query={useCall("session.list", { archived: true, pageToken, pageSize: 30 })}>
      {({ sessions, nextPageToken }) => (
        <>
          {sessions.map(sessionHit)}
          {sessions.length === 0 && <p className={styles.none}>Sessions that you archive are kept here.</p>}
          {nextPageToken && (
            <More>
              <Archived pageToken={nextPageToken} />
            </More>
          )}
        </>
      )}
    </Loaded>
  );
}

function More({ children }: { children: ReactNode }) {
  const [shown, setShown] = useState(false);
  return shown ? children : <Button onClick={() => setShown(true)}>Show more</Button>;
}
