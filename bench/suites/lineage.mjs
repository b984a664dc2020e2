import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { stringify } from "yaml";
import { inWindow } from "../window.mjs";

const program = fileURLToPath(new URL("../../bin/samovar.js", import.meta.url));
const JOBS = 50;
const STAGES = 9;
const FLOWS = JOBS * (STAGES + 1);
const TARGET_SECONDS = 2;
const COLUMNS = Array.from({ length: 12 }, (_, at) => `c${at}`);

const inTurn = (steps) => steps.slice(1).map(({ name }, at) => ({ from: steps[at].name, to: name }));

/** Reads the table of the stage before it, in one of three ways, and writes its own. */
function stage(job, at) {
  const from = `t${job}_${at}`;
  const queries = [
    `SELECT * FROM ${from}`,
    `SELECT ${COLUMNS.map((name) => `a.${name}`).join(", ")} FROM ${from} a JOIN dates d ON d.id = a.c0 WHERE d.year > ${job}`,
    `WITH fresh AS (SELECT ${COLUMNS.join(", ")} FROM \${SOURCE} WHERE c1 > ${job}) SELECT * FROM fresh`,
  ];
  const steps = [
    { name: "Read", type: "table-input", connection: "db", sql: queries[at % 3] },
    { name: "Keep", type: "filter", condition: "c1 > 0" },
    { name: "Add", type: "formula", formulas: [{ field: "c2", expression: "c2 * c3" }] },
    {
      name: "Look up",
      type: "database-lookup",
      connection: "db",
      table: "rates",
      keys: [{ column: "c4" }],
      values: [{ column: "rate" }],
    },
    { name: "Tidy", type: "select-fields", remove: ["rate"] },
    { name: "Load", type: "table-output", connection: "db", table: `t${job}_${at + 1}` },
  ];
  return { samovar: 1, parameters: { SOURCE: { default: from } }, steps, hops: inTurn(steps) };
}

function writeProject(folder) {
  const write = (path, content) => writeFileSync(join(folder, path), stringify(content));
  for (let job = 0; job < JOBS; job++) {
    mkdirSync(join(folder, `area-${job}`), { recursive: true });
    const files = Array.from({ length: STAGES }, (_, at) => `area-${job}/stage-${at}.transform.yaml`);
    files.forEach((file, at) => write(file, stage(job, at)));
    const entries = [
      { name: "Start", type: "start" },
      ...files.map((file, at) => ({ name: `Stage ${at}`, type: "transformation", file })),
    ];
    write(`area-${job}/load.job.yaml`, { samovar: 1, entries, hops: inTurn(entries) });
  }
  write("samovar.yaml", { samovar: 1, connections: { db: { type: "sqlite", file: "db.sqlite" } } });
}

async function secondsOf(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

const resultOf = (where, seconds) => ({
  name: `lineage-${FLOWS}-${where}`,
  ours: { seconds },
  yardstick: { name: "a fixed time", seconds: TARGET_SECONDS },
  target: 1,
});

async function run(bench) {
  const folder = join(bench.out, "project");
  writeProject(folder);
  const command = await secondsOf(async () => {
    const words = [program, "lineage", folder, "--column", "t0_0.c5", "--json"];
    const { stdout } = await promisify(execFile)(process.execPath, words, {
      env: { ...process.env, SAMOVAR_HOME: join(bench.out, ".home") },
    });
    const { links } = JSON.parse(stdout);
    if (links.length !== STAGES) throw new Error(`the column is followed through ${links.length} stages of ${STAGES}`);
  });
  const shown = await inWindow(bench, folder, async (page) => {
    await page.getByRole("tab", { name: "Project" }).click();
    const button = page.getByRole("button", { name: "Lineage", exact: true });
    await button.waitFor();
    const seconds = await secondsOf(async () => {
      await button.click();
      await page.locator(".lineage-card").first().waitFor();
    });
    return resultOf("window", seconds);
  });
  return [resultOf("command", command), shown];
}

export default [{ name: "lineage", run }];
