import { defineConfig, mergeConfig } from "vitest/config";
import vite from "./vite.config.ts";

export default mergeConfig(
  vite,
  defineConfig({
    test: {
      include: ["src/**/*.test.ts"],
      environment: "happy-dom",
      // Node 20 lacks some of what the oldest browsers lack.
      setupFiles: ["src/app/polyfills.ts", "src/testing/setup.ts"],
      // Loading the libraries anew for each file would take longer than all the tests.
      isolate: false,
      pool: "threads",
      maxWorkers: 1,
      restoreMocks: true,
      unstubGlobals: true,
      // Bundled, so that it runs on the page's own primitives, as it does in a browser.
      deps: { optimizer: { client: { enabled: true, include: ["noise-handshake", "noise-handshake/cipher"] } } },
    },
  }),
);
