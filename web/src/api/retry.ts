import { isTransient } from "./transport";

const pauseMs = 500;

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Returns how long to wait after so many failures. It is random, so that a relay that comes back is not met by all at once. */
export function backoffMs(failures: number): number {
  return (Math.min(100 * 2 ** failures, 10_000) * (1 + Math.random())) / 2;
}

/** Repeats an attempt until it has an outcome that a lost connection or a restarting service does not explain. */
export async function persistently<Outcome>(attempt: () => Promise<Outcome>, signal?: AbortSignal): Promise<Outcome> {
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
