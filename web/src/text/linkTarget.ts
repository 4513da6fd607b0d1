import { unescaped } from "./format";

/** Where a text's relative paths start. */
export interface Base {
  directory?: string;
  folder?: string;
}

export type Target = { url: URL } | { directory: string; path: string; line?: string; anchor?: string };

const scheme = /^[a-z][a-z\d+.-]*:/i;
/** As in `:12`, `:12:5`, `:12-20` or `#L12`. Any other fragment or query names no line. */
const suffix = /(?::|#L)(\d+)(?:[:C-]L?\d+)*$|[?#].*$/;

/** Returns the web page or the file of the worktree that an address names. Anything else leads nowhere. */
export function targetOf(address: string, { directory, folder = "" }: Base): Target | undefined {
  if (/^https?:\/\//i.test(address)) return URL.canParse(address) ? { url: new URL(address) } : undefined;
  const ending = suffix.exec(address);
  const name = unescaped(address.slice(0, ending?.index));
  if (!directory || !name || scheme.test(name)) return undefined;
  const absolute = normalized(name.startsWith("/") ? name : `${directory}/${folder}/${name}`);
  if (!`${absolute}/`.startsWith(`${directory}/`)) return undefined;
  const line = ending?.[1] ?? /#L(\d+)/.exec(address)?.[1];
  const fragment = line ? undefined : address.split("#")[1];
  return { directory, path: absolute.slice(directory.length + 1), line, anchor: fragment && unescaped(fragment) };
}

/** Reports whether some inline code is surely a file's name, as agents write it. */
export function namesFile(code: string, { directory }: Base): boolean {
  return /^[\w.@-]+\/[\w./@-]+:\d[\d:-]*$/.test(code) || (code.startsWith(`${directory}/`) && !/\s/.test(code));
}

function normalized(path: string): string {
  const kept: string[] = [];
  for (const part of path.split("/")) {
    if (part === "..") kept.pop();
    else if (part && part !== ".") kept.push(part);
  }
  return `/${kept.join("/")}`;
}
