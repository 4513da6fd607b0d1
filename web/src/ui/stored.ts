import { create, type StoreApi, type UseBoundStore } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import { storageKey } from "../api/computer";

const storage = {
  getItem: (key: string) => localStorage.getItem(key),
  removeItem: (key: string) => localStorage.removeItem(key),
  setItem(key: string, value: string) {
    try {
      localStorage.setItem(key, value);
    } catch {
      // Storage is full, so the change lasts only as long as this page.
    }
  },
};

/** Makes a store that this device keeps for the computer that it shows, and that its tabs share. */
export function stored<State extends object>(name: string, initial: State): UseBoundStore<StoreApi<State>> {
  return storedAt(storageKey(name), initial);
}

/** Makes a store that is the same for every computer. */
export function storedForAll<State extends object>(name: string, initial: State): UseBoundStore<StoreApi<State>> {
  return storedAt(`homebase.${name}`, initial);
}

function storedAt<State extends object>(key: string, initial: State): UseBoundStore<StoreApi<State>> {
  const store = create<State>()(persist(() => initial, { name: key, storage: createJSONStorage(() => storage) }));
  addEventListener("storage", (event) => {
    if (event.key === key) void store.persist.rehydrate();
  });
  return store;
}
