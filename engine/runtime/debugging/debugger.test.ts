import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadSqlite } from "../../base/sqlite-module.ts";
import { runTestFlow } from "../../testing/run.ts";
import { scratch } from "../../testing/scratch.ts";
import { flowOf, numbered, testStep } from "../../testing/test-steps.ts";
import { Debugger } from "./debugger.ts";

/** Starts a debug run. `paused` gives the next pause, with what each step had read by then. */
function debug(flow, settings, options = {}) {
  let transformation;
  const controller = new Debugger({ breakpoints: [], pauseOnFailure: true, ...settings }, () => {});
  const done = runTestFlow(flow, {
    ...options,
    threads: 1,
    variant: controller,
    onRun: (run) => (transformation = run),
  });
  return {
    done,
    controller,
    stop: () => transformation.stop(),
    resume: (resumption = {}) => controller.resume(controller.pause.id, resumption),
    async paused() {
      await expect.poll(() => controller.pause, { interval: 2, timeout: 10_000 }).toBeDefined();
      return {
        ...controller.pause,
        read: Object.fromEntries(transformation.metrics().map(({ step, read }) => [step, read])),
      };
    },
  };
}

const formula = (expression) => ({ type: "formula", settings: { formulas: [{ field: "result", expression }] } });
const feeds = { In: numbered(100) };

test("a breakpoint stops at the exact row, after the rows before it and before anything downstream sees it", async () => {
  const flow = flowOf({ Double: formula("n * 2") }, "In > Double > Middle > Out");
  const run = debug(flow, { breakpoints: [{ step: "Double", condition: "result = 80" }] }, { feeds });
  expect(await run.paused()).toMatchObject({ why: "breakpoint", values: [40, 80], read: { Middle: 39, Out: 39 } });
  await run.resume({ nextRow: true });
  expect(await run.paused()).toMatchObject({ why: "next-row", values: [41, 82], read: { Out: 40 } });
  await run.resume({ values: { result: "0" } });
  const result = await run.done;
  expect(result.rows("Out")).toEqual(numbered(100).rows.map(([n]) => [n, n === 41 ? 0 : n * 2]));
  expect(result.log).toContain("edited in the debugger: result from 82 to 0");
});

test("a breakpoint on a hop, or on a step that writes, stops before the step has the row", async () => {
  const flow = flowOf({ Write: testStep({ kind: "sink" }) }, "In > Pass > Write");
  const breakpoints = [
    { step: "Write", condition: "n = 7" },
    { from: "In", step: "Pass", condition: "n = 9" },
  ];
  const run = debug(flow, { breakpoints }, { feeds });
  expect(await run.paused()).toMatchObject({ step: "Write", values: [7], read: { Write: 6 } });
  await run.resume();
  expect(await run.paused()).toMatchObject({ from: "In", step: "Pass", values: [9], read: { Pass: 8, Write: 8 } });
  await run.resume({ skip: true });
  expect((await run.done).metrics[1]).toMatchObject({ read: 100, written: 99, filtered: 1 });
});

test("edited settings apply from the failing row on, and may not change the fields", async () => {
  const run = debug(flowOf({ Step: formula("100 % (n - 3)") }, "In > Step > Out"), {}, { feeds: { In: numbered(5) } });
  expect(await run.paused()).toMatchObject({ why: "failure", values: [3], read: { Out: 2 } });
  await expect(run.resume({ settings: formula("'text'").settings })).rejects.toThrow("fields cannot change");
  await expect(run.resume({ values: { n: "three" } })).rejects.toThrow('n "three" is not');
  await run.resume({ settings: formula("n * 10").settings });
  const result = await run.done;
  expect(result.rows("Out").map(([, value]) => value)).toEqual([0, 0, 30, 40, 50]);
  expect(result.metrics[1]).toMatchObject({ read: 5, written: 5, rejected: 0 });
  expect(result.log).toContain("with settings edited in the debugger: formulas");
});

test("a row that is mended in a step which takes whole batches keeps its place", async () => {
  const process = (batch, reject) => {
    for (let row = 0; row < batch.length; row++)
      if ([3, 5].includes(batch.column(0).get(row))) reject(row, { reason: "is not known", code: "NOT_FOUND" });
    return batch;
  };
  const Look = testStep({ kind: "ordered", independentRows: true, open: () => ({ process }) });
  const run = debug(flowOf({ Look }, "In > Look > Out"), {}, { feeds: { In: numbered(6) } });
  expect(await run.paused()).toMatchObject({ values: [3], read: { Out: 2 } });
  await run.resume({ values: { n: "30" } });
  expect(await run.paused()).toMatchObject({ values: [5], read: { Out: 4 } });
  await run.resume({ values: { n: "50" } });
  expect((await run.done).rows("Out").flat()).toEqual([1, 2, 30, 4, 50, 6]);
});

