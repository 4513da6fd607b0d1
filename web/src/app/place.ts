import { useMemo } from "react";
import { useLocation } from "wouter";
import { useLocationProperty } from "wouter/use-browser-location";
import { computer } from "../api/computer";

/** What shows beside a session, or alone on a phone. */
export type Pane =
  | { pane: "files"; path?: string; line?: string; anchor?: string }
  | { pane: "changes"; scope?: string; path?: string }
  | { pane: "output"; output: string; find?: string; how?: string; match?: string }
  | { pane: "commands"; find?: string; how?: string }
  | { pane: "read"; url: string };

/** The query of a URL. With the path, it holds all of this device's selection. */
export interface Place {
  /** A subagent's timeline. */
  thread?: string;
  /** The row to scroll to. */
  row?: string;
  /** The words to mark in that row, one to a line. */
  mark?: string;
  /** The worktree, where there is no session. */
  dir?: string;
  pane?: Pane;
}

/** A paired device keeps the query in the fragment, which a browser does not send to the relay. */
export function withQuery(path: string, query: URLSearchParams): string {
  return query.size ? `${path}${computer ? "#" : ""}?${query}` : path;
}

export function currentQuery(): string {
  return location.hash.startsWith("#?") ? location.hash.slice(1) : location.search;
}

function href(path: string, { pane, ...rest }: Place): string {
  const query = new URLSearchParams(
    Object.entries({ ...rest, ...pane }).filter((entry): entry is [string, string] => !!entry[1]),
  );
  return withQuery(path, query);
}

export function sessionHref(id: string, place: Place = {}): string {
  return href(`/s/${id}`, place);
}

export function newSessionHref(dir: string): string {
  return href("/new", { dir });
}

function parsePane(query: Partial<Record<string, string>>): Pane | undefined {
  const { pane, path, line, anchor, scope, output, find, how, match, url } = query;
  if (pane === "files") return { pane, path, line, anchor };
  if (pane === "changes") return { pane, scope, path };
  if (pane === "output" && output) return { pane, output, find, how, match };
  if (pane === "commands") return { pane, find, how };
  if (pane === "read" && url) return { pane, url };
  return undefined;
}

export interface Here extends Place {
  /** Returns the link to this page with some of its place changed. */
  to(change: Place): string;
}

export function placeAt(path: string, search: string): Here {
  const query = Object.fromEntries(new URLSearchParams(search));
  // A link from here does not keep `row`, or it would scroll there again.
  const kept = { thread: query.thread, dir: query.dir, pane: parsePane(query) };
  return { ...kept, row: query.row, mark: query.mark, to: (change) => href(path, { ...kept, ...change }) };
}

export function usePlace(): Here {
  const [path] = useLocation();
  const search = useLocationProperty(currentQuery);
  return useMemo(() => placeAt(path, search), [path, search]);
}
