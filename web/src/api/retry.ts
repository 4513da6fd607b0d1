import { isTransient } from "./transport";

const pauseMs = 500;

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Returns how long to wait after so many failures. The jitter spreads out the devices that redial a relay. */
export function backoffMs(failures: number): number {
  return (Math.min(100 * 2 ** failures, 10_000) * (1 + Math.random())) / 2;
}

/** Repeats an attempt for as long as it fails because the link or a service is down. */
export async function retryTransient<Outcome>(attempt: () => Promise<Outcome>, signal?: AbortSignal): Promise<Outcome> {
  for (;;) {
    signal?.throwIfAborted();
    try {
      return await attempt();
    } catch (error) {
      if (!isTransient(error)) throw error;
    }
    await sleep(pauseMs);
  }
}
