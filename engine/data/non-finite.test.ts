import { expect, test } from "vitest";
import { evaluateRows } from "../testing/expression.ts";
import { runStep } from "../testing/run.ts";

const inOrder = {
  float: [null, "-Infinity", -1, 1e308, "Infinity", "NaN"],
  decimal: [null, "-Infinity", "-1", "123456789012345678901234567890", "Infinity", "NaN"],
  date: [null, "-infinity", "0001-01-01", "9999-12-31", "infinity"],
  instant: [null, "-infinity", "1970-01-01T00:00:00Z", "infinity"],
};
const tableOf = (type, values) => ({ fields: { v: type }, rows: values.map((value) => [value]) });

test.for(Object.entries(inOrder))(
  "a %s's values are sorted, made unique and compared, also on disk",
  async ([type, values]) => {
    const input = tableOf(type, [...values.toReversed(), ...values]);
    for (const memory of [undefined, 1]) {
      const sorted = await runStep("sort", { by: [{ field: "v" }], unique: true }, { input, memory, batchRows: 2 });
      expect([sorted.error, sorted.rows.flat()]).toEqual([undefined, values]);
    }
    const last = values.at(-1);
    expect(evaluateRows(`v = '${last}'`, tableOf(type, values))).toEqual(values.map((value) => value === last));
    expect(evaluateRows(`v < '${last}'`, tableOf(type, values.slice(1)))).toEqual(
      values.slice(1).map((value) => value !== last),
    );
    const most = await runStep(
      "group-by",
      { aggregates: [{ name: "most", function: "maximum", field: "v" }] },
      { input },
    );
    expect(most.rows).toEqual([[last]]);
  },
);

test.for([
  ["float", "NaN", "abs(v)"],
  ["float", "NaN", "to_integer(v)"],
  ["decimal", "Infinity", "round(v / 3, 2)"],
  ["date", "infinity", "year(v)"],
  ["date", "-infinity", "date_add(v, 1, 'day')"],
])("calculating with the %s %s fails its row: %s", ([type, value, expression]) => {
  expect(evaluateRows(expression, tableOf(type, [value]))).toEqual([
    { failed: expect.stringMatching(/is not (finite|an integer)/) },
  ]);
});

test("a sum that meets NaN stops the run", async () => {
  const input = tableOf("float", [1, "NaN"]);
  const { error } = await runStep(
    "group-by",
    { aggregates: [{ name: "sum", function: "sum", field: "v" }] },
    { input },
  );
  expect(error?.message).toMatch('v "NaN" is not finite');
});

test("a script sees JavaScript's own", async () => {
  const settings = { script: "var seen = String(v)", fields: [{ name: "seen" }] };
  const { rows } = await runStep("javascript", settings, { input: tableOf("decimal", ["NaN", "-Infinity"]) });
  expect(rows).toEqual([
    ["NaN", "NaN"],
    ["-Infinity", "-Infinity"],
  ]);
});
