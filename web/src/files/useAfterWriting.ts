import { useEffect, useEffectEvent, useState } from "react";

const recheckMs = 300;

function isWriting(): boolean {
  return document.activeElement instanceof HTMLTextAreaElement && document.activeElement.value !== "";
}

/** Puts an action off while a message is being written. A page that loads may take the keyboard, and get the rest of it. */
export function useAfterWriting(action: () => void): { request(): void; waiting: boolean } {
  const [waiting, setWaiting] = useState(false);
  const recheck = useEffectEvent(() => {
    if (isWriting()) return;
    setWaiting(false);
    action();
  });
  useEffect(() => {
    if (!waiting) return;
    const timer = setInterval(() => recheck(), recheckMs);
    return () => clearInterval(timer);
  }, [waiting]);
  return { request: () => (isWriting() ? setWaiting(true) : action()), waiting };
}
