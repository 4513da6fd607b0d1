import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";

interface Arrival {
  link?: string;
  /** The name that the user has agreed to pair under. */
  agreedName?: string;
}

/** The link that this tab is pairing with. It outlasts a reload. */
export const useArrival = create<Arrival>()(
  persist(() => ({}), { name: "homebase.arrival", storage: createJSONStorage(() => sessionStorage) }),
);

export function arrive(link?: string): void {
  useArrival.setState({ link }, true);
}

/** Takes a link's secrets out of the address bar and the history. */
export function takeLinks(): void {
  const take = () => {
    if (!location.hash) return;
    const link = location.href;
    history.replaceState(null, "", location.pathname);
    arrive(link);
  };
  take();
  addEventListener("hashchange", take);
}
