import { navigate } from "wouter/use-browser-location";
import { transport } from "../api/client";
import { computer } from "../api/computer";
import { stored } from "../ui/stored";

/** Whether the user wants notifications on this device, and the endpoint that was last given to the computer. */
export const usePush = stored<{ wanted: boolean; endpoint: string }>("push", { wanted: false, endpoint: "" });

/** Follows taps on notices, and keeps a subscription that is wanted in working order. */
export function receiveNotices(): void {
  navigator.serviceWorker?.addEventListener("message", ({ data }: MessageEvent<{ openNotice?: string } | null>) => {
    if (!data?.openNotice) return;
    const { pathname, searchParams } = new URL(data.openNotice, location.origin);
    if (searchParams.get("computer") === (computer?.id ?? null)) navigate(pathname);
    else location.assign(data.openNotice);
  });
  transport.subscribe(() => {
    if (transport.state() !== "online" || !usePush.getState().wanted) return;
    // Settings makes the same attempt, and shows why it fails.
    import("./subscription").then(({ mend }) => mend()).catch(() => {});
  });
}