const priced = (price) => ({
  file: "in.csv",
  fields: [
    { name: "id", type: "integer" },
    { name: "price", type: "decimal", ...price },
  ],
});
const copy = flowOf(
  {
    Read: { type: "text-file-input", settings: priced() },
    Write: { type: "text-file-output", settings: { file: "out.csv" } },
  },
  "Read > Write",
);
const files = { "in.csv": 'id,price\n1,1.5\n2,two\n3,3.5\n4,"4,5"\n5,5.5\n6,"6,5"\n7,none\n8,8.5\n' };

test.for([1, 8192])(
  "a dirty file is loaded once and in order, by fixing rows and settings (batches of %i)",
  async (batchRows) => {
    const run = debug(copy, {}, { files, batchRows });
    expect(await run.paused()).toMatchObject({ place: "in.csv line 3", values: ["2", "two"], read: { Write: 1 } });
    await run.resume({ values: { price: "still wrong" } });
    expect(await run.paused()).toMatchObject({ place: "in.csv line 3", failures: [{ value: "still wrong" }] });
    await run.resume({ values: { price: "2.5" } });
    expect(await run.paused()).toMatchObject({ place: "in.csv line 5", read: { Write: 3 } });
    await run.resume({ settings: priced({ alsoAccept: [{ decimalSymbol: "," }] }) });
    expect(await run.paused()).toMatchObject({ place: "in.csv line 8", read: { Write: 6 } });
    await run.resume({ skip: true });
    const result = await run.done;
    expect(result).toMatchObject({ status: "success", setAside: 1 });
    expect(readFileSync(join(result.folder, "out.csv"), "utf8")).toBe(
      "id,price\n1,1.5\n2,2.5\n3,3.5\n4,4.5\n5,5.5\n6,6.5\n8,8.5\n",
    );
  },
);

test("once failures no longer pause, they follow the step's own setting", async () => {
  const flow = { ...copy, steps: copy.steps.map((step) => ({ ...step, onError: "set-aside" })) };
  const run = debug(flow, {}, { files });
  await run.paused();
  await run.controller.configure({ breakpoints: [], pauseOnFailure: false });
  await run.resume({ skip: true });
  const result = await run.done;
  expect([result.setAside, result.rows("Write").map(([id]) => id)]).toEqual([4, [1, 3, 5, 8]]);
});

test("a misshapen row that goes on unmended fails again", async () => {
  const flow = flowOf({ Read: { type: "text-file-input", settings: { file: "in.csv" } } }, "Read > Out");
  const run = debug(flow, {}, { files: { "in.csv": "id,price\n1,1.5\n2\n3,3.5\n" } });
  await run.paused();
  await run.resume();
  await run.paused();
  await run.resume({ skip: true });
  expect((await run.done).rows("Out").map(([id]) => id)).toEqual([1, 3]);
});

test("a row that a table refuses can be fixed", async () => {
  const folder = scratch();
  new (loadSqlite())(join(folder, "db.sqlite")).exec("CREATE TABLE t (n INTEGER CHECK (n <> 2))").close();
  const flow = flowOf({ Load: { type: "table-output", settings: { connection: "db", table: "t" } } }, "In > Load");
  const run = debug(
    { ...flow, connections: { db: { type: "sqlite", file: "db.sqlite" } } },
    {},
    { folder, feeds: { In: numbered(3) } },
  );
  expect(await run.paused()).toMatchObject({ step: "Load", values: [2] });
  await run.resume({ values: { n: "20" } });
  expect(
    (await run.done)
      .rows("Load")
      .flat()
      .toSorted((one, other) => one - other),
  ).toEqual([1, 3, 20]);
});

test("a step with a memory keeps its settings, and a paused run can be stopped", async () => {
  const run = debug(flowOf({ Step: testStep({}) }, "In > Step"), { breakpoints: [{ step: "Step" }] }, { feeds });
  expect((await run.paused()).whyFixedSettings).toContain("would forget");
  run.stop();
  expect((await run.done).status).toBe("stopped");
});

test("a condition that is not valid fails the run with its cause", async () => {
  const { error } = await debug(
    flowOf({}, "In > Out"),
    { breakpoints: [{ step: "Out", condition: "m > 1" }] },
    { feeds },
  ).done;
  expect(error.message).toMatch(/breakpoint on "Out" is not valid: .*"m"/);
});

