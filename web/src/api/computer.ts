export interface Computer {
  /** Taken from its public key, so no other computer can claim it. `?computer=ID` on any URL of the app selects it. */
  id: string;
  name: string;
}

/** The computer that a paired device shows, and undefined on that computer's own page. A switch loads the page anew. */
export let computer: Computer | undefined;

/** Call it before the app's modules load, since they compute their storage keys as they do. */
export function showComputer(shown: Computer): void {
  computer = shown;
}

/** Names something that this device stores, apart from all that it stores for other computers. */
export function storageKey(name: string, owner = computer): string {
  return owner ? `homebase.${owner.id}.${name}` : `homebase.${name}`;
}

/** Returns " on NAME" on a paired device, for a sentence about what must be done at the computer. */
export function atComputer(): string {
  return computer ? ` on ${computer.name}` : "";
}
