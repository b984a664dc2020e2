import { addRuns, withServer } from "./server.mjs";
import { launchBrowser } from "./window.mjs";

const RUNS = 100_000;
const FLOWS = 100;
const OPENINGS = 5;
const WEEK = 7 * 86_400_000;

const pathOf = (index) => `flow-${index % FLOWS}.job.yaml`;

/** A week of finished runs. */
function* weekOfRuns() {
  for (let index = 0; index < RUNS; index++) {
    const at = Math.round(Date.now() - WEEK + (WEEK * index) / RUNS);
    yield { flow: pathOf(index), status: index % 47 === 0 ? "failure" : "success", at, elapsed: 4000, rows: 1000 };
  }
}

/** From asking for the page, with nothing in the browser's cache, until its flows are drawn. */
export async function openBoard(bench) {
  const browser = await launchBrowser();
  if (browser.skipped) return browser;
  const job = "samovar: 1\nentries: [{ name: Start, type: start }]\n";
  const files = Object.fromEntries(Array.from({ length: FLOWS }, (_, index) => [pathOf(index), job]));
  return withServer(bench, files, [], async ({ address, token, home }) => {
    await addRuns(home, weekOfRuns());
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
