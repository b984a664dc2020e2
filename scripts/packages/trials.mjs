// Each trial takes an install: its `command`, the folder where it is `installed`, and a scratch `project`.
import assert from "node:assert/strict";
import { once } from "node:events";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { chromium, expect } from "@playwright/test";
import spawn from "cross-spawn";
import { launchOptions } from "../../playwright.config.mjs";
import { canStart, startServer } from "../../engine/testing/servers.mjs";
import { root } from "../install.mjs";

const ROWS_FOR_THREADS = 2_000_000;
const fixtures = join(import.meta.dirname, "fixtures");

export function run(program, words, options) {
  const { status, stdout, stderr, error } = spawn.sync(program, words, { ...options, encoding: "utf8" });
  assert.equal(status, 0, `${program} ${words.join(" ")}\n${error ?? stdout + stderr}`);
  return stdout;
}

function end(child) {
  if (process.platform === "win32") spawn.sync("taskkill", ["/pid", String(child.pid), "/t", "/f"]);
  else child.kill();
}

const firstLine = async (child) =>
  (await once(createInterface(child.stdout), "line", { signal: AbortSignal.timeout(60_000) }))[0];

/** SQLite, and each kind of thread: those that share a large file, a script's, and a job's children's. */
export async function tryCommand({ command, installed, project }) {
  cpSync(join(installed, "assets", "example"), project, { recursive: true });
  cpSync(fixtures, project, { recursive: true });
  writeFileSync(join(project, "large.csv"), `id,name\n${"1234567,Assam breakfast\n".repeat(ROWS_FOR_THREADS)}`);
  const result = (...words) =>
    JSON.parse(run(command, ["run", ...words, "--json", "--threads", "2"], { cwd: project }));

  assert.ok(result("load-orders.transform.yaml", "--monitor", "Load orders").monitored["Load orders"].successCount > 0);
  assert.match(result("large.transform.yaml", "--log-level", "detailed").log, /2 threads share the work/);
  assert.deepEqual(result("script.transform.yaml", "--monitor", "Count").monitored.Count.successRows, [{ n: 3 }]);
  assert.equal(result("children.job.yaml").status, "success");
}

/** Every package loads from where it is, with its native code, and the notices of the bundled ones are there. */
export async function tryDependencies({ installed }) {
  const { dependencies } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
  const script = `
    for (const name of ${JSON.stringify(Object.keys(dependencies))}) await import(name);
    const database = await (await import("@duckdb/node-api")).DuckDBConnection.create();
    console.log(String((await database.runAndReadAll("select 6 * 7")).getRows()[0][0]));`;
  assert.equal(run(process.execPath, ["--input-type=module", "-e", script], { cwd: installed }).trim(), "42");

  const notices = (folder) => readFileSync(join(installed, folder, "THIRD-PARTY-LICENSES.md"), "utf8");
  assert.match(notices("dist"), /^## yaml /m);
  assert.match(notices("dist/window"), /^## react /m);
  assert.match(notices("dist/window"), /SIL OPEN FONT LICENSE/i);
}

/** The designer opens the example, runs it in a forked process, and shows the manual. */
export async function tryDesigner({ command }) {
  const browser = await chromium.launch(launchOptions);
  const server = spawn(command, ["ui", "--no-open"], { stdio: ["ignore", "pipe", "inherit"] });
  try {
    const page = await browser.newPage();
    await page.goto(await firstLine(server));
    await page.getByRole("button", { name: "Run", exact: true }).click();
    await expect(page.getByRole("status").filter({ hasText: "Finished" })).toBeVisible({ timeout: 60_000 });
    await page.keyboard.press("F1");
    await expect(page.getByRole("article", { name: "The Samovar manual" })).toBeVisible({ timeout: 60_000 });
  } finally {
    await browser.close();
    end(server);
  }
}

/** A server runs a job by itself, and then has a worker run it through PostgreSQL. */
export async function tryServer({ command, project }) {
  const env = { ...process.env, SAMOVAR_TOKEN: "a-token-for-this-trial" };
  const headers = { authorization: `Bearer ${env.SAMOVAR_TOKEN}`, "content-type": "application/json" };
  async function runOn(...commands) {
    const children = commands.map((words) => spawn(command, words, { env, stdio: ["ignore", "pipe", "inherit"] }));
    const exits = children.map((child) => once(child, "exit"));
    try {
      const [address] = await Promise.all(children.map(firstLine));
      const call = async (path, more) => (await fetch(`${address}/api/${path}`, { headers, ...more })).json();
      const { id } = await call("runs", { method: "POST", body: JSON.stringify({ flow: "children.job.yaml" }) });
      await expect.poll(async () => (await call(`runs/${id}`)).status, { timeout: 60_000 }).toBe("success");
      assert.ok((await call(`runs/${id}/log`)).total > 0);
    } finally {
      children.forEach(end);
      await Promise.all(exits);
    }
  }
  const serve = ["serve", project, "--port", "0"];
  await runOn(serve);
  if (!canStart("postgres")) return;
  const postgres = await startServer("postgres");
  const store = ["--store", postgres.address];
  await runOn([...serve, "--runs", "0", ...store], ["worker", ...store]).finally(postgres.close);
}

/** A program that imports the library passes a strict type check, the library's declarations included, and runs. */
export async function tryLibrary({ importer, project }) {
  cpSync(join(fixtures, "embed.ts"), join(importer, "embed.ts"));
  const compiler = join(root, "node_modules", "typescript", "bin", "tsc");
  const flags = ["--strict", "--module", "nodenext", "--types", "node", "--skipLibCheck", "false"];
  run(process.execPath, [compiler, ...flags, "embed.ts"], { cwd: importer });
  assert.equal(run(process.execPath, [join(importer, "embed.js")], { cwd: project }).trim(), "success 1");
}
