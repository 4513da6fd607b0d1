// Runs in a preview's inner frame, and puts the document in its own place. It shares the frame with the document's
// scripts, so nothing relies on it for safety.
import { followChanges } from "./changes";
import { load, pageUrl } from "./files";
import { rewritePage } from "./page";
import { answerRequests } from "./requests";
import { provideModules } from "./scripts";

/** The frame's real URL is about:srcdoc, so the browser would take a link within the page for one to another. */
function followFragment(event: MouseEvent): void {
  const link = event.composedPath().find((node) => node instanceof Element && node.matches("a[href], area[href]"));
  if (!link || event.defaultPrevented) return;
  const [page, fragment] = new URL((link as Element).getAttribute("href") ?? "", document.baseURI).href.split("#");
  if (fragment === undefined || page !== pageUrl.href.split("#")[0]) return;
  event.preventDefault();
  goTo(`#${fragment}`);
}

function goTo(fragment: string): void {
  location.replace(`about:srcdoc${fragment}`);
}

async function show(): Promise<void> {
  const file = await load(pageUrl);
  if (!file) throw new Error("This preview has no such file.");
  const html = await rewritePage(file);
  provideModules();
  answerRequests();
  document.open(); // It drops all listeners.
  followChanges();
  addEventListener("click", followFragment);
  if (pageUrl.hash) addEventListener("DOMContentLoaded", () => goTo(pageUrl.hash));
  document.write(html);
  document.close();
}

document.body.style.cssText = "margin: 24px; color: gray; font-family: system-ui, sans-serif";
document.body.textContent = "Loading…";
show().catch((error: Error) => {
  document.body.textContent = error.message;
});
