import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readingRemedies } from "../../../connectors/databases/queries/queries.ts";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";
import { runStep } from "../../../testing/run.ts";

const ids = (...values) => ({ input: { fields: { id: "integer" }, rows: values.map((id) => [id]) } });

onDatabases(() => {
  test("a FLOAT keeps its digits however it is read, and the columns beside it are as without it", async () => {
    const { table, sql, step } = await testDatabase("mysql", { zeroDatesAreNull: true });
    await sql(
      "SET sql_mode = ''",
      `CREATE TABLE ${table} (id int, f float, b bit(4), t time(3), d date, z datetime(6), p point, u bigint unsigned, x blob)`,
      `INSERT INTO ${table} VALUES (1, 1234567, b'1010', '-100:00:00.5', '0000-00-00', '2024-01-31 10:00:00.000001', POINT(1, 2), 18446744073709551615, X'ff')`,
    );
    const others = "b, t, d, z, p, u, x";
    const [plain] = (await step("table-input", { sql: `SELECT ${others} FROM ${table}` })).rows;
    expect((await step("table-input", { sql: `SELECT f, ${others} FROM ${table}` })).rows).toEqual([
      [1234567, ...plain],
    ]);
    const asText = await step("table-input", { sql: `SELECT f FROM ${table}`, types: [{ name: "f", type: "text" }] });
    expect(asText.rows).toEqual([["1234567"]]);
    const joined = await step("database-join", { sql: `SELECT f FROM ${table} WHERE id = ?` }, ids(1, 2, 1));
    const lookedUp = await step(
      "database-lookup",
      { table, keys: [{ column: "id" }], values: [{ column: "f" }] },
      ids(1, 2, 1),
    );
    for (const { rows } of [joined, lookedUp]) expect(rows.map(([, f]) => f)).toEqual([1234567, null, 1234567]);
  });

  test("a tinyint(1) is a boolean unless its column holds other numbers", async () => {
    const { table, sql, step } = await testDatabase("mysql");
    await sql(
      `CREATE TABLE ${table} (id int, flag boolean, stars tinyint(1))`,
      `INSERT INTO ${table} VALUES (1, 1, 1), (2, 0, 4)`,
    );
    const read = async (query) => (await step("table-input", { sql: query })).rows;
    expect(await read(`SELECT flag, stars FROM ${table} WHERE id = 1`)).toEqual([[true, 1]]);
    expect(await read(`SELECT * FROM (SELECT flag, stars FROM ${table} ORDER BY id LIMIT 2) inside`)).toEqual([
      [true, 1],
      [false, 4],
    ]);
    const values = [{ column: "flag" }, { column: "stars" }];
    expect((await step("database-lookup", { table, keys: [{ column: "id" }], values }, ids(2))).rows).toEqual([
      [2, false, 4],
    ]);
  });

  test("a field from an ENUM has room for members that are added later", async () => {
    const { table, sql, step } = await testDatabase("mysql");
    await sql(`CREATE TABLE ${table} (e enum('new','paid'), s set('a','b'))`);
    const { fields } = await step("table-input", { sql: `SELECT * FROM ${table}` });
    expect(fields.map(({ length }) => length)).toEqual([undefined, undefined]);
  });

  test("NaN as a key deletes no row", async () => {
    const { table, sql, step } = await testDatabase("mysql");
    await sql(`CREATE TABLE ${table} (f double)`, `INSERT INTO ${table} VALUES (0)`);
    const { error, rejected } = await step(
      "delete",
      { table, keys: [{ column: "f" }] },
      { input: { fields: { f: "float" }, rows: [["NaN"]] } },
    );
    expect(error?.message ?? rejected[0]).toMatch("NaN");
    expect(await sql(`SELECT count(*) FROM ${table}`)).toEqual([[1]]);
  });
}, ["mysql"]);

