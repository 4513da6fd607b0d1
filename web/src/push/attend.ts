import { useEffect, useState } from "react";
import { follow } from "../api/client";
import { computer } from "../api/computer";
import { findRegistration } from "./registration";

/** The user counts as present for this long after their last input. */
const idleAfterMs = 120_000;

const activityEvents = ["focus", "blur", "visibilitychange", "pointerdown", "pointermove", "keydown", "wheel"];

function usePresent(): boolean {
  const [present, setPresent] = useState(false);
  useEffect(() => {
    let timer = 0;
    const onActivity = () => {
      setPresent(!document.hidden && document.hasFocus());
      clearTimeout(timer);
      timer = window.setTimeout(() => setPresent(false), idleAfterMs);
    };
    onActivity();
    for (const type of activityEvents) addEventListener(type, onActivity, { capture: true, passive: true });
    return () => {
      clearTimeout(timer);
      for (const type of activityEvents) removeEventListener(type, onActivity, { capture: true });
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
