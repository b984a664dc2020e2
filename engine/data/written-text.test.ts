import { expect, test } from "vitest";
import { emptyFlow } from "../../shared/flow.ts";
import { onDatabases, testDatabase } from "../testing/databases.ts";
import { runStep, runTestFlow } from "../testing/run.ts";
import { Batch } from "./batch.ts";
import { columnOf } from "./column.ts";
import { packBatch, unpackBatch } from "./pack.ts";
import { fromRecords, toRecords } from "./records.ts";
import { slicesToStrings, stringsToSlices } from "./slices.ts";

const step = (type, settings = {}) => ({ name: type, type, settings, onError: "set-aside" });
const chain = (...steps) => ({
  ...emptyFlow("transformation", "test"),
  steps,
  hops: steps.slice(1).map(({ name }, at) => ({ from: steps[at].name, to: name, input: "main" })),
});
const csv = step("text-file-input", { file: "in.csv" });
const read = (files) => runStep("text-file-input", { file: "*.csv" }, { files });

test("written text outlives picking, joining, packing and sorting", () => {
  const column = columnOf("decimal", [1.1, 2.5, null, "0.12345678901234567891"]);
  column.keepSource({ cells: stringsToSlices(["1.10", "2.5", "n/a", "0,12345678901234567891"]), withNulls: true });
  const batch = Batch.of([column], new Float64Array(4));
  const packed = unpackBatch(packBatch(Batch.join([batch.slice(1), batch.slice(0, 1)])));
  const { bytes } = toRecords(packed, stringsToSlices(["a", "b", "c", "d"]));
  const [last] = fromRecords(bytes, 4, ["decimal"]).batch.columns;
  expect(slicesToStrings(last.written)).toEqual([null, "n/a", "0,12345678901234567891", "1.10"]);
  expect(last.get(2)).toBe("0.12345678901234567891");
});

onDatabases((type) => {
  test("text columns and keys get detected values as they were written", async () => {
    const { sql, run, table } = await testDatabase(type);
    const columns = ["code", "a", "b", "c", "d", "e"];
    await sql(
      `CREATE TABLE ${table} (${columns.map((name) => `${name} varchar(20)`).join()})`,
      `INSERT INTO ${table} (code) VALUES ('1.1'), ('1.10')`,
    );
    const rows = [
      ["1.10", "5%", "15.03.2024", "TRUE", "12 ", "1,5"],
      ["2.50", "7%", "16.03.2024", "false", "n/a", "2,50"],
    ];
    const flow = chain(
      csv,
      step("sort", { by: [{ field: "b" }] }),
      step("insert-update", { connection: "db", table, keys: [{ column: "code", field: "code" }] }),
    );
    const files = { "in.csv": [columns, ...rows].map((row) => row.join(";")).join("\n") };
    expect((await run(flow, { files })).error).toBeUndefined();
    expect(await sql(`SELECT * FROM ${table} ORDER BY code`)).toEqual([["1.1", null, null, null, null, null], ...rows]);
  });

  test("a code is not taken for another row's integer key", async () => {
    const database = await testDatabase(type);
    const { sql, table } = database;
    await sql(
      `CREATE TABLE ${table} (id integer, v integer)`,
      `INSERT INTO ${table} VALUES (12, 0), (1000, 0), (7, 0)`,
    );
    const input = { fields: { id: "text", v: "integer" }, rows: ["012", "1E3", "7"].map((id) => [id, 1]) };
    const { rejected } = await database.step(
      "insert-update",
      { table, keys: [{ column: "id", field: "id" }] },
      { input },
    );
    expect(rejected).toEqual([expect.stringContaining("may be a code"), expect.stringContaining("may be a code")]);
    expect(await sql(`SELECT id FROM ${table} WHERE v = 1`)).toEqual([[7]]);
  });
});

onDatabases(
  (type) =>
    test("bytes and arrays come back from JSON as they went, or their row fails", async () => {
      const { sql, run, table } = await testDatabase(type);
      await sql(`CREATE TABLE ${table} (b bytea, n int[], t text[])`);
      const files = { "in.json": JSON.stringify([{ b: "3q2+7w==", n: [1, null], t: ['a"]', "NULL"] }]) };
      const load = (fields) =>
        run(chain(step("json-input", { file: "in.json", fields }), step("table-output", { connection: "db", table })), {
          files,
        });
      expect((await load([])).rejected("table-output")).toEqual([expect.stringContaining("may be base64")]);
      await load([{ name: "b", type: "binary" }, { name: "n" }, { name: "t" }]);
      expect(await sql(`SELECT encode(b, 'hex'), n::text, t[1], t[2] FROM ${table}`)).toEqual([
        ["deadbeef", "{1,NULL}", 'a"]', "NULL"],
      ]);
    }),
  ["postgres"],
);

test.for(["code,name\n1.1,wrong\n2.50,right\n", "code,name\n1.1,wrong\n2.50,right\nA1,other\n"])(
  "a lookup matches detected codes as written, whatever the other rows: %j",
  async (other) => {
    const flow = chain(csv, step("lookup", { keys: [{ field: "code", lookup: "code" }], values: [{ field: "name" }] }));
    flow.steps.push({ ...csv, name: "other", settings: { file: "other.csv" } });
    flow.hops.push({ from: "other", to: "lookup", input: "lookup" });
    const { rows } = await runTestFlow(flow, { files: { "in.csv": "code,n\n1.10,1\n2.50,2\n", "other.csv": other } });
    expect(rows("lookup").map((row) => row[2])).toEqual([null, "right"]);
  },
);

