// Catches the URLs that a page's scripts bring in after it has loaded.
import { namesFile, rewriteAttribute, urlAttributes } from "./elements";
import { originalOf } from "./files";
import { rewriteStyle } from "./styles";

const { setAttribute } = Element.prototype;

/** The values that wait for their files. A later one overtakes an earlier. */
const pending = new WeakMap<Element, Map<string, string>>();
let earlierScripts: Promise<unknown> = Promise.resolve();

/** Sets an attribute once its file is here, and reports whether it had to wait. */
function setLater(element: Element, name: string, value: string): boolean {
  pending.get(element)?.delete(name);
  if (name === "integrity") return true; // The stand-in's hash would not match.
  if (name === "style" || !namesFile(element, name, value)) return false;
  const values = pending.get(element) ?? new Map<string, string>();
  pending.set(element, values.set(name, value));
  let coming = rewriteAttribute(element, name, value);
  if (element instanceof HTMLScriptElement) {
    coming = Promise.all([coming, earlierScripts]).then(([url]) => url);
    earlierScripts = coming.catch(() => undefined);
  }
  void coming.then((rewritten) => {
    if (values.get(name) !== value) return;
    values.delete(name);
    setAttribute.call(element, name, rewritten);
    if (element.localName === "source" && element.parentElement instanceof HTMLMediaElement) element.parentElement.load();
  });
  return true;
}

function interceptProperty(prototype: object, name: string): void {
  const { get, set } = Object.getOwnPropertyDescriptor(prototype, name) ?? {};
  Object.defineProperty(prototype, name, {
    get(this: Element) {
      const value = pending.get(this)?.get(name);
      if (value === undefined) return originalOf(get?.call(this));
      return name === "srcset" ? value : new URL(value, document.baseURI).href;
    },
    set(this: Element, value: unknown) {
      if (!setLater(this, name, String(value))) set?.call(this, value);
    },
  });
}

/** Replaces a style's text, unless a script has changed it meanwhile. */
async function restyle(holder: Element | Attr): Promise<void> {
  const css = holder.textContent;
  if (!/url\(|@import/i.test(css)) return;
  const rewritten = await rewriteStyle(css, document.baseURI);
  if (rewritten !== css && holder.textContent === css) holder.textContent = rewritten;
}

function rewriteElement(element: Element): void {
  if (element.localName === "style") void restyle(element);
  for (const attribute of element.attributes) {
    const { name, value } = attribute;
    if (name === "style") void restyle(attribute);
    else if (namesFile(element, name, value) && !pending.get(element)?.has(name)) setLater(element, name, value);
  }
}

/** Elements added as markup are seen only once inserted, so their URLs first fail and are then rewritten. */
const observer = new MutationObserver((records) => {
  for (const { target, addedNodes } of records) {
    if (target instanceof Element) rewriteElement(target);
    for (const added of addedNodes) if (added instanceof Element) [added, ...added.querySelectorAll("*")].forEach(rewriteElement);
  }
});

function observe<Root extends Node>(root: Root): Root {
  observer.observe(root, { subtree: true, childList: true, attributeFilter: urlAttributes });
  return root;
}

export function followChanges(): void {
  const properties = {
    src: [HTMLScriptElement, HTMLImageElement, HTMLSourceElement, HTMLMediaElement, HTMLTrackElement],
    srcset: [HTMLImageElement, HTMLSourceElement],
    href: [HTMLLinkElement],
    poster: [HTMLVideoElement],
    integrity: [HTMLScriptElement, HTMLLinkElement],
  };
  for (const [name, kinds] of Object.entries(properties)) for (const kind of kinds) interceptProperty(kind.prototype, name);

  Element.prototype.setAttribute = function (name, value) {
    if (!setLater(this, name, String(value))) setAttribute.call(this, name, value);
  };
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    return observe(attachShadow.call(this, options));
  };
  window.Audio = new Proxy(Audio, { construct: (Real, [src]) => Object.assign(new Real(), src && { src }) });
  observe(document);
}
