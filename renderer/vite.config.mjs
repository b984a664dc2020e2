import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

// In the mode `board` it builds the server's board, into a folder of the window's.
export default defineConfig(({ mode }) => ({
  root: import.meta.dirname + (mode === "board" ? "/board" : ""),
  base: "./",
  plugins: [react()],
  build: {
    outDir: mode === "board" ? "../../dist/window/board" : "../dist/window",
    emptyOutDir: true,
    license: { fileName: "THIRD-PARTY-LICENSES.md" },
    // The content policy allows no inline fonts.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 3000,
    rolldownOptions: { checks: { pluginTimings: false, moduleLevelDirective: false } },
  },
}));
