import { expect, test } from "vitest";
import { runStep } from "../testing/run.ts";

const LONG = "1234567890123456.78";
const input = { fields: { amount: "decimal", rate: "float" }, rows: [[LONG, 1.5]] };
const tooLong = [expect.stringContaining("has more digits than a float holds")];

test("Unpivot keeps a decimal's digits beside a float", async () => {
  const { rows } = await runStep("unpivot", { columns: [{ field: "amount" }, { field: "rate" }] }, { input });
  expect(rows.map((row) => String(row[1]))).toEqual([LONG, "1.5"]);
});

test("Select fields makes a float only of a decimal that it holds, or of a quotient", async () => {
  const settings = { fields: [{ field: "amount", type: "float" }] };
  const rows = [[LONG], ["0.10000000000000001"], [`0.${"3".repeat(38)}`], ["100000000000000000000"]];
  const given = { input: { fields: { amount: "decimal" }, rows } };
  expect((await runStep("select-fields", settings, given)).rejected).toEqual(tooLong);
  const dropping = { ...given, conventions: { extraDigits: "drop" } };
  expect((await runStep("select-fields", settings, dropping)).rejected).toEqual([]);
});

test.for([
  ["coalesce(amount, rate)", tooLong],
  ["if(rate > 1, amount, rate)", tooLong],
  ["greatest(amount, rate)", tooLong],
  ["coalesce(rate, amount)", []],
  ["amount * rate", []],
] as const)("%s", async ([expression, rejected]) => {
  expect((await runStep("formula", { formulas: [{ field: "x", expression }] }, { input })).rejected).toEqual(rejected);
});

test("a formula of the type float keeps the digits too, and to_float drops them", async () => {
  const run = (expression: string) =>
    runStep("formula", { formulas: [{ field: "x", expression, type: "float" }] }, { input });
  expect((await run("amount")).rejected).toEqual(tooLong);
  expect((await run("to_float(amount)")).rejected).toEqual([]);
});
