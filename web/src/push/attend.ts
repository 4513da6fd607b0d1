import { useEffect, useState } from "react";
import { follow } from "../api/client";
import { computer } from "../api/computer";
import { findRegistration } from "./registration";

/** How long someone is taken to stay after their last touch. */
const attentionSpanMs = 120_000;

const signs = ["focus", "blur", "visibilitychange", "pointerdown", "pointermove", "keydown", "wheel"];

function usePresent(): boolean {
  const [present, setPresent] = useState(false);
  useEffect(() => {
    let timer = 0;
    const look = () => {
      setPresent(!document.hidden && document.hasFocus());
      clearTimeout(timer);
      timer = window.setTimeout(() => setPresent(false), attentionSpanMs);
    };
    look();
    for (const sign of signs) addEventListener(sign, look, { capture: true, passive: true });
    return () => {
      clearTimeout(timer);
      for (const sign of signs) removeEventListener(sign, look, { capture: true });
    };
  }, []);
  return present;
}

/** Holds back a session's notices on every device while someone is looking at it, and clears those on this one. */
export function useAttend(appSessionId: string): void {
  const present = usePresent();
  useEffect(() => {
    if (!present) return;
    const away = new AbortController();
    // A failure only leaves a notice that was not needed.
    Promise.all([attend(appSessionId, away.signal), clearNotices(appSessionId)]).catch(() => {});
    return () => away.abort();
  }, [appSessionId, present]);
}

async function attend(appSessionId: string, signal: AbortSignal): Promise<void> {
  const params = () => ({ appSessionId });
  // The computer ends the stream now and then, to learn whether this page is still there.
  while (!signal.aborted) await follow("session.attend", params, () => {}, signal);
}

async function clearNotices(sessionId: string): Promise<void> {
  for (const notice of (await (await findRegistration(computer))?.getNotifications()) ?? []) {
    if ((notice.data as { sessionId: string }).sessionId === sessionId) notice.close();
  }
}
