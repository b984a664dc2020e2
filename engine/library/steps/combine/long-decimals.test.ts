import { expect, test } from "vitest";
import { runStep } from "../../../testing/run.ts";

/** DuckDB's own cast misses the nearest float of the first two. */
const LONG = ["0.8055731753988948", "0.010911179464748977", "279808.6557603694", "0.00012345678901234567", "2.5"];
const FLOATS = LONG.map(Number);
const input = { fields: { g: "decimal", f: "float" }, rows: LONG.map((text) => [text, Number(text)]) };
async function query(sql) {
  const { rows, error } = await runStep("sql", { sql }, { input });
  if (error) throw new Error(error.message);
  return rows.flat();
}
const sorted = FLOATS.toSorted((a, b) => a - b);

test.for([
  ["SELECT g::DOUBLE FROM input", FLOATS],
  ["SELECT TRY_CAST(g AS DOUBLE) AS x FROM input GROUP BY TRY_CAST(g AS DOUBLE) ORDER BY x", sorted],
  ["SELECT g / 1 FROM input GROUP BY g / 1 ORDER BY g / 1", sorted],
  ["SELECT max(g) / 1 FROM input GROUP BY f ORDER BY f; -- all", sorted],
  ["WITH t AS (SELECT g AS x, x * 1e0 AS y FROM input) SELECT y FROM t", FLOATS],
  ["SELECT CASE WHEN f > 0 THEN g ELSE f END FROM input", FLOATS],
  ["SELECT g FROM input UNION SELECT f FROM input ORDER BY 1", sorted],
  ["SELECT coalesce(g, f) FROM input", FLOATS],
  ["SELECT count(*) FROM input a JOIN input b ON a.g = b.f", [5]],
  ["SELECT count(*) FROM input a WHERE EXISTS (FROM input b WHERE a.g = b.f)", [5]],
  ["SELECT count(*) FROM input WHERE f BETWEEN g AND g", [5]],
  ["SELECT count(*) FROM input WHERE g IN (SELECT f FROM input)", [5]],
  ["SELECT count(*) FROM input WHERE f IN (SELECT g::DOUBLE FROM input)", [5]],
  [`SELECT count(*) FROM input WHERE f IN (${LONG.join()})`, [5]],
  [`SELECT count(*) FROM input WHERE ${LONG.map((text) => `-f = -${text}`).join(" OR ")}`, [5]],
  [
    "SELECT g, 'it''s', 9007199254740993::VARCHAR FROM input WHERE g = f LIMIT 1",
    [LONG[0], "it's", "9007199254740993"],
  ],
  ["SELECT 1.5::DECIMAL(38, 1) UNION ALL SELECT max(f) FROM input", [1.5, FLOATS[2]]],
])("SQL makes a long decimal its nearest float: %s", async ([sql, values]) => {
  expect(await query(sql)).toEqual(values);
});

test.for([
  "SELECT count(*) FROM input WHERE f IN (SELECT * FROM (SELECT g FROM input))",
  "SELECT count(*) FROM input JOIN (SELECT f AS g FROM input) USING (g)",
])("or refuses: %s", async (sql) => {
  await expect(query(sql)).rejects.toThrow(/Cast it first/);
});

test("a sum that no integer holds says how to get it", async () => {
  const sum = (cast) => query(`SELECT sum(9000000000000000000)${cast} FROM input`);
  await expect(sum("")).rejects.toThrow("::DECIMAL(38, 0)");
  expect(await sum("::DECIMAL(38, 0)")).toEqual(["45000000000000000000"]);
});

test.for([
  ["typeof g + typeof(g * 3) + typeof unknown + typeof decimal(1)", () => "numbernumberundefinedobject"],
  ["[Number.isFinite(g), Number.isNaN(g), Number.isInteger(g), isNum(g)].join()", () => "true,false,false,true"],
  ["[g, 'x'].filter(Number.isFinite).length + ',' + Number.isInteger(g * 1e10 * 1e10)", () => "1,true"],
  ["JSON.stringify({ g })", (text) => `{"g":${text}}`],
  ["g.toPrecision(3) + g.toExponential(1)", (text) => Number(text).toPrecision(3) + Number(text).toExponential(1)],
])("a script takes a long decimal for a number: %s", async ([code, expected]) => {
  const { rows } = await runStep(
    "javascript",
    { script: `var x = ${code as string}`, fields: [{ name: "x", type: "text" }] },
    { input },
  );
  expect(rows.map((row) => row[2])).toEqual(LONG.map(expected));
});

test("a script's Set finds a long decimal of an earlier row", async () => {
  const script = "var seen = seen || new Set(); if (seen.has(g)) skipRow(); seen.add(g)";
  const twice = { ...input, rows: [...input.rows, ...input.rows] };
  expect((await runStep("javascript", { script }, { input: twice })).rows).toHaveLength(LONG.length);
});

test("a short decimal may meet a float anywhere, also beside a long one", async () => {
  const mixed = { fields: { id: "decimal", g: "decimal", f: "float" }, rows: [["12345678901234567890", "0.1", 0.1]] };
  const sql = "SELECT id FROM input JOIN (SELECT f AS g FROM input) USING (g)";
  expect((await runStep("sql", { sql }, { input: mixed })).rows).toEqual([["12345678901234567890"]]);
});
