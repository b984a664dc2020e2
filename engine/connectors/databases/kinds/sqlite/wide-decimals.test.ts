import { expect, test } from "vitest";
import { testDatabase } from "../../../../testing/databases.ts";

test("SQL that would compare a wide decimal's digits is refused", async () => {
  const { step } = await testDatabase("sqlite");
  const rows = [
    ["0.33333333333333333333", "1"],
    ["2000", "2"],
  ];
  await step(
    "table-output",
    { table: "w", createTable: true },
    { input: { fields: { d: "decimal", e: "decimal" }, rows } },
  );
  for (const where of ["d > 1000", '1000 <= w."D"', "d NOT BETWEEN 1 AND 2"]) {
    expect((await step("table-input", { sql: `SELECT e FROM w WHERE ${where}` })).error.message).toContain("CAST(d AS");
  }
  for (const sql of ["SELECT e FROM w ORDER BY e, w.d DESC", "SELECT max(d) FROM w", "SELECT e, d FROM w ORDER BY 2"]) {
    expect((await step("table-input", { sql })).error.message).toContain("CAST(d AS");
  }
  for (const sql of ["SELECT e, d FROM w ORDER BY 1", "SELECT e, d FROM w ORDER BY CAST(d AS NUMERIC)"]) {
    expect((await step("table-input", { sql })).rows).toEqual(rows.map((row) => row.toReversed()));
  }
  expect((await step("execute-sql", { sql: "DELETE FROM w WHERE d > 1000" })).error.message).toContain("CAST(d AS");
  for (const where of ["CAST(d AS NUMERIC) > 1000", "e > 1 AND d <> 'd > 1'"]) {
    expect((await step("table-input", { sql: `SELECT e FROM w WHERE ${where}` })).rows).toEqual([["2"]]);
  }
});
