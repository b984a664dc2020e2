import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

const folders = (process.env.PATH ?? "").split(delimiter);
// Chromium's headless shell draws the same pages, and spares the time of a whole browser's windows.
export const installed = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
  .flatMap((name) => folders.map((folder) => join(folder, name)))
  .find((file) => existsSync(file));

/** The browser on PATH, or else the one that `npx playwright install chromium` brings. */
export const launchOptions = { executablePath: installed, args: ["--disable-gpu"] };

export default defineConfig({
  testDir: "e2e",
  testMatch: "*.spec.ts",
  // A test spends much of its time waiting for the window or a run.
  workers: 2,
  // A test that passes only at its second try is listed as flaky.
  retries: process.env.CI ? 1 : 0,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: { viewport: { width: 1280, height: 720 }, actionTimeout: 20_000, launchOptions, screenshot: "only-on-failure" },
});
