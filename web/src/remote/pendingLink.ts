import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";

interface PendingLink {
  link?: string;
  /** The name that the user has agreed to pair under. */
  agreedName?: string;
}

/** The link that this tab is pairing with. It outlasts a reload. */
export const usePendingLink = create<PendingLink>()(
  persist(() => ({}), { name: "homebase.arrival", storage: createJSONStorage(() => sessionStorage) }),
);

export function setPendingLink(link?: string): void {
  usePendingLink.setState({ link }, true);
}

/** Takes a link's secrets out of the address bar and the history. */
export function takeLinks(): void {
  const take = () => {
    if (!location.hash) return;
    const link = location.href;
    history.replaceState(null, "", location.pathname);
    setPendingLink(link);
  };
  take();
  addEventListener("hashchange", take);
}
