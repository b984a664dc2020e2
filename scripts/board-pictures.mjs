// Takes the manual's pictures of the board, on a server whose past runs are made up.
//   node scripts/board-pictures.mjs FOLDER
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium, expect } from "@playwright/test";
import { addRuns, withServer } from "../bench/server.mjs";
import { launchOptions } from "../playwright.config.mjs";

const HOUR = 3_600_000;
const ORDERS = 60_000;
const PAST_RUNS = 24;

const jobOf = (entry) => `samovar: 1
entries: [{ name: Start, type: start }, { name: Publish, ${entry} }]
hops: [{ from: Start, to: Publish }]
`;

function orderLine(id) {
  const day = id % 9973 === 0 ? "2024-02-30" : `2024-01-${10 + (id % 19)}`;
  return `${id},${day},${id % 2609 === 0 ? '"1.204,50"' : `${1 + (id % 90)}.50`}\n`;
}

const files = {
  "samovar.yaml": `samovar: 1
name: Sales warehouse
connections:
  db: { type: sqlite, file: db.sqlite }
schedules:
  nightly: { flow: nightly.job.yaml, cron: 30 2 * * * }
  marts: { flow: sales-marts.job.yaml, after: nightly.job.yaml }
  rates: { flow: exchange-rates.job.yaml, cron: 0 4 * * * }
  stock: { flow: stock-levels.job.yaml, cron: 0 6 * * * }
  invoices: { flow: invoices.job.yaml, file: inbox/*.csv }
`,
  "orders.csv": `id,day,price\n${Array.from({ length: ORDERS }, (_, index) => orderLine(index + 1)).join("")}`,
  "load-orders.transform.yaml": `samovar: 1
steps:
  - name: Read orders
    type: text-file-input
    file: orders.csv
    onError: set-aside
    fields: [{ name: id, type: integer }, { name: day, type: date }, { name: price, type: decimal }]
  - { name: Not free, type: filter, condition: price > 0 }
  - { name: Load orders, type: table-output, connection: db, table: orders, createTable: true }
hops: [{ from: Read orders, to: Not free }, { from: Not free, to: Load orders }]
layout: { Read orders: [40, 80], Not free: [280, 80], Load orders: [520, 80] }
`,
  "nightly.job.yaml": jobOf("type: sql, connection: db, sql: select * from sales"),
  ...Object.fromEntries(
    ["contacts", "exchange-rates", "invoices", "sales-marts", "stock-levels"].map((name) => [
      `${name}.job.yaml`,
      jobOf("type: wait, time: 600"),
    ]),
  ),
};

/** By flow: the hours between its runs, and its usual seconds and rows. */
const habits = {
  "nightly.job.yaml": [24, 1.6, 59_000],
  "load-orders.transform.yaml": [6, 1.2, 59_000],
  "contacts.job.yaml": [12, 97, 48_000],
  "exchange-rates.job.yaml": [1, 3.8, 170],
  "invoices.job.yaml": [1.5, 13, 900],
  "sales-marts.job.yaml": [4, 140, 1_200_000],
  "stock-levels.job.yaml": [3, 34, 12_000],
};

function* pastRuns() {
  for (const [order, [flow, [hours, seconds, rows]]] of Object.entries(habits).entries()) {
    for (let age = 1; age <= PAST_RUNS; age++) {
      const swing = 1 + Math.sin(age * 2.3 + order) / 8;
      const slowness = flow === "contacts.job.yaml" && age === 1 ? 3 : swing;
      yield {
        flow,
        status: flow === "invoices.job.yaml" && age % 14 === 4 ? "failure" : "success",
        at: Date.now() - age * hours * HOUR + order * 60_000,
        elapsed: Math.round(seconds * 1000 * slowness),
        rows: Math.round(rows * swing),
      };
    }
  }
}

async function takePictures(browser, folder, { address, token, home, call, ended }) {
  await addRuns(home, pastRuns());
  const start = async (flow) => (await call("/api/runs", { flow })).id;
  const load = await ended(await start("load-orders.transform.yaml"));
  await expect(ended(await start("nightly.job.yaml"))).rejects.toThrow("sales");
  const going = [await start("stock-levels.job.yaml"), await start("stock-levels.job.yaml")];
  const page = await browser.newPage({ extraHTTPHeaders: { authorization: `Bearer ${token}` } });
  async function picture(name, place, lastText) {
    await page.goto(address + place);
    await page.getByText(lastText).first().waitFor();
    // The canvas and the bars settle.
    await page.waitForTimeout(2500);
    await page.screenshot({ path: join(folder, `${name}.png`), animations: "disabled" });
  }
  try {
    await picture("board-run", `/?run=${load.id}`, "use a decimal comma");
    await picture("board", "/", "Slower than usual");
  } finally {
    for (const id of going.toReversed()) await call(`/api/runs/${id}/stop`, {});
  }
}

const out = mkdtempSync(join(tmpdir(), "samovar-pictures-"));
const browser = await chromium.launch(launchOptions);
try {
  await withServer({ out }, files, [], (server) => takePictures(browser, process.argv[2], server));
} finally {
  await browser.close();
  rmSync(out, { recursive: true });
}
