import { join } from "node:path";
import { inWindow } from "../window.mjs";

const TRIES = 3;

const flowFor = (data) => `samovar: 1
parameters: { OUT: { default: . } }
steps:
  - { name: Read, type: text-file-input, file: ${JSON.stringify(join(data, "orders.csv"))} }
  - { name: Write, type: text-file-output, file: "\${OUT}/copy.csv" }
hops: [{ from: Read, to: Write }]
layout: { Read: [0, 0], Write: [240, 0] }
`;

/** From the click on "Read all rows" until the profile of every column is shown. */
async function timeProfile(page, rows) {
  const all = page.getByRole("button", { name: "Read all rows" });
  await all.click({ trial: true });
  // The host readies a process for the next piece of work.
  await page.waitForTimeout(1500);
  const started = performance.now();
  await all.click();
  const isShown = (text) => document.querySelector(".coverage").textContent.includes(text);
  await page.waitForFunction(isShown, `All ${rows.toLocaleString("en")} rows`, { polling: 20, timeout: 600_000 });
  return (performance.now() - started) / 1000;
}

async function run(bench) {
  const flow = bench.flow("profile.transform.yaml", flowFor(await bench.orders()));
  const yardstick = { name: "our copy", ...(await bench.samovar(flow)) };
  return inWindow(bench, flow, async (page) => {
    await page.getByRole("group", { name: "Read", exact: true }).click();
    await page.getByRole("button", { name: "Profile the columns" }).click();
    const timings = [];
    for (let turn = 0; turn < TRIES; turn++) {
      timings.push(await timeProfile(page, bench.rows));
      await page.getByRole("button", { name: "Refresh the preview" }).click();
    }
    return { ours: { seconds: Math.min(...timings) }, yardstick, target: 2 };
  });
}

export default [{ name: "profile", run }];
