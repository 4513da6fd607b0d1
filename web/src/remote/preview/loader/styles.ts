import { load, local, plainUrl, standIn } from "./files";

const quoted = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`;
/** Comments and other strings are matched only so that nothing is found within them. */
const references = new RegExp(
  String.raw`/\*[^]*?\*/|(@import\s*)?url\(\s*(${quoted}|[^\s"')]*)\s*\)|(@import\s*)(${quoted})|${quoted}`,
  "gi",
);

/** Points a style's references at stand-ins. `importers` are the sheets that led to it. */
export async function rewriteStyle(css: string, base: string | URL, importers: string[] = []): Promise<string> {
  const replacements = await Promise.all(
    [...css.matchAll(references)].map(async ([whole, urlImport, inUrl, stringImport, inString]) => {
      const url = local((inUrl ?? inString ?? "").replace(/^["']|["']$/g, "").replace(/\\([^\da-f])/gi, "$1"), base);
      if (!url) return whole;
      return urlImport || stringImport ? `@import url("${await sheetUrl(url, importers)}")` : `url("${await plainUrl(url)}")`;
    }),
  );
  let next = 0;
  return css.replace(references, (whole) => replacements[next++] ?? whole);
}

export async function sheetUrl(url: URL, importers: string[] = []): Promise<string> {
  const file = importers.includes(url.pathname) ? undefined : await load(url);
  const css = file && (await rewriteStyle(await file.text(), url, [...importers, url.pathname]));
  return standIn(url, css === undefined ? undefined : new Blob([css], { type: "text/css;charset=utf-8" }));
}
