import { useState } from "react";

/** A preview's own history, apart from the browser's. */
export function useFrameHistory() {
  const [{ addresses, at, visits, reloads }, set] = useState({ addresses: [""], at: 0, visits: 0, reloads: 0 });
  return {
    /** Empty for the document itself. */
    address: addresses[at] ?? "",
    /** Counts up whenever the frame must load anew. */
    load: visits + reloads,
    /** Counts only the loads that the document cannot have asked for. */
    reloads,
    canGo: (step: number) => addresses[at + step] !== undefined,
    /** A step of 0 reloads. */
    go: (step: number) => set((old) => ({ ...old, at: old.at + step, reloads: old.reloads + 1 })),
    push: (address: string) =>
      set((old) => ({
        ...old,
        addresses: [...old.addresses.slice(0, old.at + 1), address],
        at: old.at + 1,
        visits: old.visits + 1,
      })),
    /** Records a navigation that the frame has made by itself. */
    replace: (address: string) => set((old) => ({ ...old, addresses: old.addresses.with(old.at, address) })),
  };
}
