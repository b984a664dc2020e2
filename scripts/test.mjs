// Installs, builds, and runs the unit, property and browser tests.
import { existsSync } from "node:fs";
import { ensureInstalled, runScript } from "./install.mjs";

ensureInstalled();
runScript("scripts/build.mjs", "types", "window");
runScript("node_modules/vitest/vitest.mjs", "run");

const { installed } = await import("../playwright.config.mjs");
const { chromium } = await import("@playwright/test");
if (process.env.CI || installed || existsSync(chromium.executablePath())) {
  runScript("node_modules/@playwright/test/cli.js", "test");
} else {
  console.error(
    "\nSKIPPED the browser tests, as there is no Chromium. Install it with: npx playwright install chromium\n",
  );
}
