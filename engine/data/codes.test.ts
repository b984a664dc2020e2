import { expect, test } from "vitest";
import { emptyFlow } from "../../shared/flow.ts";
import { onDatabases, testDatabase } from "../testing/databases.ts";
import { runStep, runTestFlow } from "../testing/run.ts";
import { isCode } from "./codes.ts";

/** Each file has its own reader, so `1.1` and `1.10` meet only after detection. */
const files = { "a.csv": "code,n\n1.10,1\n10.5,2\n9.5,4\n", "b.csv": "code,n\n1.1,8\n" };
const after = (...given) => {
  const steps = [["sort", { by: [{ field: "n" }] }], ...given].map(([type, settings]) => ({
    name: type,
    type,
    settings,
  }));
  const hops = steps.slice(1).map(({ name }, at) => ({ from: steps[at].name, to: name, input: "main" }));
  for (const file of Object.keys(files)) {
    steps.push({ name: file, type: "text-file-input", settings: { file } });
    hops.push({ from: file, to: "sort", input: "main" });
  }
  return { ...emptyFlow("transformation", "test"), steps, hops };
};
const asText = ["select-fields", { others: "keep", fields: [{ field: "code", type: "text" }] }];
async function rowsOf(...steps) {
  const { rows, error } = await runTestFlow(after(...steps), { files });
  expect(error).toBeUndefined();
  return rows(steps.at(-1)[0]).map((row) => row.join());
}
const all = ["1.10,1", "10.5,2", "9.5,4", "1.1,8"];

test.for([
  ["group-by", { by: ["code"], aggregates: [{ name: "n", function: "sum", field: "n" }] }],
  ["unique", { by: [{ field: "code" }] }],
  ["javascript", { script: "code = code", fields: [{ name: "code", type: "decimal" }] }],
  ["javascript", { script: "n += 0", fields: [{ name: "code" }] }],
  ["javascript", { script: "addRow({ code, n }); skipRow()" }],
  ["sql", { sql: "FROM input" }],
  ["sql", { sql: "SELECT CAST(code AS VARCHAR) AS code, n FROM input" }],
  ["sql", { sql: "SELECT code, sum(n) AS n FROM input GROUP BY code ORDER BY n" }],
  ["sql", { sql: "SELECT a.code, b.n FROM input a JOIN (SELECT code c, n FROM input) b ON a.code = c ORDER BY b.n" }],
  [
    "sql",
    { sql: "SELECT code, n FROM (FROM input UNION FROM input) WHERE code IN (SELECT code FROM input) ORDER BY n" },
  ],
])("1.1 and 1.10 stay two: %#", async (step) => {
  expect(await rowsOf(step, asText)).toEqual(all);
});

test.for([
  ["SELECT n FROM input ORDER BY code DESC", ["2", "4", "1", "8"]],
  ["SELECT code, n FROM input ORDER BY 1", ["1.1,8", "1.10,1", "9.5,4", "10.5,2"]],
  ["SELECT n FROM input JOIN range(12) ON code = range", []],
  ["SELECT max(code) FROM input", ["10.5"]],
  ["SELECT code || 'x' FROM input WHERE code = '1.10'", ["1.10x"]],
  ["SELECT sum(c) FROM (SELECT code AS c FROM input)", ["22.2"]],
  ["SELECT n FROM input WHERE code > '9'", ["2", "4"]],
  ["SELECT n FROM input WHERE code = 9.50", ["4"]],
  ["SELECT n FROM input WHERE code = (SELECT max(code) FROM input)", ["2"]],
])("SQL sorts and calculates with the number: %s", async ([sql, rows]) => {
  expect(await rowsOf(["sql", { sql }])).toEqual(rows);
});

test.for(['"v" + code', "`v${code}`", '"v" + String(code)'])("a script's %s has the code as written", async (text) => {
  const rows = await rowsOf(["javascript", { script: `code = ${text}`, fields: [{ name: "code" }] }]);
  expect(rows).toEqual(all.map((row) => `v${row}`));
});

test("a script calculates with the number", async () => {
  const step = ["javascript", { script: "n = code * 2 + Math.floor(code)", fields: [{ name: "n", type: "decimal" }] }];
  expect(await rowsOf(step, asText)).toEqual(["1.10,3.2", "10.5,31", "9.5,28", "1.1,3.2"]);
});