onDatabases(
  (type) => {
    test("a flow that reads types as Kettle does has a TIME as a time on the first day of 1970", async () => {
      const { table, sql, step } = await testDatabase(type);
      await sql(`CREATE TABLE ${table} (t time(3))`, `INSERT INTO ${table} VALUES ('17:05:00.25')`);
      const { rows } = await step("table-input", { sql: `SELECT * FROM ${table}`, kettleTypes: true });
      expect(rows).toEqual([["1970-01-01T17:05:00.250"]]);
    });

    test("as in Kettle, a text column has its length, except on MySQL", async () => {
      const { table, sql, step } = await testDatabase(type);
      await sql(`CREATE TABLE ${table} (code varchar(5))`);
      const lengthWith = async (kettleTypes) =>
        (await step("table-input", { sql: `SELECT * FROM ${table}`, kettleTypes })).fields[0].length;
      expect([await lengthWith(false), await lengthWith(true)]).toEqual([5, type === "mysql" ? undefined : 5]);
    });

    test("JSON is nested in JSON output, unless the field says that it is text", async () => {
      const { table, sql, step } = await testDatabase(type);
      await sql(`CREATE TABLE ${table} (doc json)`, `INSERT INTO ${table} VALUES ('{"k": [1]}')`);
      const input = await step("table-input", { sql: `SELECT doc, doc AS quoted FROM ${table}` });
      const fields = [{ name: "doc" }, { name: "quoted", isJson: false }];
      const { rows } = await runStep("json-output", { outputField: "out", fields }, { input });
      expect(JSON.parse(rows[0][2])).toEqual({ doc: { k: [1] }, quoted: '{"k": [1]}' });
    });
  },
  ["sqlite", "postgres", "mysql"],
);

onDatabases(
  (type) => {
    test("loading NaN and infinity again changes nothing, also as keys", async () => {
      const { table, sql, step } = await testDatabase(type);
      const input = {
        fields: { f: "float", n: "decimal", d: "date", at: "instant" },
        rows: [
          ["NaN", "NaN", "infinity", "-infinity"],
          ["Infinity", "-Infinity", "-infinity", "infinity"],
        ],
      };
      const keys = Object.keys(input.fields).map((column) => ({ column }));
      for (let turn = 0; turn < 2; turn++) {
        const { error, rejected } = await step("insert-update", { table, keys, createTable: true }, { input });
        expect([error, rejected]).toEqual([undefined, []]);
      }
      expect((await sql(`SELECT f, n, d, at FROM ${table}`)).map(String).toSorted()).toEqual(
        input.rows.map(String).toSorted(),
      );
    });
  },
  ["sqlite", "postgres"],
);

onDatabases(() => {
  test("arrays are written as JSON's, with every digit", async () => {
    const { step } = await testDatabase("postgres");
    const sql = `SELECT ARRAY['a', 'b "c"', 'NULL', NULL] t, '{{1.10,NaN},{12345678901234567890,4}}'::numeric[] n,
        '[0:1]={t,f}'::bool[] b, ARRAY['{"k":1}'::jsonb] j, '{}'::int[] e`;
    const input = await step("table-input", { sql });
    const { folder } = await runStep("json-output", { file: "out.jsonl" }, { input });
    expect(readFileSync(join(folder, "out.jsonl"), "utf8")).toBe(
      String.raw`{"t":["a","b \"c\"","NULL",null],"n":[[1.10,"NaN"],[12345678901234567890,4]],"b":[true,false],"j":[{"k":1}],"e":[]}` +
        "\n",
    );
  });

  test("a value that no field of its column's type holds is read after the offered remedy", async () => {
    const { step } = await testDatabase("postgres");
    const sql = "SELECT DATE '0044-03-15 BC' AS ides";
    const failures = [];
    const taps = new Map([["Step", { rejected: (rows) => failures.push(...rows.failures.flat()) }]]);
    await step("table-input", { sql }, { taps });
    const [{ label, settings }] = readingRemedies({ types: [] }, failures);
    expect([label, (await step("table-input", { sql, ...settings })).rows]).toEqual([
      "Read ides as text",
      [["0044-03-15 BC"]],
    ]);
  });
}, ["postgres"]);

test("bytes in a text column of SQLite fail their row unless they are UTF-8", async () => {
  const { table, sql, step } = await testDatabase("sqlite");
  await sql(`CREATE TABLE ${table} (t text)`, `INSERT INTO ${table} VALUES (X'c3a9'), (X'ff'), ('plain')`);
  const { rows, rejected } = await step("table-input", { sql: `SELECT * FROM ${table}` });
  expect([rows.flat(), rejected]).toEqual([["é", "plain"], ["t is not UTF-8 text"]]);
});

test.for([
  ["text", "2024-12-31T23:59:59.999999"],
  ["drop", "2024-12-31T23:59:59.999"],
])("Excel output with microseconds: %s keeps a time on its day", async ([microseconds, expected]) => {
  const input = { fields: { t: "datetime" }, rows: [["2024-12-31T23:59:59.999999"], ["9999-12-31T23:59:59.999"]] };
  const { folder } = await runStep("excel-output", { file: "out.xlsx", microseconds }, { input });
  const { rows } = await runStep("excel-input", { file: "out.xlsx" }, { folder });
  expect(rows.flat()).toEqual([expected, "9999-12-31T23:59:59.999"]);
});
