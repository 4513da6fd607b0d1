import { useEffect, useState } from "react";

/** A page of a preview. The document itself has no address at first, and no file. */
export interface Visit {
  address: string;
  file?: string;
}

interface Visits {
  pages: Visit[];
  at: number;
}

/** The history of the preview that a link last led out of, at this URL of the app. */
let left: { href: string; visits: Visits } | undefined;
let returnedTo: string | undefined;

const here = () => location.href.slice(location.origin.length);

addEventListener("popstate", () => {
  returnedTo = here();
});

/** Reports whether a step back in the browser's history returns to that preview. */
export function cameFromPreview(): boolean {
  return left !== undefined && history.state === left.href;
}

/** A preview's own history, apart from the browser's. */
export function useFrameHistory() {
  const [{ pages, at, followed, reloads }, set] = useState(() => ({
    ...(left && left.href === returnedTo && returnedTo === here() ? left.visits : { pages: [{ address: "" }], at: 0 }),
    followed: 0,
    reloads: 0,
  }));
  useEffect(() => {
    returnedTo = undefined;
  }, []);
  const current: Visit = pages[at] ?? { address: "" };
  return {
    ...current,
    /** Counts up whenever the frame must load anew. */
    load: followed + reloads,
    /** Counts only the loads that the document cannot have asked for. */
    reloads,
    canGo: (step: number) => pages[at + step] !== undefined,
    /** A step of 0 reloads. */
    go: (step: number) => set((old) => ({ ...old, at: old.at + step, reloads: old.reloads + 1 })),
    push: (visit: Visit) =>
      set((old) => ({ ...old, pages: [...old.pages.slice(0, old.at + 1), visit], at: old.at + 1, followed: old.followed + 1 })),
    /** Records a navigation that the frame has made by itself. */
    replace: (address: string) => set((old) => ({ ...old, pages: old.pages.with(old.at, { ...old.pages[old.at], address }) })),
    /** Keeps the history for the return from a file that is no page. */
    keep: () => {
      left = { href: here(), visits: { pages, at } };
    },
  };
}
