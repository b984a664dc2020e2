import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import fc from "fast-check";
import { afterAll, expect, test, vi } from "vitest";
import { runStep } from "../../../testing/run.ts";
import { scratch } from "../../../testing/scratch.ts";
import { sqlText } from "../duckdb/session.ts";
import * as plain from "./plain-file.ts";

const duck = await (await DuckDBInstance.create()).connect();
afterAll(() => duck.closeSync());
const all = async (sql: string) => (await duck.runAndReadAll(sql)).getRowsJson();

async function read(folder: string, options = {}, settings = {}) {
  const run = await runStep("parquet-input", { file: "a.parquet", ...settings }, { folder, ...options });
  const origins = run.origins("Step").toSorted((one, other) => one - other);
  return { error: run.error?.message, fields: run.fields, rows: run.rows, rejected: run.rejected, origins };
}

async function readByDuckDb(folder: string, settings = {}) {
  const spy = vi.spyOn(plain, "openPlainFile").mockResolvedValue(undefined);
  const found = await read(folder, {}, settings);
  expect(spy).toHaveBeenCalled();
  spy.mockRestore();
  return found;
}

const pick = (type: string, ...values: string[]) =>
  `[NULL, ${values.map(sqlText).join()}][1 + (hash(i, ${sqlText(type)}) % ${values.length + 1})::INT]::${type}`;
const COLUMNS = [
  "i",
  "i * 1.25::DECIMAL(9, 2)",
  "(i * -1e13::DECIMAL(20, 0) + 0.00001)::DECIMAL(30, 5)",
  "CASE WHEN i % 7 > 0 THEN repeat('é', i % 90) || i END",
  "NULL::VARCHAR",
  pick("BOOLEAN", "true", "false"),
  pick("TINYINT", "-128", "127"),
  pick("UINTEGER", "4294967295", "0"),
  pick("BIGINT", "-9223372036854775808", "9007199254740993", "-9007199254740991", "-1"),
  pick("DOUBLE", "nan", "-inf", "0.1", "1e308"),
  pick("DECIMAL(18, 17)", "-0.1", "9.99999999999999999"),
  pick("DECIMAL(38, 0)", "-".padEnd(39, "9"), "-256", "999999999999999", "1000000000000000"),
  pick("DATE", "0001-01-01", "1969-12-31", "9999-12-31", "-infinity", "infinity"),
  pick("TIMESTAMP", "1969-12-31 23:59:59.999999", "9999-12-31 00:00:00.000001", "infinity"),
  pick("TIMESTAMP_MS", "2024-01-31 10:00:00.123", "0001-01-01"),
  pick("TIMESTAMPTZ", "2024-01-31 10:00:00+01", "-infinity"),
  pick("VARCHAR", "", "a", "😀"),
  pick("BLOB", "", String.raw`\xFF\x00`),
  "CASE WHEN i % 500 = 1 THEN TIMESTAMP '10000-01-01' END",
];

async function written(rows: number, options = ""): Promise<string> {
  const folder = scratch();
  const list = COLUMNS.map((sql, at) => `${sql} AS c${at}`).join();
  await duck.run(
    `COPY (SELECT ${list} FROM range(${rows}) t(i)) TO ${sqlText(join(folder, "a.parquet"))} (FORMAT parquet${options})`,
  );
  return folder;
}

test.for([
  ["snappy", { batchRows: 50, alwaysThreaded: true }],
  ["zstd", { batchRows: 333 }],
  ["gzip", {}],
  ["uncompressed", {}],
])("a file in %s gives what DuckDB reads, in any pieces", async ([codec, options]) => {
  const folder = await written(2500, `, COMPRESSION ${codec as string}, ROW_GROUP_SIZE 2048`);
  const settings = { fileFields: [{ name: "number", value: "row" }] };
  const expected = await readByDuckDb(folder, settings);
  expect([expected.rows.length, expected.rejected.length]).toEqual([2495, 5]);
  expect(await read(folder, options, settings)).toEqual(expected);
});

