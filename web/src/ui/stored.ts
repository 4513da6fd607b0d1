import { create, type StoreApi, type UseBoundStore } from "zustand";
import { persist } from "zustand/middleware";

/** Makes a store that this device keeps, and that its tabs share. */
export function stored<State extends object>(name: string, initial: State): UseBoundStore<StoreApi<State>> {
  const key = `homebase.${name}`;
  const store = create<State>()(persist(() => initial, { name: key }));
  addEventListener("storage", (event) => {
    if (event.key === key) void store.persist.rehydrate();
  });
  return store;
}