const merging = /code "1.10" may be a code/;

test.for([
  ["javascript", { script: "var key = code", fields: [{ name: "key" }] }],
  ["javascript", { script: 'var key = code > 1 ? "v" + code : ""', fields: [{ name: "key" }] }],
  ["sql", { sql: "FROM input WHERE code > 1" }],
  ["sql", { sql: "SELECT sum(n) FROM input WHERE code > 1 GROUP BY code" }],
  ["sql", { sql: "SELECT count(DISTINCT code), sum(code) FROM input" }],
])("a code that must be a number and be told apart fails its row: %#", async (step) => {
  expect((await runTestFlow(after(step), { files })).error.message).toMatch(merging);
});

test.for([
  ["1.10 2.25 3.00", []],
  ["1.1 2.25 3.0 4", []],
  ["635.864129091224929158 2.5", []],
  ["635.864129091225000001 2.500000000000000000", []],
  ["1.1 2.250", [expect.stringContaining('"2.250"')]],
])("among %s, only unusual zeros fail", async ([values, failed]) => {
  const flow = after(["sql", { sql: "FROM input WHERE code > 1" }]);
  flow.steps[1].onError = "set-aside";
  const text = `code,n\n${values.replaceAll(" ", ",1\n")},1\n`;
  const { rejected, error } = await runTestFlow(flow, {
    files: { "a.csv": text, "b.csv": text.split("\n").slice(0, 2).join("\n") },
  });
  expect([error, rejected("sql")]).toEqual([undefined, failed]);
});

test.for([
  ["text-file-input", "a.csv", "e\n6.000000000000000000\n635.864129091224929158\n"],
  ["json-input", "a.json", '[{"e": 6.000000000000000000}, {"e": 635.864129091224929158}]'],
])("%s takes a column with many fixed decimals for no code", async ([type, file, text]) => {
  const { fields, rows } = await runStep(type, { file }, { files: { [file]: text } });
  expect([isCode(fields[0]), rows[1]]).toEqual([false, ["635.864129091224929158"]]);
});

test.for(["0", "1.5", "1.50", "1.125"])("a null that is filled with %s is no code", async (value) => {
  const flow = after(
    ["fill-nulls", { fills: [{ field: "code", value }] }],
    ["sql", { sql: "FROM input WHERE code >= 0" }],
  );
  const text = "code,n\n1.10,1\n2.25,2\n,8\n";
  const { rows, error } = await runTestFlow(flow, { files: { "a.csv": text, "b.csv": text } });
  expect([
    error,
    rows("sql")
      .map(([code]) => Number(code))
      .slice(3),
  ]).toEqual([undefined, [2.25, +value, +value]]);
});

test("a pivot has a column for each", async () => {
  const columns = ["1.1", "1.10", "9.5", "10.5"].map((key) => ({ name: key, key, field: "n" }));
  expect(await rowsOf(["pivot", { keyField: "code", columns }])).toEqual(["8,1,4,2"]);
});

const ofCode = (kind) => ["group-by", { keepRows: true, aggregates: [{ name: "x", function: kind, field: "code" }] }];
const inPivot = (kind) => [
  "pivot",
  {
    by: ["code"],
    keyField: "n",
    otherKeys: "ignore",
    columns: [{ name: "x", key: "1", field: "code", function: kind }],
  },
];
const inFormula = (expression, more = {}) => ["formula", { formulas: [{ field: "x", expression, ...more }] }];
const selected = (more) => ["select-fields", { fields: [{ field: "code", rename: "x", ...more }] }];

test.for([
  ...["sum", "average", "median", "running-sum", "running-average"].map((kind) => [ofCode(kind), false]),
  [inPivot("sum"), false],
  [inFormula("code * 2"), false],
  [inFormula("code", { scale: 1 }), false],
  [selected({ scale: 1, rounding: "floor" }), false],
  ...[ofCode("first"), inPivot(undefined), inFormula("code"), selected({})].map((step) => [step, true]),
])("a value that is computed is no code, and one that is moved still may be: %#", async ([step, mayBe]) => {
  const { fields } = await runTestFlow(after(step), { files });
  expect(isCode(fields(step[0]).at(-1))).toBe(mayBe);
});

