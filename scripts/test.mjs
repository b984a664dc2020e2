// Installs, builds, and runs the unit, property and browser tests.
import { existsSync } from "node:fs";
import { lackingServers } from "../engine/testing/servers.mjs";
import { ensureInstalled, runScript } from "./install.mjs";

const skipped = lackingServers();
for (const [name, variable] of Object.entries({ Oracle: "ORACLE", "SQL Server": "SQLSERVER" })) {
  if (!process.env[`SAMOVAR_TEST_${variable}`])
    skipped.push(`The tests on ${name} need the address of a server in SAMOVAR_TEST_${variable}`);
}
// Last of all, where it is seen, and also after a failure.
process.on("exit", () => {
  if (skipped.length > 0) console.error(`\nSKIPPED:\n${skipped.map((line) => `- ${line}\n`).join("")}`);
});

ensureInstalled();
runScript("scripts/build.mjs", "types", "window");
runScript("node_modules/vitest/vitest.mjs", "run");

const { installed } = await import("../playwright.config.mjs");
const { chromium } = await import("@playwright/test");
if (process.env.CI || installed || existsSync(chromium.executablePath())) {
  runScript("node_modules/@playwright/test/cli.js", "test");
} else {
  skipped.push("The browser tests need Chromium. Install it with: npx playwright install chromium");
}
