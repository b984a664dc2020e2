import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./fixture.ts";

const flow = (source) => ({
  "rows.transform.yaml": `samovar: 1
logging: { snapshotSeconds: 0.2 }
steps:
  - { name: Make rows, type: generate-rows, numberField: id, ${source} }
  - { name: Keep even, type: filter, condition: "mod(id, 2) = 0" }
  - { name: Write, type: text-file-output, file: out.csv }
hops:
  - { from: Make rows, to: Keep even }
  - { from: Keep even, to: Write }
layout: { Make rows: [40, 80], Keep even: [280, 80], Write: [520, 80] }
`,
});

const button = (page, name) => page.getByRole("button", { name, exact: true });
const show = (page, tab) => page.getByRole("tab", { name: tab, exact: true }).click();

function latestRunFile({ home }, name) {
  const runs = readdirSync(join(home, "runs")).filter((each) => /^\d/.test(each));
  return join(home, "runs", runs.sort().at(-1), name);
}

test("a run is watched live, pauses, survives a reload, stops, and is reported when it dies", async ({
  page,
  designer,
}) => {
  await designer.open(flow("endless: true, intervalMilliseconds: 5"));
  const status = page.getByRole("status");
  await button(page, "Run").click();
  await expect(status).toContainText(/Running · \d+ rows/);

  await show(page, "Performance");
  const chart = page.getByRole("img", { name: "Rows/s over time" });
  const picture = () => chart.evaluate((canvas) => canvas.toDataURL());
  const before = await picture();
  await expect.poll(picture).not.toBe(before);
  await expect(page.getByRole("region", { name: "Verdict" })).toContainText("Make rows sets the pace");

  await button(page, "Pause").click();
  await expect(status).toContainText("Paused");
  await page.reload();
  await expect(status).toContainText("Paused");
  await button(page, "Resume").click();
  await expect(status).toContainText("Running");
  await button(page, "Stop").click();
  await expect(status).toContainText("Stopped");
  expect(readdirSync(designer.folder).filter((name) => name.includes("out.csv"))).toEqual([]);

  await button(page, "Run").click();
  await expect(status).toContainText("Running");
  for (const service of designer.services()) process.kill(service, "SIGKILL");
  await expect(status).toContainText("Killed: Its process ended unexpectedly");
});

test("past runs survive a restart, reopen with their counts, and are laid over another", async ({ page, designer }) => {
  await designer.open(flow("count: 1000"));
  const history = page.getByRole("list", { name: "History" }).getByRole("button", { name: /Finished/ });
  await show(page, "Runs");
  for (const count of [1, 2]) {
    await button(page, "Run").click();
    await expect(history).toHaveCount(count);
  }
  await designer.stop();
  await designer.launch(designer.folder);
  await show(page, "Runs");
  await history.last().click();
  await show(page, "Performance");
  await expect(page.getByRole("columnheader")).toContainText([
    "Step",
    "Read",
    "Added",
    "Written",
    "Filtered",
    "Rejected",
  ]);
  await expect(page.getByRole("row", { name: /^Keep even 1,000 0 500 500 0 / })).toBeVisible();

  await page.getByLabel("Measure").selectOption("Written/s");
  const chart = page.getByRole("img", { name: "Written/s over time" });
  const picture = () => chart.evaluate((canvas) => canvas.toDataURL());
  for (const change of [
    () => page.getByLabel("Compare with").selectOption({ index: 1 }),
    () => page.getByRole("checkbox", { name: "Make rows" }).uncheck(),
    () => chart.hover(),
  ]) {
    const before = await picture();
    await change();
    await expect.poll(picture).not.toBe(before);
  }
  await button(page, "Magnify the chart").click();
  await expect(chart).toHaveAccessibleName(/from .* to /);

  await page.getByRole("radio", { name: "Resources" }).click();
  await expect(page.getByRole("figure").first()).toContainText(/Memory [\d.]+ MB at most/);
  await page.getByRole("radio", { name: "Past runs" }).click();
  const past = page.getByRole("table", { name: "Past runs" }).getByRole("row", { name: / 500 0 .* Finished/ });
  await expect(past.last()).toHaveAttribute("aria-current", "true");
  await past.first().getByRole("button").click();
  await expect(past.first()).toHaveAttribute("aria-current", "true");
});

test("a log of a million lines scrolls, searches, filters and clears, and nothing comes back", async ({
  page,
  designer,
}) => {
  await designer.open(flow("count: 10"));
  await button(page, "Run").click();
  await expect(page.getByRole("status")).toContainText("Finished");
  const lines = Array.from({ length: 1_000_000 }, (_, row) => `R${Date.now()}\trows\tKeep even\tRow ${row} passed\n`);
  lines[700_000] = `E${Date.now()}\trows\tWrite\tA needle\n`;
  appendFileSync(latestRunFile(designer, "log.tsv"), lines.join(""));

  await show(page, "Log");
  const [panel, log] = [page.getByRole("tabpanel", { name: "Log" }), page.getByRole("log")];
  await expect(log).toContainText("Row 999999 passed");
  await log.evaluate((element) => element.scrollTo(0, element.scrollHeight / 2));
  await expect(log).toContainText(/Row 500\d{3} passed/);
  await log.press("Home");
  await expect(log).toContainText("Started");

  await page.getByLabel("Search the log").fill("row 12345 ");
  await expect(panel).toContainText("1 matching line");
  await expect(log).toContainText("Row 12345 passed");
  await page.getByLabel("Search the log").fill("");
  await page.getByLabel("Level").selectOption("Errors only");
  await expect(log).toContainText("A needle");
  await log.getByRole("button", { name: "Write" }).click();
  await expect(page.getByLabel("File", { exact: true })).toHaveValue("out.csv");

  await page.getByLabel("Level").selectOption("All levels");
  await button(page, "Clear").click();
  await expect(panel).toContainText("The log is empty");
  await page.reload();
  await show(page, "Log");
  await expect(panel).toContainText("The log is empty");
  await button(page, "Run").click();
  await expect(log).toContainText("Finished");
  await expect(panel).toContainText("5 lines");
});

test("the example's missing index is named, and the offered statement creates it", async ({ page, designer }) => {
  const example = (name) => readFileSync(new URL(`../assets/example/${name}`, import.meta.url), "utf8");
  const few = example("missing-index.transform.yaml").replace(/default: "\d+"/, 'default: "1000"');
  await designer.open({ "samovar.yaml": example("samovar.yaml"), "missing-index.transform.yaml": few });
  await show(page, "Performance");
  await button(page, "Run").click();
  const verdict = page.getByRole("region", { name: "Verdict" });
  await expect(verdict).toContainText("The table readings has no index on reading_id");
  await expect(page.getByRole("status")).toContainText("Finished");
  await button(page, "Create the index…").click();
  await button(page, "Execute").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await button(page, "Run").click();
  await expect(page.getByLabel("Compare with").getByRole("option")).toHaveCount(2);
  await expect(page.getByRole("status")).toContainText("Finished");
  await expect(verdict).not.toContainText("no index");
});
