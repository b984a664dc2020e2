import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { everyType } from "../../../testing/every-type.ts";
import { runStep } from "../../../testing/run.ts";

const query = (sql, options = {}) => runStep("sql", { sql }, options);
const input = {
  ...everyType,
  rows: [
    ...everyType.rows,
    ["", 0, "0", "Infinity", false, null, null, null, ""],
    ["a\0b", ...everyType.rows[3].slice(1)],
  ],
};
const plainly = (rows) => rows.map((row) => row.with(2, row[2]?.replace(/\.0+$/, "") ?? null));

test("every type comes back from a query", async () => {
  const result = await query("FROM input; -- all", { input, batchRows: 2 });
  expect(result.fields.map(({ type }) => type)).toEqual(Object.values(input.fields));
  expect(result.rows).toEqual(input.rows);
});

const pairs = {
  fields: { a: "integer", b: "integer", "Odd one": "integer" },
  rows: [
    [1, 10, 5],
    [1, 20, 6],
  ],
};

test.each([
  ["SELECT count(*) FROM input", 2],
  ['SELECT sum("odd ONE") FROM input', 11],
  ["SELECT count(a) FROM (SELECT DISTINCT * FROM input)", 2],
  ["SELECT count(a) FROM (FROM input UNION FROM input)", 2],
  ["SELECT count(*) FROM input x NATURAL JOIN input y", 2],
  ["SELECT count(*) FROM input x JOIN input y USING (b)", 2],
  ["SELECT count(DISTINCT input) FROM input", 2],
  ["SELECT count(DISTINCT t) FROM input t", 2],
  ["SELECT sum(#2) FROM input", 30],
  ["SELECT sum(y) FROM input t(x, y)", 30],
  ["SELECT max(COLUMNS('^b')) FROM input", 20],
  ["SELECT sum(c) FROM (SELECT UNNEST([b]) c FROM input)", 30],
  ["SELECT count(*) FROM input PIVOT (count(*) FOR a IN (1))", 2],
  ["SELECT count(*) FROM (DESCRIBE input)", 3],
  ["SELECT count(*) FROM information_schema.columns WHERE table_name = 'input'", 3],
  ["SELECT count(*) FROM duckdb_columns WHERE table_name = 'input'", 3],
])("a query has every field that it reaches, by name or not: %s", async (sql, wanted) => {
  expect(Number((await query(sql, { input: pairs })).rows[0][0])).toBe(wanted);
});

test("a query runs on one thread, so that its ties come out alike in every run", async () => {
  expect((await query("SELECT current_setting('threads') FROM input LIMIT 1", { input: pairs })).rows).toEqual([[1]]);
});

test("a field that a query does not use cannot fail a row", async () => {
  const odd = { fields: { a: "integer", ratio: "decimal" }, rows: [[1, "NaN"]] };
  expect((await query("SELECT a FROM input", { input: odd })).rows).toEqual([[1]]);
});

test("quotes, markup and line breaks in field names stay names", async () => {
  const fields = { [`a"'\`]; --\n<b>`]: "integer" };
  const result = await query("FROM input", { input: { fields, rows: [[1]] } });
  expect([result.fields.map(({ name }) => name), result.rows]).toEqual([Object.keys(fields), [[1]]]);
});

test("every type comes back from Parquet, whatever the file is called", async () => {
  const file = "it's [1].parquet";
  const { folder } = await runStep("parquet-output", { file }, { input });
  const result = await runStep("parquet-input", { file }, { folder });
  expect(result.fields.map(({ type }) => type)).toEqual(Object.values(input.fields));
  expect(plainly(result.rows)).toEqual(input.rows);
  writeFileSync(join(folder, file), readFileSync(join(folder, file)).subarray(0, -20));
  expect((await runStep("parquet-input", { file }, { folder })).error.message).toContain("cannot be read as Parquet");
});

test("Parquet keeps the order, lone nulls and the fields of no rows", async () => {
  const rows = Array.from({ length: 5000 }, (_, row) => [
    row % 7 === 0 ? null : `a text that is not inline ${row % 1000}`,
  ]);
  for (const some of [rows, []]) {
    const { folder } = await runStep(
      "parquet-output",
      { file: "a.parquet" },
      { input: { fields: { a: "text" }, rows: some } },
    );
    const result = await runStep("parquet-input", { file: "a.parquet" }, { folder });
    expect([result.fields[0].name, result.rows]).toEqual(["a", some]);
  }
});

test("other types become text or JSON, and times are in the flow's zone", async () => {
  const sql =
    "SELECT [1, 2], {a: 'x'}, TIME '10:00', 0.1::FLOAT, 18446744073709551615::UBIGINT, hour(TIMESTAMPTZ '2024-01-31 10:00:00Z')";
  const result = await query(sql, { conventions: { zone: "+02:00" } });
  expect(result.error ?? result.rows).toEqual([["[1,2]", '{"a":"x"}', "10:00:00", 0.1, "18446744073709551615", 12]]);
});

test("a query reaches no file, loads nothing and changes no setting", async () => {
  const { folder } = await query("SELECT 1", { files: { "secret.csv": "a\n1\n" } });
  const secret = join(folder, "secret.csv");
  for (const sql of [
    `FROM read_text('${secret}')`,
    `FROM '${secret}'`,
    `FROM glob('${folder}/*')`,
    `COPY (SELECT 1) TO '${secret}'`,
    "LOAD json",
    "SELECT 1; SET enable_external_access = true",
  ])
    expect((await query(sql, { folder })).error?.message, sql).toMatch(/disabled|Write one SELECT/);
  expect(readFileSync(secret, "utf8")).toBe("a\n1\n");
});

test("errors are told in words, before the run or during it", async () => {
  expect((await query("SELECT nothing FROM input", { input })).error.message).toContain('"nothing" not found');
  expect(
    (await query("SELECT text::INTEGER FROM input", { input: { ...input, rows: [input.rows[1]] } })).error.message,
  ).toContain("Could not convert");
  expect((await query("SELECT sum(n::HUGEINT) + 9223372036854775807 FROM range(3) t(n)")).status).toBe("failure");
  const wide = { fields: { a: "decimal" }, rows: [["1".repeat(30)], [`0.${"1".repeat(20)}`]] };
  expect((await query("FROM input", { input: wide })).error.message).toContain("a needs 50 digits");
});

test("Stop interrupts a query", async () => {
  expect(
    (await query("SELECT sum(hash(n)) FROM range(1000000000000) t(n)", { signal: AbortSignal.timeout(300) })).status,
  ).toBe("stopped");
});
