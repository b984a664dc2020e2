import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { inWindow } from "../window.mjs";

const EDITS = 9;
const FRAMES = 120;
const WIDE_ROWS = 1000;
const yardstick = { name: "200 ms", seconds: 0.2 };

const flowFor = (data) => `samovar: 1
steps:
  - { name: Read, type: text-file-input, file: ${JSON.stringify(join(data, "orders.csv"))} }
  - { name: Customers, type: text-file-input, file: ${JSON.stringify(join(data, "customers.csv"))} }
  - { name: Wide, type: text-file-input, file: wide.csv }
  - { name: Keep, type: filter, condition: "status <> 'cancelled'" }
  - { name: Segment, type: lookup, keys: [{ field: customer_id, lookup: customer_id }], values: [{ field: segment }] }
  - { name: Totals, type: formula, formulas: [{ field: order_id, expression: order_id }] }
hops:
  - { from: Read, to: Keep }
  - { from: Keep, to: Segment }
  - { from: Customers, to: Segment, input: lookup }
  - { from: Segment, to: Totals }
layout: { Read: [0, 0], Wide: [0, 140], Customers: [240, 140], Keep: [240, 0], Segment: [480, 0], Totals: [720, 0] }
`;

/** In the page: the seconds from the next typing until the grid's heading or first row shows some text. */
function secondsUntilShown(text) {
  window.shown = new Promise((resolve) => {
    const typed = ({ timeStamp }) => {
      const rows = () => [...document.querySelectorAll("[role=grid] [role=row]")].slice(0, 2);
      const isShown = () => rows().some((row) => row.textContent.includes(text));
      const look = () => (isShown() ? resolve((performance.now() - timeStamp) / 1000) : requestAnimationFrame(look));
      look();
    };
    document.addEventListener("beforeinput", typed, { once: true, capture: true });
  });
}

async function timeEdits(page, step, edit) {
  await page.getByRole("group", { name: step, exact: true }).click();
  await page.getByRole("gridcell").first().waitFor();
  const timings = [];
  for (let turn = 1; turn <= EDITS; turn++) {
    const { box, text, shows, enter } = edit(turn);
    await page.waitForTimeout(400);
    await page.evaluate(secondsUntilShown, shows);
    await page.getByRole("textbox", { name: box, exact: true }).fill(text);
    if (enter) await page.keyboard.press("Enter");
    timings.push(await page.evaluate(() => window.shown));
  }
  timings.sort((one, other) => one - other);
  const note = `median of ${EDITS} edits; the slowest took ${timings.at(-1).toFixed(2)} s`;
  return { ours: { seconds: timings[(EDITS - 1) / 2] }, yardstick, target: 1.25, note };
}

/** Scrolls down and across on every frame. */
async function timeScrolling(page, name, rows) {
  await page.locator(`[role=grid][aria-rowcount="${rows + 1}"]`).waitFor();
  await page.waitForTimeout(3000);
  const seconds = await page.getByRole("grid").evaluate(async (grid, frames) => {
    const started = performance.now();
    for (let frame = 0; frame < frames; frame++) {
      grid.scrollBy(40, 60);
      await new Promise(requestAnimationFrame);
    }
    return (performance.now() - started) / 1000;
  }, FRAMES);
  return { name, ours: { seconds }, yardstick: { name: `${FRAMES} frames at 60 Hz`, seconds: FRAMES / 60 }, target: 2 };
}

async function run(bench) {
  const flow = bench.flow("preview.transform.yaml", flowFor(await bench.orders()));
  const wideLine = (cell) => Array.from({ length: 500 }, (_, column) => cell(column)).join();
  const lines = Array.from({ length: WIDE_ROWS }, (_, row) => wideLine((column) => row * column));
  writeFileSync(join(bench.out, "wide.csv"), [wideLine((column) => `c${column}`), ...lines].join("\n"));
  return inWindow(bench, flow, async (page) => {
    const ofFormula = await timeEdits(page, "Totals", (turn) => {
      return { box: "Formulas 1: Expression", text: `order_id * 0 + 770000${turn}`, shows: `770000${turn}` };
    });
    await page.getByRole("group", { name: "Read", exact: true }).click();
    await page.getByRole("button", { name: "Detect" }).click();
    const ofSource = await timeEdits(page, "Read", (turn) => {
      return { box: "Fields 4: Name", text: `country_${turn}`, shows: `country_${turn}`, enter: true };
    });
    await page.getByRole("combobox", { name: "Sample size" }).selectOption("1000000");
    const long = await timeScrolling(page, "grid-million-rows", bench.upTo(1_000_000));
    await page.getByRole("group", { name: "Wide", exact: true }).click();
    return [
      { name: "preview-formula", ...ofFormula },
      { name: "preview-source", ...ofSource },
      long,
      await timeScrolling(page, "grid-500-columns", WIDE_ROWS),
    ];
  });
}

export default [{ name: "preview", run }];