test("a formula's result is no code where it takes over the field that it replaces", async () => {
  const flow = after(inFormula("code * 2", { field: "code", type: "decimal" }));
  const conventions = { ...flow.conventions, mixedTypes: "convert" };
  const { fields } = await runTestFlow({ ...flow, conventions }, { files });
  expect(isCode(fields("formula")[0])).toBe(false);
});

onDatabases((type) => {
  test("a sum of amounts with two decimals is loaded, though it needs only one", async () => {
    const { sql, run, table } = await testDatabase(type);
    const load = after(
      ["group-by", { aggregates: [{ name: "x", function: "sum", field: "fine" }] }],
      ["table-output", { connection: "db", table, createTable: true }],
    );
    const fines = { "a.csv": "fine,n\n1.25,1\n", "b.csv": "fine,n\n2.35,2\n" };
    expect((await run(load, { files: fines })).error).toBeUndefined();
    expect((await sql(`SELECT x FROM ${table}`)).flat().map(Number)).toEqual([3.6]);
  });

  test("a key that is made for a code is text", async () => {
    const { sql, run, table } = await testDatabase(type);
    const keys = [{ column: "code", field: "code" }];
    const load = after(["insert-update", { connection: "db", table, keys, createTable: true }]);
    expect((await run(load, { files })).error).toBeUndefined();
    expect((await sql(`SELECT code, n FROM ${table} ORDER BY n`)).map((row) => row.join())).toEqual(all);
  });

  test("a column of numbers that the step made takes no code that it would merge", async () => {
    const { run, table } = await testDatabase(type);
    const columns = [{ field: "code", column: "level" }];
    const load = after(["table-output", { connection: "db", table, createTable: true, columns }]);
    expect((await run(load, { files })).error.message).toMatch(merging);
    for (const reader of load.steps.slice(2)) reader.settings.trailingZeros = "same";
    expect((await run(load, { files })).error).toBeUndefined();
  });

  test.for([
    ["insert-update", { keys: [{ column: "sku" }] }, ["1.10", "1.11"]],
    [
      "dimension",
      { keyColumn: "k", keys: [{ field: "sku" }], columns: [{ field: "group_code" }] },
      ["1.1", "1.10", "1.11", "1.2"],
    ],
  ] as const)("%s sees a column that is headed as a code change from 1.1 to 1.10", async ([step, settings, codes]) => {
    const { sql, run, table } = await testDatabase(type);
    const steps = [
      { name: "Read", type: "text-file-input", settings: { file: "a.csv" } },
      { name: "Write", type: step, settings: { connection: "db", table, createTable: true, ...settings } },
    ];
    const flow = {
      ...emptyFlow("transformation", "test"),
      steps,
      hops: [{ from: "Read", to: "Write", input: "main" }],
    };
    for (const rows of ["A,1.1\nB,1.2", "A,1.10\nB,1.11"])
      expect((await run(flow, { files: { "a.csv": `sku,group_code\n${rows}\n` } })).error).toBeUndefined();
    expect((await sql(`SELECT group_code FROM ${table} WHERE sku IS NOT NULL`)).flat().sort()).toEqual(codes);
  });

  test("a parameter is the code in a column of text, and the number elsewhere", async () => {
    const { sql, run, table } = await testDatabase(type);
    await sql(`CREATE TABLE ${table} (c varchar(9), d decimal(9, 2), n integer)`);
    const insert = {
      connection: "db",
      sql: `INSERT INTO ${table} VALUES (?, ?, ?)`,
      parameters: ["code", "code", "n"],
    };
    expect((await run(after(["execute-sql", { ...insert, run: "each-row" }]), { files })).error).toBeUndefined();
    const query = `SELECT n AS m FROM ${table} WHERE c = ? AND d = ? AND ? > 0.5`;
    const join = ["database-join", { connection: "db", sql: query, parameters: ["code", "code", "code"] }];
    const { rows, error } = await run(after(join), { files });
    expect(error).toBeUndefined();
    expect(rows("database-join").map((row) => row[2])).toEqual([1, 2, 4, 8]);
  });
});
