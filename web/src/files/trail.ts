import { useState } from "react";

/** Where a preview has been. `load` counts up whenever the frame must load anew. */
export function useTrail() {
  const [{ addresses, at, load }, set] = useState({ addresses: [""], at: 0, load: 0 });
  return {
    /** Empty for the document itself. */
    address: addresses[at] ?? "",
    load,
    canGo: (step: number) => addresses[at + step] !== undefined,
    /** A step of 0 reloads. */
    go: (step: number) => set((old) => ({ ...old, at: old.at + step, load: old.load + 1 })),
    visit: (address: string) =>
      set((old) => ({ addresses: [...old.addresses.slice(0, old.at + 1), address], at: old.at + 1, load: old.load + 1 })),
    /** Notes where the frame has gone by itself. */
    arrive: (address: string) => set((old) => ({ ...old, addresses: old.addresses.with(old.at, address) })),
  };
}
