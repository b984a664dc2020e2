import { expect, test } from "vitest";
import type { Batch } from "../../data/batch.ts";
import type { TestTable } from "../../testing/run.ts";
import { runStep } from "../../testing/run.ts";

const memo = "x,".repeat(30).padEnd(1_000_000, "y");
const table = (count: number, text: string): TestTable => ({
  fields: { id: "integer", text: "text" },
  rows: Array.from({ length: count }, (_, id) => [id, text]),
});
const [one, many] = [table(1, memo), table(31, "")];
const joined = [{ name: "all", function: "concatenate", field: "text" }];

test.each([
  ["clone-rows", { clones: 30 }, one, {}],
  ["split-to-rows", { field: "text" }, one, {}],
  ["join", { kind: "cross" }, one, { right: many }],
  ["lookup", { keys: [], values: [{ field: "text" }] }, many, { lookup: one }],
  ["group-by", { by: ["id"], aggregates: joined }, table(31, memo), {}],
] as const)("%s gives long text in batches of a bounded size", async (type, settings, input, sideInputs) => {
  const sizes: number[] = [];
  const taps = new Map([["Step", { rows: (batch: Batch) => void sizes.push(batch.length) }]]);
  await runStep(type, settings, { input, sideInputs, taps });
  expect(sizes).toEqual([17, 14]);
});
