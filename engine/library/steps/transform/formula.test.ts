import { expect, test } from "vitest";
import { runStep } from "../../../testing/run.ts";

const input = {
  fields: [
    { name: "Day", type: "date", mask: "dd/MM/yyyy" },
    { name: "code", type: "text", length: 2 },
  ],
  rows: [["2024-02-29", "12"]],
};
const run = (formulas, others) => runStep("formula", { formulas, ...others }, { input });

test("a replaced field keeps its place, name and mask, but not a length that may no longer hold", async () => {
  const { fields, rows } = await run([
    { field: "day", expression: "date_add(day, 1, 'day')" },
    { field: "code", expression: "code & '/' & day" },
  ]);
  expect(fields).toEqual([input.fields[0], { name: "code", type: "text" }]);
  expect(rows).toEqual([["2024-03-01", "12/01/03/2024"]]);
});

test("a temporary field hides an incoming one only from later formulas", async () => {
  const { rows } = await run(
    [
      { field: "code", expression: "to_integer(code)", temporary: true },
      { field: "twice", expression: "code * 2" },
    ],
    { remove: ["Day"] },
  );
  expect(rows).toEqual([["12", 24]]);
});

test("a result is converted by its type and mask", async () => {
  const { rows, rejected } = await run([
    { field: "text", expression: "1234.5", type: "text", mask: "#,##0.00" },
    { field: "day", expression: "'1.2.2003'", type: "date", mask: "d.M.yyyy" },
  ]);
  expect([rows, rejected]).toEqual([[["2003-02-01", "12", "1,234.50"]], []]);
  expect((await run([{ field: "whole", expression: "7 / 2", type: "integer" }])).rejected).toHaveLength(1);
});

test("a fault is shown on its formula and characters", async () => {
  const { problems } = await run([
    { field: "a", expression: "1" },
    { field: "b", expression: "a + later" },
    { field: "later", expression: "2" },
  ]);
  expect(problems).toMatchObject([{ setting: ["formulas", 1, "expression"], range: [4, 9] }]);
});

test("the one row that it makes can fail like any other", async () => {
  const { rows, rejected } = await runStep("formula", {
    oneRow: true,
    formulas: [{ field: "x", expression: "1 / 0" }],
  });
  expect([rows.length, rejected.length]).toEqual([0, 1]);
});
