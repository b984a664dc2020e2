import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { inWindow } from "../window.mjs";

const STEPS_IN_A_ROW = 15;
const TRIES = 5;
const MOVES = 60;
const SETTLE_MILLISECONDS = 500;

/** Rows of steps, each a source and the formulas and filters after it. */
function flowOf(count) {
  const flow = { samovar: 1, steps: [], hops: [], layout: {} };
  for (let index = 0; index < count; index++) {
    const [name, place] = [`Step ${index} of ${count}`, index % STEPS_IN_A_ROW];
    const formula = { type: "formula", formulas: [{ field: `f${place}`, expression: `${place} * 2` }] };
    const filter = { type: "filter", condition: "f1 > 0" };
    if (place > 0) flow.hops.push({ from: flow.steps.at(-1).name, to: name });
    flow.steps.push({ name, ...(place === 0 ? { type: "generate-rows" } : place % 2 ? formula : filter) });
    // Some hops must go round the cards of two rows.
    const above = flow.steps.at(-1 - 3 * STEPS_IN_A_ROW);
    if (above && place % 4 === 1) flow.hops.push({ from: above.name, to: name });
    flow.layout[name] = [place * 224, Math.floor(index / STEPS_IN_A_ROW) * 128];
  }
  return stringify(flow);
}

/** In the page: the seconds from a click on a flow until its cards are painted with what the analysis says of them. */
async function timeOpening(count) {
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const start = performance.now();
  document.querySelector(`button[title="${count}.transform.yaml"]`).click();
  while (!document.querySelector(`[aria-label="Step 2 of ${count}"]`)?.textContent.includes("f1 > 0")) await frame();
  await frame();
  return (performance.now() - start) / 1000;
}

/** In the page: drags a card a little in each frame, and gives the seconds that each frame took. */
async function timeDragging([count, moves]) {
  const card = document.querySelector(`[aria-label="Step 1 of ${count}"]`);
  const { x, y } = card.getBoundingClientRect();
  const send = (type, step) =>
    card.dispatchEvent(
      new MouseEvent(type, { bubbles: true, view: window, clientX: x + 40 + step * 6, clientY: y + 20 + step * 2 }),
    );
  const frames = [];
  send("mousedown", 0);
  for (let step = 1; step <= moves; step++) {
    const start = performance.now();
    send("mousemove", step);
    await new Promise(requestAnimationFrame);
    frames.push((performance.now() - start) / 1000);
  }
  send("mouseup", moves);
  if (card.getBoundingClientRect().x < x + 100) throw new Error("the card did not follow the pointer");
  return frames;
}

const quantile = (values, share) => values.toSorted((one, other) => one - other)[Math.floor(values.length * share)];

async function measure(page, count) {
  // A fresh page has nothing of the flow cached.
  await page.reload();
  await page.getByRole("tab", { name: "Project" }).click();
  await page.getByTitle(`${count}.transform.yaml`, { exact: true }).waitFor();
  await page.waitForTimeout(SETTLE_MILLISECONDS);
  const opening = await page.evaluate(timeOpening, count);
  const frames = await page.evaluate(timeDragging, [count, MOVES]);
  await page.keyboard.press("ControlOrMeta+z");
  await page.getByRole("button", { name: `Close ${count}`, exact: true }).click();
  await page.waitForTimeout(SETTLE_MILLISECONDS);
  return { opening, frames, dragging: frames.reduce((sum, each) => sum + each) };
}

/** The median of each figure. The two sizes take turns, so that both meet the same load. */
async function compare(page) {
  const rounds = [];
  for (let round = 0; round < TRIES; round++) rounds.push([await measure(page, 3), await measure(page, 500)]);
  return [0, 1].map((size) => {
    const all = (key) => rounds.flatMap((round) => round[size][key]);
    return { opening: quantile(all("opening"), 0.5), dragging: quantile(all("dragging"), 0.5), frames: all("frames") };
  });
}

function run(bench) {
  for (const count of [1, 3, 500]) writeFileSync(join(bench.out, `${count}.transform.yaml`), flowOf(count));
  return inWindow(bench, bench.out, async (page) => {
    const [small, large] = await compare(page);
    const milliseconds = (share) => (quantile(large.frames, share) * 1000).toFixed(0);
    return [
      {
        name: "open 500 steps",
        target: 3,
        ours: { seconds: large.opening },
        yardstick: { name: "3 steps", seconds: small.opening },
      },
      {
        name: "drag among 500 steps",
        target: 1.5,
        ours: { seconds: large.dragging },
        yardstick: { name: `${MOVES} frames at 60 a second`, seconds: MOVES / 60 },
        note: `frames: median ${milliseconds(0.5)} ms, 95% within ${milliseconds(0.95)} ms; 3 steps ${small.dragging.toFixed(2)} s`,
      },
    ];
  });
}

export default [{ name: "canvas", run }];
