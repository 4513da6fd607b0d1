import { SearchX } from "lucide-react";
import { type ComponentType, type ReactNode, useState } from "react";
import { Link, useLocation } from "wouter";
import { useCall } from "../api/client";
import type { SearchHit, SearchSessionsResponse, Session } from "../api/generated";
import { Page, Section } from "../app/Page";
import { currentQuery, sessionHref, withQuery } from "../app/place";
import { baseName, shortTime } from "../text/format";
import { Button } from "../ui/Button";
import { isComposing } from "../ui/composing";
import { Input } from "../ui/Field";
import { Empty, Loaded } from "../ui/State";
import styles from "./Search.module.css";

type Tokens = { pageToken?: string; sessionsPageToken?: string };

export default function Search() {
  const [, navigate] = useLocation();
  const [text, setText] = useState(() => new URLSearchParams(currentQuery()).get("q") ?? "");
  const query = /[\p{L}\p{N}]/u.test(text) ? text.trim() : "";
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
        onKeyDown={(event) => {
          if (event.key === "Enter" && !isComposing(event)) document.querySelector<HTMLElement>(`.${styles.hit}`)?.click();
        }}
      />
      {query ? (
        <Results query={query} />
      ) : (
        <Section title="Archived">
          <div>
            <Archived pageToken="" />
          </div>
        </Section>
      )}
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

function useSearch(query: string, tokens: Tokens) {
  return useCall("session.search", { query, pageSize: 30, ...tokens }, { keepPrevious: true });
}

function Results({ query }: { query: string }) {
  return (
    <Loaded query={useSearch(query, {})}>
      {(page) => (
        <>
          {page.sessions.length > 0 && (
            <Section title="Sessions">
              <div>
                <Titles query={query} page={page} />
              </div>
            </Section>
          )}
          <Section title="Messages">
            <div>
              <Messages query={query} page={page} />
              {page.hits.length === 0 && <Empty icon={SearchX} title="No message has all these words" />}
            </div>
          </Section>
        </>
      )}
    </Loaded>
  );
}

interface ListProps {
  query: string;
  page: SearchSessionsResponse;
}

function Titles({ query, page: { sessions, nextSessionsPageToken } }: ListProps) {
  return (
    <>
      {sessions.map(sessionHit)}
      {nextSessionsPageToken && (
        <More key={query}>
          <NextPage List={Titles} query={query} sessionsPageToken={nextSessionsPageToken} />
        </More>
      )}
    </>
  );
}

function Messages({ query, page: { hits, nextPageToken } }: ListProps) {
  return (
    <>
      {hits.map((hit) => (
        <Hit key={hit.rowId} href={hitHref(hit)} title={hit.sessionTitle} time={hit.createdAt}>
          {hit.excerpt}
        </Hit>
      ))}
      {nextPageToken && (
        <More key={query}>
          <NextPage List={Messages} query={query} pageToken={nextPageToken} />
        </More>
      )}
    </>
  );
}

function hitHref({ appSessionId, threadId, rowId, matches }: SearchHit): string {
  const mark = matches.map((match) => match.replaceAll("\n", " ")).join("\n");
  return sessionHref(appSessionId, { thread: threadId, row: rowId, mark });
}

function NextPage({ List, query, ...tokens }: { List: ComponentType<ListProps>; query: string } & Tokens) {
  return <Loaded query={useSearch(query, tokens)}>{(page) => <List query={query} page={page} />}</Loaded>;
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
