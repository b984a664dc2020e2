import { expect, test } from "vitest";
import { ktr } from "../../testing/kettle.ts";
import { importFlow } from "./import-flow.ts";

const field = [
  { name: "count", type: "Integer", nullif: "3" },
  { name: "price", type: "Number", nullif: "19.99" },
  { name: "word", type: "String", nullif: "tea" },
];

const calculate = (calc_type: string, field_a: string, field_b: string) => ({
  type: "Calculator",
  calculation: { field_name: "result", calc_type, field_a, field_b, value_type: "Integer" },
});
const filter = (leftvalue: string, right: object) => ({
  type: "FilterRows",
  compare: { condition: { leftvalue, function: ">", ...right } },
});

test.for<[{ type: string }, string?]>([
  [calculate("MULTIPLY", "count", "price"), "As count is an Integer, Kettle first rounds any fraction of price"],
  [calculate("SUBTRACT", "queried", "price"), "If queried is an Integer"],
  [calculate("MULTIPLY", "price", "count")],
  [calculate("ADD", "count", "price")],
  [filter("count", { rightvalue: "price" }), "As count is an Integer"],
  [filter("count", { value: { type: "Number", text: "2.5" } }), "any fraction of 2.5"],
  [filter("count", { value: { type: "Number", text: "2.0" } })],
  [filter("queried", { rightvalue: "other" }), "If queried is an Integer"],
  [filter("queried", { rightvalue: "other", function: "=" })],
])("the report names a fraction that Kettle rounds first: %j", async ([step, wanted]) => {
  const file = ktr([
    { name: "Rows", type: "RowGenerator", limit: 1, fields: { field } },
    { name: "Step", ...step },
  ]);
  const { report } = await importFlow(Buffer.from(file), "/etl/test.ktr");
  expect(report.unsupported).toEqual([]);
  expect(report.differences.map(({ reason }) => reason)).toEqual(wanted ? [expect.stringContaining(wanted)] : []);
});

test.for([
  { type: "Sequence", valuename: "added" },
  { type: "StepsMetrics", steplinesreadfield: "added", steps: { step: { name: "Rows" } } },
  { type: "DBLookup", lookup: { table: "rates", value: { name: "days", rename: "added", type: "Integer" } } },
])("an Integer from $type has no fraction to name", async (step) => {
  const file = ktr([
    { name: "Rows", type: "RowGenerator", limit: 1, fields: { field } },
    { name: "Add", ...step },
    { name: "Step", ...calculate("MULTIPLY", "queried", "added") },
  ]);
  const { report } = await importFlow(Buffer.from(file), "/etl/test.ktr");
  expect(report.differences.filter((each) => each.step === "Step")).toEqual([]);
});
