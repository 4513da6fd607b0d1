import { useInfiniteQuery } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import { useEffect, useState } from "react";
import { Link, useLocation } from "wouter";
import { transport } from "../api/client";
import type { CommandMatches, Session } from "../api/generated";
import { PaneBar } from "../app/PaneBar";
import { usePlace } from "../app/place";
import { Button } from "../ui/Button";
import { Empty, Failure, Loading } from "../ui/State";
import styles from "./CommandsPane.module.css";
import { joinPages } from "./commandMatches";
import outputStyles from "./Output.module.css";
import { SearchField } from "./SearchField";
import { type Terms, termsFrom, termsInUrl } from "./terms";

/** Searches the output of all a session's commands. */
export default function CommandsPane({ session, find, how }: { session: Session; find?: string; how?: string }) {
  const [, navigate] = useLocation();
  const { to } = usePlace();
  const terms = termsFrom({ find, how });
  const [typed, setTyped] = useState(terms.query);
  // Searching again for the same terms finds what has been printed since.
  const [attempt, setAttempt] = useState(0);
  const search = (wanted: Terms) => {
    if (JSON.stringify(wanted) === JSON.stringify(terms)) setAttempt(attempt + 1);
    else navigate(to({ pane: { pane: "commands", ...termsInUrl(wanted) } }), { replace: true });
  };
  return (
    <div className={outputStyles.pane}>
      <PaneBar title="All commands" />
      <search className={outputStyles.finder}>
        <SearchField
          label="Search all commands' output"
          terms={{ ...terms, query: typed }}
          autoFocus={!find}
          onType={setTyped}
          onSearch={search}
          onKeyDown={({ key }) => key === "Enter" && search({ ...terms, query: typed })}
        />
      </search>
      {find && <Results appSessionId={session.id} terms={terms} attempt={attempt} />}
    </div>
  );
}

function Results({ appSessionId, terms, attempt }: { appSessionId: string; terms: Terms; attempt: number }) {
  const { data, error, hasNextPage, fetchNextPage, isFetching } = useInfiniteQuery({
    queryKey: ["commandSearch", appSessionId, terms, attempt],
    queryFn: ({ pageParam, signal }) =>
      transport.call("session.searchOutput", { appSessionId, ...terms, pageToken: pageParam }, signal),
    initialPageParam: "",
    getNextPageParam: ({ nextPageToken }) => nextPageToken || undefined,
    gcTime: 0,
    refetchOnWindowFocus: false,
  });
  const emptyPage = hasNextPage && !error && !data?.pages.at(-1)?.commands.length;
  // biome-ignore lint/correctness/useExhaustiveDependencies: After another empty page, only `data` has changed.
  useEffect(() => {
    if (emptyPage && !isFetching) void fetchNextPage();
  }, [emptyPage, isFetching, fetchNextPage, data]);

  const commands = joinPages(data?.pages ?? []);
  const noMatch = data && !hasNextPage && commands.every(({ matches }) => !matches.length);
  return (
    <div className={styles.results}>
      {noMatch && <Empty icon={SearchX} title={commands.length ? "No matches in what could be searched" : "No matches"} />}
      {commands.map((command) => (
        <Command key={command.rowId} command={command} terms={terms} />
      ))}
      <Failure error={error} />
      {isFetching ? <Loading /> : hasNextPage && <Button onClick={() => void fetchNextPage()}>Show more</Button>}
    </div>
  );
}

function Command({ command, terms }: { command: CommandMatches; terms: Terms }) {
  const { to } = usePlace();
  const href = (index: number) =>
    to({ pane: { pane: "output", output: command.rowId, ...termsInUrl(terms), match: String(index) } });
  return (
    <section>
      <h3>
        <Link href={href(0)}>{command.commandLine}</Link>
        {command.threadId && <small>Subagent</small>}
      </h3>
      {command.matches.map(({ index, lineNumber, text }) => (
        <Link key={index} href={href(index)} className={styles.match}>
          <small>{lineNumber.toLocaleString()}</small>
          <code>{text}</code>
        </Link>
      ))}
      {command.notice && <p>{command.notice}</p>}
    </section>
  );
}
