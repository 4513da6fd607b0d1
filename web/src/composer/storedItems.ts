import { create } from "zustand";
import { storageKey } from "../api/computer";

interface Items<Item> {
  byId: Partial<Record<string, Item>>;
  /** The items that storage had no room for. They last only as long as this page. */
  unsaved: string[];
}

/**
 * Keeps items on this device, for all its tabs. Unlike `stored`, it gives each a key of its own, so that one tab never
 * overwrites what another has just added, and it says when storage is full.
 */
export function storedItems<Item>(name: string) {
  const prefix = `${storageKey(name)}.`;
  const use = create<Items<Item>>(() => ({ byId: {}, unsaved: [] }));

  function setItem(id: string, item: Item | undefined, saved: boolean): void {
    use.setState(({ byId: { [id]: _, ...others }, unsaved }) => ({
      byId: item ? { ...others, [id]: item } : others,
      unsaved: unsaved.filter((other) => other !== id).concat(saved ? [] : id),
    }));
  }

  function load(key: string | null): void {
    if (key?.startsWith(prefix)) setItem(key.slice(prefix.length), JSON.parse(localStorage.getItem(key) ?? "null"), true);
  }

  function put(id: string, item: Item): void {
    let saved = true;
    try {
      localStorage.setItem(prefix + id, JSON.stringify(item));
    } catch {
      saved = false;
    }
    setItem(id, item, saved);
  }

  function remove(id: string): void {
    localStorage.removeItem(prefix + id);
    setItem(id, undefined, true);
  }

  Object.keys(localStorage).forEach(load);
  addEventListener("storage", (event) => load(event.key));
  addEventListener("beforeunload", (event) => {
    if (use.getState().unsaved.length) event.preventDefault();
  });
  return { use, put, remove, get: (id: string) => use.getState().byId[id] };
}
