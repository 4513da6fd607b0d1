import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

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
  // The content security policy allows nothing inline.
  build: {
    assetsInlineLimit: 0,
    rolldownOptions: { input: ["index.html", "remote.html"] },
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    license: { fileName: "licenses.md" },
  },
});
