// Runs in a preview's inner frame, and puts the document in its own place. It shares the frame with the document's
// scripts, so nothing relies on it for safety.
import { followChanges } from "./changes";
import { load, pageUrl } from "./files";
import { followFragments } from "./links";
import { rewritePage } from "./page";
import { answerRequests } from "./requests";
import { provideModules } from "./scripts";

async function show(): Promise<void> {
  const file = await load(pageUrl);
  if (!file) throw new Error("This preview has no such file.");
  const html = await rewritePage(file);
  provideModules();
  answerRequests();
  document.open(); // It drops all listeners.
  followChanges();
  followFragments();
  document.write(html);
  document.close();
}

document.body.style.cssText = "margin: 24px; color: gray; font-family: system-ui, sans-serif";
document.body.textContent = "Loading…";
show().catch((error: Error) => {
  document.body.textContent = error.message;
});
