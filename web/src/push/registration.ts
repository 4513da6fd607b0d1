import type { Computer } from "../api/computer";

/** A registration has one subscription, which is bound to one computer's key. So each computer gets a scope. */
export function scopeOf(computer: Computer | undefined): string {
  return `${location.origin}/push/${computer ? `${computer.id}/` : ""}`;
}

export async function findRegistration(computer: Computer | undefined): Promise<ServiceWorkerRegistration | undefined> {
  return (await navigator.serviceWorker?.getRegistrations())?.find(({ scope }) => scope === scopeOf(computer));
}