test("a bare 36,38 in a file of commas is text, unless it is an amount", async () => {
  const { rows } = await read({ "a.csv": 'sizes,price\n"36,38","1,50"\n"100,200","2,25"\n' });
  expect(rows).toEqual([
    ["36,38", "1.50"],
    ["100,200", "2.25"],
  ]);
});

test.for([
  ["id;kg\n1;0,75\n", "id,kg\n2,1.125\n3,12.000\n"],
  ["id,kg\n2,1.125\n3,12.000\n", "id;kg\n1;0,75\n"],
  ["id;day\n1;13/04/2024\n", "id,day\n2,03/04/2024\n"],
])("one file's spelling is not applied to another kind of file: %j", async ([one, other]) => {
  const { error } = await read({ "a.csv": one, "b.csv": other });
  expect(error.fixes.length).toBeGreaterThan(0);
});

test("a total of any name is left out if it lacks the first value, which all data has", async () => {
  const { rows, rejected } = await read({ "a.csv": "day,item,n\nMon,Oil,1\nTue,Wax,2\n,Total claim,3\n" });
  expect([rows.length, rejected]).toEqual([2, []]);
});

const many = `item,unit,n\n${"Oil,l,10\n".repeat(40_000)}`;

test.for([
  "item,n\nOil,1\nGrease,1\nTotal Quartz 5W30,2\nWax,7\n",
  "item,n\nShell,1\nBP,1\nTotal Energies,2\n",
  "item,n\nShell,1\nBP,1\nTotal,2\nEsso,7\n",
  "id,name,city\n1,Ana,Ulm\n2,Bo,Bonn\nGrand total,,\n",
  "who,invoice,n\nAna,A7,10.50\nBo,A8,20.00\nBalance due,,30.50\n",
  "day,who,n\n2024-01-02,Ana,10.50\n2024-01-03,Bo,20.00\n,2 invoices,30.50\n",
  "who,n\nAna,10.50\nBo,20.00\nZu zahlen,30.50\n",
  `${many}Total,l,400000\n`,
  `${many}2024,Total,400000\n`,
  `${many}Total,,\n`,
  `${many},,400000\n`,
  `${many}Balance due,,400000\n\n`,
  `${many}Zu zahlen,l,400000\n`,
  `${many},40000 items,400000\n`,
  `item,unit,n\n${"Oil,l,1000\nWax,l,-999\n".repeat(20_000)}Tar,l,-19000\n,,1000\n`,
  `item,unit,n\n${"Oil,l,10\n".repeat(5000)}Zu zahlen,l,50000\n`,
  `${many}North,l,3\nNorth total,,3\nOil,l,10\n`,
  `${many}Wax,l,3\nTar,l,4\nTotal solids,,7\nOil,l,10\n`,
  `${many}North,Subtotal,7\nOil,l,10\n`,
  `${many}Wax,l,3\nTar,l,4\nNorth,Total,7\nOil,l,10\n`,
])("a row that may be a total or data fails: %#", async (text) => {
  expect((await read({ "a.csv": text })).rejected).toEqual([expect.stringContaining("total")]);
});

test("a last row that only lacks a value is data", async () => {
  expect((await read({ "a.csv": `${many},,25\n` })).rows).toHaveLength(40_001);
});

test("a year of two digits is read only where its century is likely, or is set", async () => {
  const files = { "a.csv": "who,day\nAna,31.01.24\nBo,31.01.65\nCy,31.01.1965\n" };
  const { rows, rejected, log } = await read(files);
  expect([rows.map((row) => row[1]), rejected]).toEqual([
    ["2024-01-31", "1965-01-31"],
    [expect.stringContaining('"31.01.65" has a year that may be in either century')],
  ]);
  expect(log).toContain("day has years of two digits");
  for (const [century, day] of [
    ["past", "1965-01-31"],
    ["from-2000", "2065-01-31"],
  ]) {
    const fields = [{ name: "day", type: "date", mask: "dd.MM.yyyy", alsoAccept: [{ mask: "dd.MM.yy" }], century }];
    expect((await runStep("text-file-input", { file: "a.csv", fields, keepZeros: true }, { files })).rows[1]).toEqual([
      day,
    ]);
  }
});

test("a product called Total far down is data", async () => {
  const { rows, rejected } = await read({ "a.csv": `${many}Total Quartz,l,25\nColgate Total,l,10\nOil,l,10\n` });
  expect([rows.length, rejected]).toEqual([40_003, []]);
});

test("a lone object in place of a list of JSON is one row", async () => {
  const files = { "1.json": '{"all":[{"no":"001"},{"no":"002"}]}', "2.json": '{"all":{"no":"003"}}' };
  const readJson = (rows) => runStep("json-input", { file: "*.json", rows }, { files });
  expect((await readJson()).rows.flat()).toEqual(["001", "002", "003"]);
  expect((await readJson("$.all[*]")).rows.flat()).toEqual(["001", "002", "003"]);
});

test("round numbers that add up by chance are data", async () => {
  expect((await read({ "a.csv": "who,n\nAna,100\nBo,200\nCy,300\n" })).rows).toHaveLength(3);
});

test("the total of a single row is left out", async () => {
  const { rows, rejected } = await read({ "a.csv": "who,invoice,n\nAna,A7,10.50\nTotal,,10.50\n" });
  expect([rows.length, rejected]).toEqual([1, []]);
});
