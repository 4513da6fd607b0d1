import { afterEach, beforeEach, vi } from "vitest";

// No test waits for real time, and no loop that a test leaves behind runs in the next one.
beforeEach(() => {
  vi.useFakeTimers({ now: new Date("2030-01-01T12:00:00Z") });
});
afterEach(() => {
  vi.useRealTimers();
});
