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
  await step("execute-sql", { sql: "CREATE VIEW v AS SELECT d AS shown FROM w" });
  for (const sql of [
    "SELECT d AS x FROM w ORDER BY x",
    'SELECT max(y) FROM (SELECT e, x y FROM (SELECT e, w.d AS "X" FROM w))',
    "WITH c(a, b) AS (SELECT e, d FROM w) SELECT a FROM c WHERE b > 1",
    "WITH c AS (SELECT e, d FROM w) SELECT d FROM c ORDER BY 1",
    "SELECT coalesce(d, 0) AS x FROM w ORDER BY x",
    "SELECT min(shown) FROM v",
  ]) {
    expect((await step("table-input", { sql })).error?.message, sql).toContain("AS NUMERIC)");
  }
  for (const sql of [
    "SELECT e AS x, d AS y FROM w ORDER BY x",
    "SELECT e, d FROM w ORDER BY 1",
    "SELECT e, d FROM w ORDER BY CAST(d AS NUMERIC)",
  ]) {
    expect((await step("table-input", { sql })).rows).toEqual(rows.map((row) => row.toReversed()));
  }
  expect((await step("execute-sql", { sql: "DELETE FROM w WHERE d > 1000" })).error.message).toContain("CAST(d AS");
  for (const where of ["CAST(d AS NUMERIC) > 1000", "e > 1 AND d <> 'd > 1'"]) {
    expect((await step("table-input", { sql: `SELECT e FROM w WHERE ${where}` })).rows).toEqual([["2"]]);
  }
});
