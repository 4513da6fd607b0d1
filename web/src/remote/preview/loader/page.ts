import { namesFile, rewriteAttribute } from "./elements";
import { pageUrl } from "./files";
import { followRefresh } from "./links";
import { adoptImportMap, rewriteInlineScript } from "./scripts";
import { rewriteStyle } from "./styles";

async function decode(file: Blob): Promise<string> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const legacy = new TextDecoder("windows-1252");
  const opening = legacy.decode(bytes.subarray(0, 1024));
  const marked = { ÿþ: "utf-16le", þÿ: "utf-16be" }[opening.slice(0, 2)];
  for (const encoding of [marked ?? "utf-8", opening.match(/charset=["']?([\w-]+)/i)?.[1]]) {
    try {
      return new TextDecoder(encoding, { fatal: true }).decode(bytes);
    } catch {} // It is in another encoding.
  }
  return legacy.decode(bytes);
}

function setBase(page: Document, href: string): void {
  page.head.prepend(Object.assign(page.createElement("base"), { href }));
}

export async function parsePage(file: Blob): Promise<Document> {
  return new DOMParser().parseFromString(await decode(file), "text/html");
}

/** Points a page at stand-ins, and resolves once all that it needs to start is here. */
export async function rewritePage(page: Document): Promise<void> {
  const base = new URL(page.querySelector("base[href]")?.getAttribute("href") ?? "", pageUrl).href;
  for (const own of page.querySelectorAll("base")) own.removeAttribute("href");
  setBase(document, base);
  setBase(page, base);
  for (const map of page.querySelectorAll("script[type=importmap]")) {
    adoptImportMap(map.textContent);
    map.remove();
  }
  for (const refresh of page.querySelectorAll<HTMLMetaElement>("meta[http-equiv=refresh i]")) {
    if (!refresh.closest("noscript")) followRefresh(refresh.content);
    refresh.remove();
  }
  // A policy or an integrity hash would reject the stand-ins.
  for (const policy of page.querySelectorAll("meta[http-equiv=content-security-policy i]")) policy.remove();
  for (const checked of page.querySelectorAll("[integrity]")) checked.removeAttribute("integrity");

  await Promise.all([...page.querySelectorAll("*")].flatMap((element) => [rewriteText(element), ...rewriteAttributes(element)]));
}

function rewriteAttributes(element: Element): Promise<void>[] {
  // The page does not wait for these. They are caught like any that a script adds.
  if (element.matches("audio, video, audio > source, video > source")) return [];
  return [...element.attributes]
    .filter(({ name, value }) => namesFile(element, name, value))
    .map(async (attribute) => {
      attribute.value = await rewriteAttribute(element, attribute.name, attribute.value);
    });
}

async function rewriteText(element: Element): Promise<void> {
  if (element.localName === "style") {
    element.textContent = await rewriteStyle(element.textContent, document.baseURI);
  } else if (element.localName === "script" && /^$|^module$|javascript/i.test(element.getAttribute("type") ?? "")) {
    element.textContent = await rewriteInlineScript(element.textContent);
  }
}
