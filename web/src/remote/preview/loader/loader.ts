// Runs in a preview's inner frame, and puts the document in its own place. Where the document's scripts run, it shares
// the frame with them, and nothing relies on it for safety.
import { followChanges } from "./changes";
import { load, pageUrl, runsScripts } from "./files";
import { followFragments } from "./links";
import { parsePage, rewritePage } from "./page";
import { answerRequests } from "./requests";
import { provideModules } from "./scripts";
import { showWithoutScripts } from "./withoutScripts";

/** Chromium ends a srcdoc frame that uses WebRTC against Connection-Allowlist, and the whole preview with it. */
function removeWebRtc(): void {
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection"]) Reflect.deleteProperty(window, name);
}

async function show(): Promise<void> {
  const file = await load(pageUrl);
  if (!file) throw new Error("This preview has no such file.");
  const page = await parsePage(file);
  if (!runsScripts) return showWithoutScripts(page);
  await rewritePage(page);
  removeWebRtc();
  provideModules();
  answerRequests();
  document.open(); // It drops all listeners.
  followChanges();
  followFragments();
  document.write(`<!doctype html>${page.documentElement.outerHTML}`);
  document.close();
}

document.body.style.cssText = "margin: 24px; color: gray; font-family: system-ui, sans-serif";
document.body.textContent = "Loading…";
show().catch((error: Error) => {
  document.body.textContent = error.message;
});
