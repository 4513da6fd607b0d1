import { type Computer, storageKey } from "../api/computer";
import { findRegistration } from "../push/registration";
import { storedForAll } from "../ui/stored";
import type { Address } from "./invitation";

export interface Paired extends Computer {
  address: Address;
}

export const useComputers = storedForAll<{ paired: Paired[] }>("computers", { paired: [] });

/** Each tab keeps to its own computer, and a new one shows that which was shown last. */
const shownKey = "homebase.shown";

/** From the computer's key. A stranger's link could copy the relay's id for it, and so get its unsent messages. */
export function idOf({ desktopKey }: Address): string {
  return desktopKey.slice(0, 32);
}

export function findComputer(id: string | null): Paired | undefined {
  return useComputers.getState().paired.find((paired) => paired.id === id);
}

/** Returns the computer that this page is to show. */
export function chooseComputer(): Paired | undefined {
  const url = new URL(location.href);
  const wanted = [url.searchParams.get("computer"), sessionStorage.getItem(shownKey), localStorage.getItem(shownKey)];
  const chosen = wanted.map(findComputer).find(Boolean) ?? useComputers.getState().paired[0];
  if (url.searchParams.has("computer")) {
    url.searchParams.delete("computer");
    history.replaceState(null, "", url);
  }
  if (chosen) for (const storage of [sessionStorage, localStorage]) storage.setItem(shownKey, chosen.id);
  return chosen;
}

/** Loads the page anew, so that nothing in memory crosses over. */
export function switchTo({ id }: Computer): void {
  location.replace(`/?computer=${id}`);
}

export function remember(computer: Paired): void {
  useComputers.setState(({ paired }) => ({ paired: [...paired.filter(({ id }) => id !== computer.id), computer] }));
}

/** Removes a computer, and all that this device stores for it. */
export async function forget(computer: Computer): Promise<void> {
  const belongsToIt = (key: string) => key.startsWith(storageKey("", computer));
  await Promise.all((await caches.keys()).filter(belongsToIt).map((name) => caches.delete(name)));
  await (await findRegistration(computer))?.unregister();
  for (const key of Object.keys(localStorage).filter(belongsToIt)) localStorage.removeItem(key);
  useComputers.setState(({ paired }) => ({ paired: paired.filter(({ id }) => id !== computer.id) }));
}
