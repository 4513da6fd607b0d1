import { defineConfig } from "@playwright/test";
import type { Options } from "./fixtures";

if (!process.env.HOMEBASE_ISOLATED)
  throw new Error("Run these tests with `make engine-test`, which gives them their own network.");

// Playwright only runs these tests. Selenium drives the browsers, since it works with the builds that people use.
export default defineConfig<Options>({
  outputDir: "../test-results/engines",
  forbidOnly: Boolean(process.env.CI),
  workers: 1, // There is one DNS port.
  timeout: 240_000,
  expect: { timeout: 45_000 },
  reporter: "list",
  projects: (["webkit", "firefox", "chromium"] as const).flatMap((engine) =>
    (["computer", "relay"] as const).map((route) => ({
      name: `${engine}-${route}`,
      use: { engine, route },
      // The suite in e2e covers that, and far more.
      testIgnore: engine === "chromium" ? "everyday.spec.ts" : undefined,
    })),
  ),
});
