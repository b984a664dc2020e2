// The suite that every step shares. It runs each step's own examples under the conditions that the engine may impose.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { MAIN } from "../../../shared/flow.ts";
import { formatFlow, parseFlow } from "../../storage/repositories/flow-file.ts";
import { expectDescribed } from "../../testing/described.ts";
import { exampleSteps, expectNoCrash, inDatabase, runExample as run } from "../../testing/examples.ts";
import { fieldsOf } from "../../testing/run.ts";
import { tidyFlow } from "../../sdk/catalog.ts";

function expectCountsToAddUp(result) {
  for (const { read, added, written, rejected, filtered, merged } of result.metrics) {
    expect(read + added).toBe(written + rejected + filtered + merged);
  }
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

describe.each(exampleSteps)("$type", ({ type, definition }) => {
  test("is described for the palette and the form", () => expectDescribed(definition));

  test.for(definition.examples.filter(({ server }) => !server))("$title", async (example) => {
    let transformation;
    await expectExample(await run(type, example, { onRun: (started) => (transformation = started) }), example);
    const { kind, prepare } = transformation.plan.steps.get("Step").plan;
    if (kind === "source" || kind === "stateless" || prepare) await expectThreadsToChangeNothing(type, example);
    for (const options of [{ batchRows: 1 }, { batchRows: 2, memory: 1 }, { change: saveAndReload }]) {
      await expectExample(await run(type, example, options), example);
    }

    for (const change of [withRows(() => []), withRows(({ fields }) => [Object.keys(fields).map(() => null)])]) {
      const result = await run(type, example, { change });
      expectNoCrash(result);
      if (result.status === "success") expectCountsToAddUp(result);
    }

    const stop = new AbortController();
    const taps = new Map([["Step", { rows: () => stop.abort() }]]);
    const stopped = await run(type, example, { batchRows: 1, signal: stop.signal, taps });
    expect(stopped.status).toBe(stop.signal.aborted ? "stopped" : "success");
    if (stop.signal.aborted) expect(stopped.log).not.toContain("ERROR");
  });
});
