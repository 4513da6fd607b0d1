import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

/** Safari 16.4 runs on the iPhone 8, and is the first in which an iPhone gets notifications. */
export const oldestBrowsers = { safari: 16.4, safari_ios: 16.4, chrome: 111, firefox: 121 };

export default defineConfig({
  plugins: [react()],
  // The encryption library's own primitives need WebAssembly, which the content security policy forbids.
  resolve: { alias: { "sodium-universal": `${import.meta.dirname}/src/remote/sodium.ts` } },
  worker: {
    // So that a worker can load parts of itself on demand.
    format: "es",
    // A service worker serves the pages of its own folder, under a name that lasts.
    rolldownOptions: {
      output: {
        entryFileNames: ({ name }) => (["files.worker", "push.worker"].includes(name) ? "[name].js" : "assets/[name]-[hash].js"),
      },
    },
  },
  build: {
    target: Object.entries(oldestBrowsers).map(([name, version]) => name.replace("safari_ios", "ios") + version),
    // The content security policy allows nothing inline.
    assetsInlineLimit: 0,
    rolldownOptions: { input: ["index.html", "remote.html"] },
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    license: { fileName: "licenses.md" },
  },
});
