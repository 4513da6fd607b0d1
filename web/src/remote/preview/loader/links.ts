// The frame's real URL is about:srcdoc, so the browser would take a place within the page for another page.
import { pageUrl } from "./files";

const within = (fragment: string) => `about:srcdoc${fragment}`;

function followFragment(event: MouseEvent): void {
  const link = event.composedPath().find((node) => node instanceof Element && node.matches("a[href], area[href]"));
  if (!link || event.defaultPrevented) return;
  const [page, ...fragment] = new URL((link as Element).getAttribute("href") ?? "", document.baseURI).href.split("#");
  if (fragment.length === 0 || page !== pageUrl.href.split("#")[0]) return;
  event.preventDefault();
  location.replace(within(`#${fragment.join("#")}`));
}

/** Has the app follow a redirect, as it does a link. */
export function followRefresh(content: string): void {
  const [, seconds, target] = content.match(/^\s*([\d.]+)\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)/i) ?? [];
  if (!target) return;
  const url = new URL(target, document.baseURI).href;
  setTimeout(() => parent.postMessage({ type: "hbcode.html.open", url }, "*"), 1000 * Number(seconds));
}

/** Scrolls to the place that the page's URL names. */
export function goToFragment(): void {
  if (pageUrl.hash) location.replace(within(pageUrl.hash));
}

export function followFragments(): void {
  addEventListener("click", followFragment);
  addEventListener("DOMContentLoaded", goToFragment);
  for (const name of ["pushState", "replaceState"] as const) {
    const change = history[name].bind(history);
    history[name] = (state, title, url) => change(state, title, url && within(new URL(url, document.baseURI).hash));
  }
}
