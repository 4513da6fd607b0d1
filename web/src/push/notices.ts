import { navigate } from "wouter/use-browser-location";
import { transport } from "../api/client";
import { computer } from "../api/computer";
import { usePush } from "./store";
import { takeTarget } from "./tapped";

/** Follows taps on notices, and keeps a subscription that is wanted in working order. */
export function receiveNotices(): void {
  const followTap = async (told?: string) => {
    const left = await takeTarget().catch(() => undefined); // A private window may have no cache.
    const href = told ?? left;
    if (href) goTo(href);
  };
  navigator.serviceWorker?.addEventListener("message", ({ data }: MessageEvent<{ openNotice?: string } | null>) => {
    if (data?.openNotice) void followTap(data.openNotice);
  });
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden) void followTap();
  });
  void followTap();
  transport.subscribe(() => {
    if (transport.state() !== "online" || !usePush.getState().wanted) return;
    // Settings makes the same attempt, and shows why it fails.
    import("./subscription").then(({ resubscribe }) => resubscribe()).catch(() => {});
  });
}

function goTo(href: string): void {
  const { pathname, searchParams } = new URL(href, location.origin);
  if (searchParams.get("computer") !== (computer?.id ?? null)) location.assign(href);
  // A pane is left too, since on a phone it hides the request.
  else if (location.href !== location.origin + pathname) navigate(pathname);
}
