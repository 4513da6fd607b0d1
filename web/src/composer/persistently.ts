import { isTransient } from "../api/transport";

const pauseMs = 500;

/** Repeats an attempt until it has an outcome that a lost connection or a restarting service does not explain. */
export async function persistently<Outcome>(attempt: () => Promise<Outcome>): Promise<Outcome> {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!isTransient(error)) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
  }
}
