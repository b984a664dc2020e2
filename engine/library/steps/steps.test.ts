// The suite that every step shares. It runs each step's own examples under the conditions that the engine may impose.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { MAIN } from "../../../shared/flow.ts";
import { formatFlow, parseFlow } from "../../storage/repositories/flow-file.ts";
import { expectDescribed } from "../../testing/described.ts";
import { exampleSteps, inDatabase, runExample as run } from "../../testing/examples.ts";
import { fieldsOf } from "../../testing/run.ts";
import { tidyFlow } from "../../sdk/catalog.ts";
import { accountingOf } from "../../sdk/plan-traits.ts";

/** Follows the rows by their origins, which owes nothing to what the step or the runtime has counted. */
function expectCountsToAddUp(result) {
  const counts = result.metrics.find(({ step }) => step === "Step");
  const accounting = accountingOf(result.plan("Step"));
  const origins = result.origins("Step");
  const unwanted = origins.length - counts.written - counts.rejected;
  const dropped = counts.filtered + counts.merged - unwanted;
  expect(counts.read + counts.added).toBe(origins.length + dropped);
  if (counts.read === 0 || ["replaces", "delegates"].includes(accounting)) return;
  const arrived = result.origins(MAIN).slice(0, counts.read);
  const gone = arrived.filter((origin) => !origins.includes(origin));
  if (accounting === "keeps") expect(origins.toSorted()).toEqual(arrived.toSorted());
  // Rows of a side input have the same origins as those of the main one.
  else if (result.metrics.length > 2) expect(gone.length).toBeLessThanOrEqual(dropped);
  else expect(gone).toHaveLength(dropped);
}

async function expectExample(result, example) {
  expect(result.error).toBeUndefined();
  expect(result.fields("Step").map(({ name, type }) => [name, type])).toEqual(Object.entries(example.output.fields));
  expect(result.rows("Step")).toEqual(example.output.rows);
  for (const [port, rows] of Object.entries(example.otherOutputs ?? {}))
    expect(result.rows("Step", port)).toEqual(rows);
  expect(result.rejected("Step")).toEqual(example.rejected ?? []);
  for (const [file, text] of Object.entries(example.writes ?? {})) {
    expect(readFileSync(join(result.folder, file), "utf8")).toBe(text);
  }
  for (const [sql, rows] of Object.entries(example.queries ?? {})) {
    expect(inDatabase(result.folder, (database) => database.prepare(sql).raw().all())).toEqual(rows);
  }
  expectCountsToAddUp(result);
}

const withRows = (make) => (built) => ({
  ...built,
  feeds: Object.fromEntries(
    Object.entries(built.feeds).map(([name, table]) => [name, { ...table, rows: make(table) }]),
  ),
});

const saveAndReload = async ({ flow, feeds }) => ({
  feeds,
  flow: parseFlow(formatFlow(await tidyFlow(flow)), "test.transform.yaml").flow,
});

/** Threads start from a source, so the main input comes from a file. */
function fromFile({ flow, feeds: { [MAIN]: input, ...feeds } }, folder) {
  if (!input) return { flow, feeds };
  const fields = fieldsOf(input);
  const line = (values) => values.map((value) => (value === null ? "" : `"${String(value).replaceAll('"', '""')}"`));
  const lines = [fields.map(({ name }) => name), ...input.rows].map((values) => `${line(values).join(",")}\n`);
  writeFileSync(join(folder, "main-input.csv"), lines.join(""));
  const source = { name: MAIN, type: "text-file-input", settings: { file: "main-input.csv", fields } };
  return { feeds, flow: { ...flow, steps: flow.steps.map((step) => (step.name === MAIN ? source : step)) } };
}

async function expectThreadsToChangeNothing(type, example) {
  const outcome = async (options) => {
    const result = await run(type, example, { change: fromFile, batchRows: 2, ...options });
    expect(result.error).toBeUndefined();
    expectCountsToAddUp(result);
    if (example.input) expect(result.log.includes("threads share the work")).toBe(options.threads !== 1);
    return {
      rows: [undefined, ...Object.keys(example.otherOutputs ?? {})].map((port) => result.rows("Step", port)),
      rejected: result.rejected("Step"),
      files: Object.keys(example.writes ?? {}).map((file) => readFileSync(join(result.folder, file), "utf8")),
    };
  };
  expect(await outcome({ alwaysThreaded: true })).toEqual(await outcome({ threads: 1 }));
}

/** These give rows although none arrive. */
const GIVE_ROWS_OF_NONE = ["describe-fields", "row-if-empty"];

async function expectNothingOfNoRows(type, example) {
  const result = await run(type, example, { change: withRows(() => []) });
  expect(result.error).toBeUndefined();
  expect(result.origins("Step").length > 0).toBe(GIVE_ROWS_OF_NONE.includes(type));
  expectCountsToAddUp(result);
}

/** A row of nulls is answered or rejected like any other, and no null turns into a word or another value. */
async function expectNullsToStayNull(type, example) {
  const result = await run(type, example, { change: withRows(({ fields }) => [Object.keys(fields).map(() => null)]) });
  expect(result.error).toBeUndefined();
  expectCountsToAddUp(result);
  const passed = result.fields("Step").map(({ name }) => type !== "fill-nulls" && name in example.input.fields);
  for (const row of result.rows("Step")) {
    expect(row.filter((value, at) => passed[at] && value !== null)).toEqual([]);
    expect(row.filter((value) => ["null", "undefined", "NaN"].includes(value))).toEqual([]);
  }
}

describe.each(exampleSteps)("$type", ({ type, definition }) => {
  test("is described for the palette and the form", () => expectDescribed(definition));

  test.for(definition.examples.filter(({ server }) => !server))("$title", async (example) => {
    const first = await run(type, example);
    await expectExample(first, example);
    const { kind, prepare } = first.plan("Step");
    if (kind === "source" || kind === "stateless" || prepare) await expectThreadsToChangeNothing(type, example);
    for (const options of [{ batchRows: 1 }, { batchRows: 2, memory: 1 }, { change: saveAndReload }]) {
      await expectExample(await run(type, example, options), example);
    }

    if (example.input) {
      await expectNothingOfNoRows(type, example);
      await expectNullsToStayNull(type, example);
    }

    const stop = new AbortController();
    const taps = new Map([["Step", { rows: () => stop.abort() }]]);
    const stopped = await run(type, example, { batchRows: 1, signal: stop.signal, taps });
    expect(stopped.status).toBe(stop.signal.aborted ? "stopped" : "success");
    if (stop.signal.aborted) expect(stopped.log).not.toContain("ERROR");
  });
});
