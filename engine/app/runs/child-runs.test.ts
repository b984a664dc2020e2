import { join } from "node:path";
import { expect, test } from "vitest";
import { runStore } from "../../storage/history/store.ts";
import { chain } from "../../testing/faults.ts";
import { scratch, writeFiles } from "../../testing/scratch.ts";
import { loadFlow } from "../flows/load-flow.ts";
import { changesSinceRun } from "./changes-since-run.ts";
import { runFlow } from "./run-flow.ts";

/** Loads 1.csv to 12.csv. The last has a bad row. */
async function runLoop(more = {}) {
  const files = Array.from({ length: 12 }, (_, index) => [`${index + 1}.csv`, `n\n${index === 11 ? "x" : 1}\n`]);
  const each = { file: "load.transform.yaml", forEachRow: true, parameters: [{ name: "SHOP", field: "n" }] };
  const folder = scratch({
    ...Object.fromEntries(files),
    "a.job.yaml": chain(
      {
        Start: { type: "start" },
        List: { type: "transformation", file: "list.transform.yaml" },
        Each: { type: "transformation", ...each, ...more },
      },
      { parameters: { DAY: { default: "monday" }, API_TOKEN: {} } },
    ),
    "list.transform.yaml": chain({
      Rows: { type: "generate-rows", count: 12, numberField: "n" },
      Keep: { type: "rows-to-result" },
    }),
    "load.transform.yaml": chain(
      {
        Read: { type: "text-file-input", file: "${SHOP}.csv", fields: [{ name: "n", type: "integer" }] },
        Pass: { type: "filter", condition: "n > 0" },
        Write: { type: "text-file-output", file: "out-${SHOP}.csv" },
      },
      { name: "load", parameters: { SHOP: { default: "0" }, DAY: { default: "never" }, API_TOKEN: {} } },
    ),
  });
  const { record } = await runFlow(await loadFlow(join(folder, "a.job.yaml")), {
    parameters: { API_TOKEN: "never-stored" },
  });
  return { record, children: await runStore.children(record.id), folder };
}

test.each([{}, { atOnce: 2 }])(
  "each run of a loop has its own values and log, and a failure names them: %o",
  async (more) => {
    const { record, children } = await runLoop(more);
    expect(record.error.message).toMatch(
      /^load failed at "Read" for result row 12 \(SHOP = 12, DAY = monday\): 12.csv line 2/,
    );
    expect([record.rejectedRows, record.metrics.at(-1).rejected]).toEqual([1, 0]);
    expect(children.find(({ resultRow }) => resultRow === 2).values.parameters).toEqual({ SHOP: "2", DAY: "monday" });
    expect(JSON.stringify([record, children])).not.toContain("never-stored");

    const linesOf = async ({ id }) => (await runStore.readLog(id, {}, 0, 1000)).lines;
    for (const child of children) expect(await linesOf(child)).toHaveLength(child.logLines);
    expect((await linesOf(children[0])).map(({ flow }) => flow)).not.toContain("load");
    await runStore.clearLog(children[1].id, true);
    expect(await linesOf(children[1])).toEqual([]);
    expect(await linesOf(record)).toHaveLength(record.logLines);
  },
);

test("a step's loop names the row and the parameters of its failure too, and counts that row once", async () => {
  const { folder } = await runLoop();
  const looping = chain({
    Rows: { type: "generate-rows", count: 12, numberField: "n" },
    Each: { type: "run-flow", file: "load.transform.yaml", parameters: [{ name: "SHOP", field: "n" }] },
  });
  writeFiles(folder, { "loop.transform.yaml": looping });
  const { record } = await runFlow(await loadFlow(join(folder, "loop.transform.yaml")));
  expect(record.error.message).toMatch(/row 12: .*load failed at "Read" \(SHOP = 12, DAY = never\)/);
  expect(record.rejectedRows).toBe(1);
});

test("an edit outdates a run's counts from that step on, and a move or a note does not", async () => {
  const { children, folder } = await runLoop();
  const { file, flow } = await loadFlow(join(folder, "load.transform.yaml"));
  const outdated = async (change) =>
    (await changesSinceRun(children[1].id, { file, flow: { ...flow, ...change } })).outdated;
  expect(
    await outdated({ name: "other", layout: { Read: [8, 8] }, notes: [{ text: "Hi", position: [0, 0] }] }),
  ).toEqual([]);
  const steps = flow.steps.with(1, { ...flow.steps[1], settings: { condition: "n > 5" } });
  expect(await outdated({ steps })).toEqual(["Pass", "Write"]);
  expect(await outdated({ conventions: { emptyTextIsNull: true } })).toEqual(["Read", "Pass", "Write"]);
});
