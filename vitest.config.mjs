import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{shared,engine,renderer,electron,cli,e2e}/**/*.test.{ts,tsx}", "scripts/*.test.mjs"],
    globalSetup: ["engine/testing/global-setup.ts", "engine/testing/servers-setup.ts"],
    setupFiles: ["engine/testing/setup.ts"],
    // Test files share their modules, which saves loading the engine for each.
    isolate: false,
    // Many tests wait for a server or a process, so two run at once even on two cores.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});
