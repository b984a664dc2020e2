import { readdirSync } from "node:fs";
import { join } from "node:path";
import { withServer } from "./server.mjs";
import { launchBrowser } from "./window.mjs";

const RUNS = 100_000;
const FLOWS = 100;
const OPENINGS = 5;
const WEEK = 7 * 86_400_000;

const pathOf = (index) => `flow-${index % FLOWS}.job.yaml`;

/** Writes a week of finished runs straight into the server's store. */
async function addRuns(home) {
  const { default: Database } = await import(
    Number(process.versions.napi) >= 10 ? "better-sqlite3" : "better-sqlite3-node20"
  );
  const [folder] = readdirSync(join(home, "servers"));
  const store = new Database(join(home, "servers", folder, "state.sqlite"));
  const insert = store.prepare(`INSERT INTO runs
    (id, flow, name, kind, status, started_by, inputs, queued_at, started_at, ended_at, rows, rejected, late, held, stopping, settled)
    VALUES (:id, :flow, :flow, 'job', :status, 'time', '{}', :at, :at, :at + 4000, 1000, 0, 0, 0, 0, 1)`);
  store.transaction(() => {
    for (let index = 0; index < RUNS; index++) {
      const at = Math.round(Date.now() - WEEK + (WEEK * index) / RUNS);
      const id = new Date(at)
        .toISOString()
        .replace(/\D/g, "")
        .replace(/^(\d{8})(\d{6})(\d+)/, "$1-$2-$30000-bench");
      insert.run({ id, flow: pathOf(index), status: index % 47 === 0 ? "failure" : "success", at });
    }
  })();
  store.close();
}

/** From asking for the page, with nothing in the browser's cache, until its flows are drawn. */
export async function openBoard(bench) {
  const browser = await launchBrowser();
  if (browser.skipped) return browser;
  const job = "samovar: 1\nentries: [{ name: Start, type: start }]\n";
  const files = Object.fromEntries(Array.from({ length: FLOWS }, (_, index) => [pathOf(index), job]));
  return withServer(bench, files, [], async ({ address, token, home }) => {
    await addRuns(home);
    const times = [];
    for (let count = 0; count < OPENINGS; count++) {
      const page = await browser.newPage({ extraHTTPHeaders: { authorization: `Bearer ${token}` } });
      await page.goto(address, { waitUntil: "commit" });
      const drawn = await page.waitForFunction(() => document.querySelector(".run-bars span") && performance.now());
      times.push(Math.round(await drawn.jsonValue()));
      await page.close();
    }
    times.sort((one, other) => one - other);
    const note = `${RUNS} runs of ${FLOWS} flows; median of ${OPENINGS}, and the slowest took ${times.at(-1)} ms`;
    return { ours: { seconds: times[OPENINGS >> 1] / 1000 }, yardstick: { name: "1 s", seconds: 1 }, target: 1, note };
  }).finally(() => browser.close());
}
