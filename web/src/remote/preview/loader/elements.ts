import { load, local, plainUrl } from "./files";
import { scriptUrl } from "./scripts";
import { rewriteStyle, sheetUrl } from "./styles";

/** The elements that load what an attribute names. */
const loaders = new Map([
  ["src", ["script", "img", "source", "video", "audio", "track", "input"]],
  ["srcset", ["img", "source"]],
  ["poster", ["video"]],
  ["href", ["link", "image", "use"]],
  ["xlink:href", ["image", "use"]],
]);

export const urlAttributes = [...loaders.keys(), "style"];

/** A URL, and then its width or density. */
const candidates = /([^\s,]\S*[^\s,]|[^\s,])(\s[^,]*)?/g;

/** Reports whether an attribute's value may name a file of the preview. */
export function namesFile(element: Element, name: string, value: string): boolean {
  if (name === "style") return /url\(/i.test(value);
  if (!loaders.get(name)?.includes(element.localName)) return false;
  return name === "srcset" ? [...value.matchAll(candidates)].some(([, url = ""]) => local(url)) : !!local(value);
}

/** Returns what an attribute must say instead. */
export async function rewriteAttribute(element: Element, name: string, value: string): Promise<string> {
  if (name === "style") return rewriteStyle(value, document.baseURI);
  if (name === "srcset") {
    const rewritten = [...value.matchAll(candidates)].map(async ([, reference = "", size = ""]) => {
      const url = local(reference);
      return (url ? await plainUrl(url) : reference) + size;
    });
    return (await Promise.all(rewritten)).join(", ");
  }
  const url = local(value);
  if (!url) return value;
  if (element.localName === "script") return scriptUrl(url);
  if (element.localName !== "link") return plainUrl(url);

  await undefined; // A script may set `rel` after `href`.
  const relation = element.getAttribute("rel") ?? "";
  if (/stylesheet/i.test(relation) || element.getAttribute("as") === "style") return sheetUrl(url);
  if (/preload/i.test(relation)) void load(url);
  return "data:text/javascript,"; // A frame has no use for other links, but a script may wait for one to load.
}
