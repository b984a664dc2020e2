import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import { Logger } from "../../base/logger.ts";
import { scratch } from "../../testing/scratch.ts";
import { flowOf } from "../../testing/test-steps.ts";
import { traceRows } from "./trace.ts";

const fields = [
  { name: "id", type: "integer" },
  { name: "status", type: "text" },
  { name: "price", type: "integer" },
];
const flow = flowOf(
  {
    Read: { type: "text-file-input", settings: { file: "in.csv", fields } },
    Open: { type: "filter", settings: { condition: "status <> 'cancelled'" } },
    Tax: { type: "formula", settings: { formulas: [{ field: "price", expression: "price * 2" }] } },
    Write: { type: "text-file-output", settings: { file: "out.csv" } },
    Totals: { type: "group-by", settings: { by: ["status"] } },
  },
  "Read > Open > Tax > Write",
  "Tax > Totals",
);

async function trace(query) {
  const folder = scratch({ "in.csv": "id,status,price\n1,open,10\n2,cancelled,20\n3,open,30\n4,open,x\n" });
  const environment = createEnvironment({ flow, file: join(folder, "test.transform.yaml") });
  const origin = { step: "Read", label: "in.csv", unit: "line", file: join(folder, "in.csv"), position: query };
  const log = new Logger(() => {}, "nothing", "test");
  const traced = await traceRows(flow, typeof query === "number" ? { origin } : query, { environment, log });
  expect(existsSync(join(folder, "out.csv"))).toBe(false);
  return traced;
}

test("a row's values are shown at each step, with the changes marked", async () => {
  const { rows, caveats } = await trace(4);
  expect(rows[0].stops.map(({ step, fate, rows: values, changed }) => [step, fate, values, changed])).toEqual([
    ["Read", "passed", [[3, "open", 30]], []],
    ["Open", "passed", [[3, "open", 30]], []],
    ["Tax", "passed", [[3, "open", 60]], ["price"]],
    ["Write", "written", [[3, "open", 60]], []],
    ["Totals", "merged", [], []],
  ]);
  expect(caveats).toEqual([]);
});

test.for([
  ["2", 'It was filtered out by "Open".'],
  ["3", 'It reached "Write", and was merged with other rows by "Totals".'],
  ["4", 'It was rejected by "Read": price "x" is not'],
])("where did id %s go?", async ([value, verdict]) => {
  expect((await trace({ field: "id", value })).rows.map((row) => row.verdict)).toEqual([
    expect.stringContaining(verdict),
  ]);
});