test("a formula that is edited at its breakpoint gives the held row its new result", async () => {
  const flow = flowOf({ Step: formula("n * 2") }, "In > Step > Out");
  const run = debug(flow, { breakpoints: [{ step: "Step", condition: "n = 2" }] }, { feeds: { In: numbered(4) } });
  expect(await run.paused()).toMatchObject({ values: [2, 4], settingsApply: "from this row on" });
  await run.resume({ settings: formula("n * 10").settings, nextRow: true });
  expect(await run.paused()).toMatchObject({ values: [3, 30] });
  await run.resume({ settings: formula("n * 100").settings, values: { n: "33" } });
  const result = await run.done;
  expect(result.rows("Out").flat()).toEqual([1, 2, 2, 20, 33, 3300, 4, 400]);
  expect(result.metrics[1]).toMatchObject({ read: 4, written: 4 });
});

const formulas = (given) => ({ formulas: Object.entries(given).map(([field, expression]) => ({ field, expression })) });

test.for([
  ["an incoming value", { result: "n * 2" }, { n: "20" }, undefined, [20, 40]],
  ["an incoming value and the formula", { result: "n * 2" }, { n: "20" }, { result: "n * 5" }, [20, 100]],
  ["an incoming value and a result", { result: "n * 2" }, { n: "20", result: "7" }, { result: "n * 5" }, [20, 7]],
  ["a result typed as it was", { result: "n * 2" }, { n: "20", result: "2" }, undefined, [20, 40]],
  ["a field that the step replaces", { n: "n * 2", result: "n + 1" }, { n: "20" }, undefined, [20, 3]],
  ["a field that new settings replace", { result: "n" }, { n: "20" }, { result: "n", n: "n * 2" }, [40, 20]],
])("a held row is worked out from its edits: %s", async ([, before, values, after, expected]) => {
  const flow = flowOf({ Step: { type: "formula", settings: formulas(before) } }, "In > Step > Out");
  const run = debug(flow, { breakpoints: [{ step: "Step" }] }, { feeds: { In: numbered(1) } });
  await run.paused();
  await run.resume({ values, settings: after && formulas(after) });
  const result = await run.done;
  expect(result.rows("Out")).toEqual([expected]);
  expect(result.metrics[1]).toMatchObject({ read: 1, written: 1 });
});

test("a paused run tells which settings and breakpoints it cannot take", async () => {
  const run = debug(flowOf({ Step: formula("n") }, "In > Step"), { breakpoints: [{ step: "Step" }] }, { feeds });
  await run.paused();
  await run.controller.checkSettings(formulas({ result: "n * 2" }));
  await expect(run.controller.checkSettings(formulas({ other: "n" }))).rejects.toThrow("fields cannot change");
  await expect(run.controller.configure({ breakpoints: [{ step: "New" }] })).rejects.toThrow('no step "New"');
  run.stop();
  await run.done;
});

test("a filter decides anew on a held row whose values or condition were edited", async () => {
  const flow = flowOf({ Keep: { type: "filter", settings: { condition: "n > 3" } } }, "In > Keep > Out");
  const run = debug(flow, { breakpoints: [{ step: "Keep" }] }, { feeds: { In: numbered(5) } });
  const steps = [
    [1, "false", { values: { n: "10" } }],
    [2, "false", { settings: { condition: "n > 1" } }],
    [3, "true", { values: { n: "0" } }],
    [4, "true", { settings: { condition: "n > 4" } }],
    [5, "true", {}],
  ];
  for (const [n, output, resumption] of steps) {
    expect(await run.paused()).toMatchObject({ values: [n], output });
    await run.resume(resumption);
  }
  const result = await run.done;
  expect(result.rows("Out").flat()).toEqual([10, 2, 5]);
  expect(result.metrics[1]).toMatchObject({ read: 5, written: 3, filtered: 2 });
});

test.for([1, 8192])("a source reads the held row again with its edited settings (batches of %i)", async (batchRows) => {
  const options = { files: { "in.csv": "id,price\n1,7\n2,7\n3,7\n4,8\n" }, batchRows };
  const run = debug(copy, { breakpoints: [{ step: "Read", condition: "id = 2" }] }, options);
  await run.paused();
  await run.resume({ settings: priced({ nullIf: "7" }) });
  expect((await run.done).rows("Write").map(([, price]) => price && Number(price))).toEqual([7, null, null, 8]);
});

test("where a step has worked ahead, the pause says which rows new settings would miss", async () => {
  const process = (batch, reject) => (reject(1, { code: "BAD", reason: "is bad" }), batch);
  const write = testStep({ kind: "sink", independentRows: true, open: () => ({ process }) });
  const run = debug(flowOf({ Write: write }, "In > Write"), {}, { feeds: { In: numbered(5) } });
  expect((await run.paused()).settingsApply).toContain("but not to the 3 later rows");
  run.stop();
  await run.done;
});
