// The browser links and runs modules itself. Their imports become absolute URLs, which import maps lead to stand-ins.
import { parse } from "es-module-lexer/minimal/js";
import { load, local, standIn } from "./files";

const staticImport = -1;
const importMeta = -2;

/** The page's own import map, with absolute URLs. */
const aliases = new Map<string, string>();
const modules = new Map<string, Promise<{ blobUrl: string; imports: URL[] }>>();
const mapped = new Set<string>();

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
const fileOf = (resolved: string) => (URL.canParse(resolved) ? local(resolved) : undefined);

function findImports(source: string) {
  try {
    return source.includes("import") ? parse(source)[0] : [];
  } catch {
    return []; // The browser says better what is wrong with it.
  }
}

function rewrite(source: string, base: string): { code: string; imports: URL[] } {
  const imports: URL[] = [];
  const self = `__hbModule(${JSON.stringify(base)})`;
  let code = "";
  let done = 0;
  const replace = (from: number, to: number, text: string) => {
    code += source.slice(done, from) + text;
    done = to;
  };
  for (const { n: specifier = "", s: start, e: end, ss: statement, d: opening } of findImports(source)) {
    if (opening === importMeta) {
      replace(start, end, `${self}.meta`);
    } else if (opening === staticImport) {
      const resolved = resolve(specifier, base);
      const url = fileOf(resolved);
      if (url) imports.push(url);
      replace(start - 1, end + 1, JSON.stringify(resolved));
    } else {
      replace(statement, opening, `${self}.import`);
    }
  }
  return { code: code + source.slice(done), imports };
}

const asScript = (code: string) => new Blob([code], { type: "text/javascript;charset=utf-8" });

async function prepare(url: URL) {
  const file = await load(url);
  if (!file || /json|css/.test(file.type)) return { blobUrl: standIn(url, file), imports: [] };
  const { code, imports } = rewrite(await file.text(), url.href);
  return { blobUrl: standIn(url, asScript(code)), imports };
}

function prepared(url: URL) {
  const module = modules.get(url.href) ?? prepare(url);
  modules.set(url.href, module);
  return module;
}

/** Loads modules with all that they import, and tells the browser where they are. */
async function link(roots: URL[]): Promise<void> {
  const found = new Map<string, string>();
  const visit = async (url: URL): Promise<void> => {
    if (mapped.has(url.href) || found.has(url.href)) return;
    found.set(url.href, "");
    const { blobUrl, imports } = await prepared(url);
    found.set(url.href, blobUrl);
    await Promise.all(imports.map(visit));
  };
  await Promise.all(roots.map(visit));
  const fresh = [...found].filter(([name]) => !mapped.has(name));
  if (fresh.length === 0) return;
  for (const [name] of fresh) mapped.add(name);
  const map = Object.assign(document.createElement("script"), { type: "importmap" });
  map.text = JSON.stringify({ imports: Object.fromEntries(fresh) });
  document.documentElement.appendChild(map).remove();
}

/** Serves classic scripts too, which may import dynamically. */
export async function scriptUrl(url: URL): Promise<string> {
  const { blobUrl, imports } = await prepared(url);
  await link(imports);
  return blobUrl;
}

export async function rewriteInlineScript(source: string): Promise<string> {
  const { code, imports } = rewrite(source, document.baseURI);
  await link(imports);
  return code;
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
}
