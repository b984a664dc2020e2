import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runTestFlow } from "../../testing/run.ts";
import { flowOf } from "../../testing/test-steps.ts";

const line = (id) =>
  `${id},${id % 97 === 0 ? "many" : id % 7},${id % 5 === 0 ? '"two\nlines"' : id % 211 === 0 ? "snow ☃" : "plain"}\n`;
const files = { "in.csv": `id,n,note\n${Array.from({ length: 3000 }, (_, id) => line(id)).join("")}` };
const feeds = {
  Names: {
    fields: { n: "integer", name: "text" },
    rows: [
      [1, "one"],
      [2, "two"],
    ],
  },
};
const fields = [
  { name: "id", type: "integer" },
  { name: "n", type: "integer" },
  { name: "note", type: "text" },
];
const write = (file, more) => ({ type: "text-file-output", settings: { file, ...more }, onError: "set-aside" });
const steps = {
  Read: { type: "text-file-input", settings: { file: "in.csv", fields } },
  Keep: { type: "filter", settings: { condition: "n <> 3" } },
  Share: { type: "formula", settings: { formulas: [{ field: "share", expression: "id % n" }] }, onError: "set-aside" },
  Name: { type: "lookup", settings: { keys: [{ field: "n", lookup: "n" }] } },
  Sort: { type: "sort", settings: { by: [{ field: "n" }] } },
  Good: write("good.csv", { encoding: "windows-1252" }),
  Sorted: write("sorted.csv", { encoding: "windows-1252" }),
  Threes: write("threes.csv"),
  Bad: write("bad.csv"),
};
const chains = [
  "Read > Keep:true > Share > Name > Good",
  "Names > Name/lookup",
  "Keep:false > Threes",
  "Name > Sort > Sorted",
];

async function run(flow, threads) {
  const setAside = {};
  const note = (step, { batch }) => void (setAside[step] ??= []).push(...batch.origins);
  const result = await runTestFlow(flow, { files, feeds, threads, batchRows: 8, taps: new Map(), setAside: note });
  const counts = result.metrics.map(({ step, read, written, rejected, filtered }) => [
    step,
    read,
    written,
    rejected,
    filtered,
  ]);
  const read = (name) => readFileSync(join(result.folder, `${name}.csv`), "latin1");
  return { ...result, same: () => ({ setAside, counts, written: ["good", "sorted", "threes", "bad"].map(read) }) };
}

test("threads change no row, order, count or failure", async () => {
  const flow = flowOf(steps, ...chains, "Read:rejected > Bad");
  const [serial, threaded] = [await run(flow, 1), await run(flow, 3)];
  expect(threaded.log).toMatch(
    /3 threads share the work of "Read", "Keep", "Share", "Name", "Good", "Sort", "Threes", "Bad"/,
  );
  expect(Object.keys(serial.same().setAside).toSorted()).toEqual(["Good", "Share", "Sorted"]);
  expect(threaded.same()).toEqual(serial.same());
});

test("the first bad row stops the run, on any number of threads", async () => {
  const flow = flowOf({ Read: steps.Read, Good: steps.Good }, "Read > Good");
  const late = { "in.csv": files["in.csv"].replaceAll(/(?<!\n2910),many/g, ",1") };
  for (const threads of [1, 2]) {
    const { error } = await runTestFlow(flow, { files: late, threads, batchRows: 8 });
    expect(error).toMatchObject({
      step: "Read",
      message: expect.stringContaining('in.csv line 3494: n "many" is not an integer'),
    });
  }
});

test("a lookup that is filled from its own main input finishes", async () => {
  const Count = { type: "group-by", settings: { by: ["n"], aggregates: [{ name: "rows", function: "count-rows" }] } };
  const flow = flowOf(
    { Read: { ...steps.Read, onError: "set-aside" }, Count, Name: steps.Name },
    "Read > Name",
    "Read > Count > Name/lookup",
  );
  const result = await runTestFlow(flow, { files, threads: 2, batchRows: 8, memory: 10_000 });
  expect([result.status, result.rows("Name").length]).toEqual(["success", 2969]);
});