test("a damaged page is an error that names the file, or else changes no row count", async () => {
  const folder = await written(40, ", COMPRESSION uncompressed");
  const path = join(folder, "a.parquet");
  const whole = readFileSync(path);
  const pages = whole.length - 8 - whole.readUInt32LE(whole.length - 8);
  for (const [at, byte] of fc.sample(fc.tuple(fc.noBias(fc.nat(pages)), fc.nat(255)), { seed: 1, numRuns: 20 })) {
    writeFileSync(path, Buffer.from(whole).fill(byte, at, at + 1));
    const { error, origins } = await read(folder);
    if (error) expect(error).toMatch("a.parquet cannot be read as Parquet");
    else expect(origins).toHaveLength(40);
  }
});

test.for(["snappy", "zstd", "gzip", "uncompressed"])(
  "DuckDB reads what is written in %s, and its bounds hold",
  async (compression) => {
    const { fields, rows } = await read(await written(400));
    const input = { fields, rows };
    const { folder, error } = await runStep(
      "parquet-output",
      { file: "a.parquet", compression },
      { input, batchRows: 150 },
    );
    expect(error).toBeUndefined();
    expect(await readByDuckDb(folder)).toMatchObject(input);
    const file = sqlText(join(folder, "a.parquet"));
    const stated = await all(
      `SELECT stats_min_value, stats_max_value, stats_null_count FROM parquet_metadata(${file})`,
    );
    for (const at of [0, 1, 2, 5, 8, 10, 11, 12, 13, 16]) {
      const column = `coalesce(c${at}, NULL)`;
      const [found] = await all(
        `SELECT min(${column})::text, max(${column})::text, count(*) - count(${column}) FROM ${file}`,
      );
      expect(stated[at]).toEqual(found);
    }
  },
);

test("row groups are written again where later values need another type", async () => {
  const fields = [
    { name: "price", type: "decimal", length: 5, scale: 1 },
    { name: "id", type: "text", content: "uuid" },
    { name: "other", type: "text", content: "uuid" },
    { name: "days", type: "text", content: "text-array", detail: { item: { type: "date" } } },
  ];
  const id = "ABCDEF00-0000-4000-8000-000000000001";
  const rows = [
    ["1.5", id, id, "{2024-01-31,NULL}"],
    [null, null, null, null],
    ["-0.125", id, id, "{}"],
    ["12345678901234567890.5", id, "none", "{9999-12-31}"],
  ];
  const { folder } = await runStep("parquet-output", { file: "a.parquet" }, { input: { fields, rows }, batchRows: 1 });
  const file = sqlText(join(folder, "a.parquet"));
  const types = (await all(`DESCRIBE FROM ${file}`)).map(([, type]) => type);
  expect(types).toEqual(["DECIMAL(38,3)", "UUID", "VARCHAR", "DATE[]"]);
  expect(await all(`SELECT COLUMNS(*)::VARCHAR FROM ${file}`)).toEqual([
    ["1.500", id.toLowerCase(), id, "[2024-01-31, NULL]"],
    [null, null, null, null],
    ["-0.125", id.toLowerCase(), id, "[]"],
    ["12345678901234567890.500", id.toLowerCase(), "none", "[9999-12-31]"],
  ]);
});

test("long texts end row groups early, within the memory that all the files share", async () => {
  const rows = Array.from({ length: 120 }, (_, at) => [`f${at % 3}`, String(at).padEnd(2 ** 17, "x")]);
  const options = { input: { fields: { name: "text", body: "text" }, rows }, batchRows: 6, memory: 2 ** 20 };
  const { folder, error } = await runStep("parquet-output", { file: "out/*.parquet", fileField: "name" }, options);
  expect(error).toBeUndefined();
  const files = readdirSync(join(folder, "out")).map((name) => sqlText(join(folder, "out", name)));
  expect(await all(`SELECT name, body FROM read_parquet([${files.join()}]) ORDER BY rtrim(body, 'x')::INT`)).toEqual(
    rows,
  );
  const [[largest]] = await all(`SELECT max(row_group_num_rows)::INT FROM parquet_metadata([${files.join()}])`);
  expect(largest).toBeLessThan(20);
});
