import { join } from "node:path";
import { inWindow } from "../window.mjs";

const TRIES = 5;
const SETTLE_MILLISECONDS = 500;
const yardstick = { name: "200 ms", seconds: 0.2 };

const flowFor = (data) => `samovar: 1
steps:
  - { name: Read, type: text-file-input, file: ${JSON.stringify(join(data, "orders.csv"))} }
  - { name: Tidy, type: formula, formulas: [{ field: country, expression: trim(country) }] }
  - { name: Write, type: text-file-output, file: out.csv }
hops: [{ from: Read, to: Tidy }, { from: Tidy, to: Write }]
layout: { Read: [0, 0], Tidy: [224, 0], Write: [448, 0] }
`;

/** Each is chosen for `country` on the rows of Tidy, and is done when the grid of the step `shows` has `cells`. */
const actions = [
  { name: "grid-extend", items: ["Change case", "lower case"], shows: "Tidy", cells: "^[a-z]{2}$" },
  { name: "grid-sort", items: ["Sort descending"], shows: "Sort" },
  { name: "grid-group", items: ["Group and count"], shows: "Group by" },
  { name: "grid-filter", items: [/^Keep rows with/], shows: "Filter", inCell: true },
  { name: "grid-rename", items: ["Rename…"], shows: "Select fields", types: "land" },
];

/** In the page: the seconds from the next click until the result is painted. */
function secondsUntilShown({ shows, cells = "." }) {
  const isShown = () =>
    [...document.querySelectorAll(`[aria-label="Rows of ${shows}"] [role=gridcell]`)].some(({ textContent }) =>
      new RegExp(cells).test(textContent),
    );
  window.shown = new Promise((resolve) => {
    const clicked = ({ timeStamp }) => {
      const painted = () => setTimeout(() => resolve((performance.now() - timeStamp) / 1000));
      const look = () => (isShown() ? painted() : requestAnimationFrame(look));
      requestAnimationFrame(look);
    };
    document.addEventListener("click", clicked, { once: true, capture: true });
  });
}

async function timeAction(page, { name, items, shows, cells, inCell, types }) {
  const timings = [];
  for (let turn = 0; turn < TRIES; turn++) {
    await page.getByRole("group", { name: "Tidy", exact: true }).click();
    const cell = page.getByRole("gridcell", { name: /^[A-Z]{2}$/ }).first();
    await cell.waitFor();
    // Nothing of an earlier turn's result is kept.
    await page.getByRole("button", { name: "Refresh the preview" }).click();
    await page.waitForTimeout(SETTLE_MILLISECONDS);
    await page.locator(".data-panel[aria-busy=false]").waitFor();
    await (inCell ? cell.click({ button: "right" }) : page.getByRole("button", { name: "Menu of country" }).click());
    const targets = items.map((item) => page.getByRole("menuitem", { name: item, exact: true }));
    for (const target of types ? targets : targets.slice(0, -1)) await target.click();
    if (types) await page.getByLabel("New name").fill(types);
    await page.waitForTimeout(SETTLE_MILLISECONDS);
    await page.evaluate(secondsUntilShown, { shows, cells });
    await (types ? page.getByRole("button", { name: "Rename", exact: true }) : targets.at(-1)).click();
    timings.push(await page.evaluate(() => window.shown));
    await page.keyboard.press("ControlOrMeta+z");
  }
  timings.sort((one, other) => one - other);
  const note = `median of ${TRIES}; the slowest took ${timings.at(-1).toFixed(2)} s`;
  return { name, ours: { seconds: timings[(TRIES - 1) / 2] }, yardstick, target: 1, note };
}

async function run(bench) {
  const flow = bench.flow("grid.transform.yaml", flowFor(await bench.orders()));
  return inWindow(bench, flow, async (page) => {
    const results = [];
    for (const action of actions) results.push(await timeAction(page, action));
    return results;
  });
}

export default [{ name: "grid", run }];
