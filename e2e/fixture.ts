import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { test as base, expect } from "@playwright/test";
import { closeNetworkServers } from "../engine/testing/network-servers.mjs";
import { canStart, startServer } from "../engine/testing/servers.mjs";

export { expect };

const program = fileURLToPath(new URL("../bin/samovar.js", import.meta.url));

/** A scratch project, and a `samovar ui` on it once `open` is called. */
function createDesigner(page, scratch) {
  const [folder, home] = [join(scratch, "project"), join(scratch, "home")];
  let server;
  const designer = {
    folder,
    home,
    address: "",
    /** More of the environment that `samovar ui` is started in. */
    env: {},
    /** Set by a test that cuts the connection on purpose. Otherwise a lost connection fails the test. */
    mayLoseConnection: false,
    /** Set by a test of the board, whose server refuses a page that is not signed in yet. */
    mayBeRefused: false,
    path: (name) => join(folder, name),
    read: (name) => readFileSync(join(folder, name), "utf8"),
    write(files) {
      for (const [name, content] of Object.entries(files)) {
        mkdirSync(dirname(join(folder, name)), { recursive: true });
        writeFileSync(join(folder, name), content);
      }
    },
    /** Starts `samovar ui` with these arguments and goes to its address. */
    async launch(...flags) {
      server = spawn(process.execPath, [program, "ui", "--no-open", ...flags], {
        // With no session bus, Linux has no keychain that a test could write to.
        env: {
          ...process.env,
          ...designer.env,
          SAMOVAR_HOME: home,
          DBUS_SESSION_BUS_ADDRESS: `unix:path=${home}/no-bus`,
        },
        stdio: ["ignore", "pipe", "inherit"],
      });
      [designer.address] = await once(createInterface(server.stdout), "line");
      await page.goto(designer.address);
      designer.mayLoseConnection = false;
      await expect(page.getByRole("main")).toBeVisible();
    },
    /** Writes the files, and opens `path` or else the project, which shows its first flow. */
    async open(files = {}, { path = ".", trusted = true } = {}) {
      designer.write(files);
      await designer.launch(designer.path(path));
      if (!trusted) return;
      await page.getByRole("button", { name: "Trust", exact: true }).click();
      await expect(page.getByRole("button", { name: "Trust", exact: true })).toBeHidden();
    },
    async stop(signal = "SIGTERM") {
      designer.mayLoseConnection = true;
      if (server?.kill(signal)) await once(server, "exit");
      server = undefined;
    },
    /** The ids of the processes that `samovar ui` has started, those of its runs among them. */
    services: () =>
      String(execFileSync("pgrep", ["-P", String(server.pid)]))
        .trim()
        .split("\n")
        .map(Number),
    /** A step's card. */
    step: (name) => page.getByRole("group", { name, exact: true }).and(page.locator(".react-flow__node")),
    hop: (from, to) => page.getByRole("group", { name: `Hop from ${from} to ${to}`, exact: true }),
    /** Runs a command through the command palette. */
    async command(title) {
      await page.getByRole("button", { name: "Search commands" }).click();
      await page.keyboard.type(title);
      await page.getByRole("option", { name: title, exact: true }).first().click();
    },
  };
  designer.write({ "samovar.yaml": "samovar: 1\n" });
  return designer;
}

/** Collects what goes wrong in any window. A panel that failed, and a lost connection, show only in the console. */
function watchForFaults(context, designer) {
  const faults = [];
  context.on("weberror", (thrown) => faults.push(thrown.error().stack));
  context.on("console", (line) => {
    const isExpected = designer.mayLoseConnection && /connection to Samovar|^WebSocket connection/.test(line.text());
    const isRefusal = designer.mayBeRefused && line.text().includes("status of 401");
    if (line.type() === "error" && !isExpected && !isRefusal) faults.push(line.text());
  });
  return faults;
}

export const test = base.extend({
  async designer({ page, context }, provide) {
    const scratch = realpathSync(mkdtempSync(join(tmpdir(), "samovar-window-")));
    const designer = createDesigner(page, scratch);
    const faults = watchForFaults(context, designer);
    await provide(designer);
    const seen = [...faults];
    await designer.stop();
    closeNetworkServers();
    rmSync(scratch, { recursive: true, force: true });
    expect(seen).toEqual([]);
  },
  /** `await servers("postgres")` or `("mysql")` gives a real server. It is started on first use, for all tests. */
  servers: [
    // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, provide) => {
      const started = new Map();
      await provide((kind) => {
        base.skip(!canStart(kind), `There is no ${kind} server`);
        if (!started.has(kind)) started.set(kind, startServer(kind));
        return started.get(kind);
      });
      await Promise.allSettled([...started.values()].map(async (server) => (await server).close()));
    },
    { scope: "worker" },
  ],
});
