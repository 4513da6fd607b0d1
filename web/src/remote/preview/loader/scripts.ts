// The browser links and runs modules itself, from stand-ins whose imports name other stand-ins. A stand-in has a URL only
// once its text is final, so the import that closes a cycle keeps the file's URL, and an import map leads that on.
import { parse } from "es-module-lexer/minimal/js";
import { load, local, parseUrl, standIn } from "./files";

const staticImport = -1;
const importMeta = -2;

/** Code in pieces. A URL stands where it imports a file of the preview. */
type Code = (string | URL)[];

/** The page's own import map, with absolute URLs. */
const aliases = new Map<string, string>();
/** The files that have come, by URL. What is no script is kept as it is. */
const sources = new Map<string, Code | Blob | undefined>();
const standIns = new Map<string, string>();
/** The modules that an import map has yet to name. */
const unmapped = new Set<string>();

export function adoptImportMap(json: string): void {
  const { imports = {} } = JSON.parse(json) as { imports?: Record<string, string> };
  for (const [name, target] of Object.entries(imports)) {
    aliases.set(absolute(name, document.baseURI), absolute(target, document.baseURI));
  }
}

function absolute(specifier: string, base: string): string {
  return /^\.{0,2}\//.test(specifier) ? new URL(specifier, base).href : specifier;
}

function resolve(specifier: string, base: string): string {
  const name = absolute(specifier, base);
  const folders = [...aliases].filter(([prefix]) => prefix.endsWith("/") && name.startsWith(prefix));
  const [prefix, target] = folders.sort(([a], [b]) => b.length - a.length)[0] ?? ["", ""];
  return aliases.get(name) ?? target + name.slice(prefix.length);
}

/** A bare name stays bare, and is no file's. */
const fileOf = (resolved: string) => (parseUrl(resolved) ? local(resolved) : undefined);

function findImports(source: string) {
  try {
    return source.includes("import") ? parse(source)[0] : [];
  } catch {
    return []; // The browser says better what is wrong with it.
  }
}

function split(source: string, base: string): Code {
  const self = `__hbModule(${JSON.stringify(base)})`;
  const code: Code = [];
  let done = 0;
  const replace = (from: number, to: number, piece: string | URL) => {
    code.push(source.slice(done, from), piece);
    done = to;
  };
  for (const { n: specifier = "", s: start, e: end, ss: statement, d: opening } of findImports(source)) {
    if (opening === importMeta) {
      replace(start, end, `${self}.meta`);
    } else if (opening === staticImport) {
      const resolved = resolve(specifier, base);
      replace(start - 1, end + 1, fileOf(resolved) ?? JSON.stringify(resolved));
    } else {
      replace(statement, opening, `${self}.import`);
    }
  }
  return [...code, source.slice(done)];
}

/** Loads a file with all that it imports. */
async function loadModule(url: URL, seen = new Set<string>()): Promise<void> {
  if (standIns.has(url.href) || seen.has(url.href)) return;
  seen.add(url.href);
  if (!sources.has(url.href)) {
    const file = await load(url);
    sources.set(url.href, !file || /json|css/.test(file.type) ? file : split(await file.text(), url.href));
  }
  const source = sources.get(url.href);
  if (Array.isArray(source)) await loadImports(source, seen);
}

async function loadImports(code: Code, seen = new Set<string>()): Promise<void> {
  await Promise.all(code.map((piece) => piece instanceof URL && loadModule(piece, seen)));
}

/** Returns the URL by which to import a loaded file. `importers` are the modules that led to it. */
function link(url: URL, importers: string[] = []): string {
  if (importers.includes(url.href)) {
    unmapped.add(url.href);
    return url.href;
  }
  let blobUrl = standIns.get(url.href);
  if (blobUrl === undefined) {
    const source = sources.get(url.href);
    blobUrl = standIn(url, Array.isArray(source) ? asScript(join(source, [...importers, url.href])) : source);
    standIns.set(url.href, blobUrl);
  }
  return blobUrl;
}

function join(code: Code, importers: string[] = []): string {
  return code.map((piece) => (piece instanceof URL ? JSON.stringify(link(piece, importers)) : piece)).join("");
}

const asScript = (text: string) => new Blob([text], { type: "text/javascript;charset=utf-8" });

let started = false;

/** Firefox takes only one map, so those of the page's own scripts wait to go in together. */
function mapCycles(): void {
  if (!started || unmapped.size === 0) return;
  const map = Object.assign(document.createElement("script"), { type: "importmap" });
  map.text = JSON.stringify({ imports: Object.fromEntries([...unmapped].map((href) => [href, standIns.get(href)])) });
  unmapped.clear();
  document.documentElement.appendChild(map).remove();
}

/** Serves classic scripts too, which may import dynamically. */
export async function scriptUrl(url: URL): Promise<string> {
  await loadModule(url);
  const blobUrl = link(url);
  mapCycles();
  return blobUrl;
}

export async function rewriteInlineScript(source: string): Promise<string> {
  const code = split(source, document.baseURI);
  await loadImports(code);
  return join(code);
}

/** Gives rewritten code its `import.meta` and its `import()`. */
export function provideModules(): void {
  const importNatively = Function("url", "options", "return import(url, options)"); // Out of the bundler's sight.
  const scopes = new Map<string, object>();
  const scopeOf = (base: string) => ({
    meta: { url: base, resolve: (specifier: string) => resolve(specifier, base) },
    async import(specifier: unknown, options?: object) {
      const resolved = resolve(String(specifier), base);
      const url = fileOf(resolved);
      return importNatively(url ? await scriptUrl(url) : resolved, options);
    },
  });
  Object.assign(window, { __hbModule: (base: string) => scopes.get(base) ?? scopes.set(base, scopeOf(base)).get(base) });
  started = true;
  mapCycles();
}
