import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{shared,engine,renderer,electron,cli,e2e}/**/*.test.{ts,tsx}", "scripts/*.test.mjs"],
    globalSetup: ["engine/testing/global-setup.ts", "engine/testing/servers-setup.ts"],
    setupFiles: ["engine/testing/setup.ts"],
    // Test files share their modules, which saves loading the engine for each.
    isolate: false,
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});
