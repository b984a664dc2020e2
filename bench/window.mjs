import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const program = fileURLToPath(new URL("../bin/samovar.js", import.meta.url));

/** Gives Chromium, or else the result of a workload that is skipped. */
export async function launchBrowser() {
  const { chromium } = await import("@playwright/test");
  const { launchOptions } = await import("../playwright.config.mjs");
  return chromium
    .launch(launchOptions)
    .catch(() => ({ skipped: "it needs Chromium: npx playwright install chromium" }));
}

/** Opens a flow or folder with `samovar ui` in Chromium, trusts it, and gives the results of `measure(page)`. */
export async function inWindow({ out }, path, measure) {
  const browser = await launchBrowser();
  if (browser.skipped) return browser;
  const server = spawn(process.execPath, [program, "ui", path, "--no-open"], {
    env: { ...process.env, SAMOVAR_HOME: join(out, ".home") },
    stdio: ["ignore", "pipe", "inherit"],
  });
  try {
    const [address] = await once(createInterface(server.stdout), "line");
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
    await page.goto(address);
    await page.getByRole("button", { name: "Trust", exact: true }).click();
    return await measure(page);
  } finally {
    await browser.close();
    if (server.kill()) await once(server, "exit");
  }
}
