import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as sheetjs from "@e965/xlsx";
import { expect, test } from "vitest";
import { loadSqlite } from "../../base/sqlite-module.ts";
import { runStore } from "../../storage/history/store.ts";
import { transformation } from "../../testing/loading-jobs.mjs";
import { scratch, writeFiles } from "../../testing/scratch.ts";
import { loadFlow } from "../flows/load-flow.ts";
import { runRequest } from "../runs/run-request.ts";
import { adviseOnRejects } from "./reject-advice.ts";
import { settleRerun } from "./reruns.ts";
import { editRejectedRow } from "./reject-edits.ts";

async function ran(csv, ...steps) {
  const folder = scratch({
    "samovar.yaml": "samovar: 1\nconnections: { db: { type: sqlite, file: db.sqlite } }",
    "in.csv": csv,
    "a.transform.yaml": steps[0].startsWith("{") ? steps[0] : transformation(...steps),
  });
  new (loadSqlite())(join(folder, "db.sqlite"))
    .exec("CREATE TABLE amounts (id INTEGER, amount DECIMAL(10, 2)); CREATE TABLE notes (id INTEGER, amount TEXT)")
    .close();
  new (loadSqlite())(join(folder, "db.sqlite")).exec("CREATE TABLE kept (id INTEGER PRIMARY KEY, n INTEGER)").close();
  const flow = { file: join(folder, "a.transform.yaml") };
  const { id, state, error } = (await runRequest({ flow })).record;
  expect([state, error]).toEqual(["success", undefined]);
  return {
    id,
    async again(rows) {
      writeFiles(folder, { "in.csv": rows });
      return (await runRequest({ flow })).record.id;
    },
    async other(rows, ...otherSteps) {
      writeFiles(folder, { "in.csv": rows, "b.transform.yaml": transformation(...otherSteps) });
      return (await runRequest({ flow: { file: join(folder, "b.transform.yaml") } })).record.id;
    },
    change: (...changed) => writeFiles(folder, { "a.transform.yaml": transformation(...changed) }),
    advice: async () => adviseOnRejects(id, 0, await loadFlow(flow.file), {}),
    retry: async (run, step) => (await runRequest({ flow, retry: { run, step, after: run } })).record,
    read: (name) => readFileSync(join(folder, name), "utf8").trim().split(/\r?\n/),
    query(text) {
      const database = new (loadSqlite())(join(folder, "db.sqlite"));
      const rows = database.prepare(text).raw().all();
      database.close();
      return rows;
    },
  };
}

const typed =
  "type: text-file-input, file: in.csv, onError: set-aside, fields: [{ name: id, type: integer }, { name: n, type: integer }]";
const table = "connection: db, table: t, createTable: true, keys: [{ column: id }]";

test("a retried row replaces a later one of its key only when it is retried again", async () => {
  const { id, retry, query } = await ran("id,n\n1,ten\n2,twelve\n2,20\n", typed, `type: insert-update, ${table}`);
  await editRejectedRow(id, 0, 1, "10");
  await editRejectedRow(id, 1, 1, "12");
  const first = await retry(id, "s0");
  const loaded = () => query("SELECT id || ':' || n FROM t ORDER BY id").flat();
  expect([first.state, ...loaded()]).toEqual(["success", "1:10", "2:20"]);
  expect((await runStore.rejectedRows(first.id)).causes()).toMatchObject([{ code: "MAY_BE_OLDER", waiting: 1 }]);
  expect([(await retry(first.id, "s1")).state, ...loaded()]).toEqual(["success", "1:10", "2:12"]);
});

test.for([
  { isKept: true, expected: ["1:10", "2:20", "3:30"] },
  { isKept: false, expected: ["1:1", "2:20", "3:30"] },
])("a retried row does not replace what another flow wrote since: %j", async ({ isKept, expected }) => {
  const steps = [typed, `type: insert-update, ${table}`];
  const { other, again, retry, query } = await ran("id,n\n2,2\n", ...steps);
  await other("id,n\n1,1\n", ...steps);
  const id = await again("id,n\n1,ten\n2,twelve\n3,thirty\n");
  const later = await other("id,n\n2,20\n", ...steps);
  if (!isKept) await runStore.delete(later);
  for (const [row, value] of ["10", "12", "30"].entries()) await editRejectedRow(id, row, 1, value);
  const { setAside } = await retry(id, "s0");
  expect([setAside, query("SELECT id || ':' || n FROM t ORDER BY id").flat()]).toEqual([isKept ? 1 : 2, expected]);
});

test("a retried row brings back a key that a later row deleted only when it is retried again", async () => {
  const { id, retry, query } = await ran(
    "id,n,flag\n1,1,new\n2,twelve,new\n2,0,deleted\n",
    typed.replace("}]", "}, { name: flag }]"),
    "type: synchronize-table, connection: db, table: kept, flagField: flag, keys: [{ column: id }]",
  );
  await editRejectedRow(id, 0, 1, "12");
  const first = await retry(id, "s0");
  const loaded = () => query("SELECT id FROM kept ORDER BY id").flat();
  expect([first.state, ...loaded()]).toEqual(["success", 1]);
  expect((await runStore.rejectedRows(first.id)).causes()).toMatchObject([{ code: "MAY_BE_OLDER", waiting: 1 }]);
  expect([(await retry(first.id, "s1")).state, ...loaded()]).toEqual(["success", 1, 2]);
});

test.for([false, true])(
  "a mended row changes an existing one at once, unless a later run may have: %s",
  async (later) => {
    const { again, retry, query } = await ran("id,n\n1,1\n2,2\n", typed, `type: insert-update, ${table}`);
    const id = await again("id,n\n1,ten\n2,20\n");
    if (later) await again("id,n\n1,100\n").then(() => settleRerun(id, "s0", "waiting"));
    await editRejectedRow(id, 0, 1, "10");
    await retry(id, "s0");
    expect(query("SELECT n FROM t ORDER BY id").flat()).toEqual([later ? 100 : 10, 20]);
  },
);

test("a retried row does not undo what another step did to its key", async () => {
  const into = "connection: db, table: kept, keys: [{ column: id }]";
  const { id, retry, query } = await ran(
    "id,n,flag\n1,one,new\n2,two,new\n2,0,old\n3,three,old\n3,3,new\n",
    `{ samovar: 1, steps: [{ name: s0, ${typed.replace("}]", "}, { name: flag }]")} },
      { name: New, type: filter, condition: 'flag = "new"' }, { name: Old, type: filter, condition: 'flag = "old"' },
      { name: Write, type: insert-update, ${into}, columns: [{ field: id }, { field: n }] }, { name: Delete, type: delete, ${into} }],
      hops: [{ from: s0, to: New }, { from: s0, to: Old }, { from: New, to: Write }, { from: Old, to: Delete }] }`,
  );
  for (const row of [0, 1, 2]) await editRejectedRow(id, row, 1, "9");
  const first = await retry(id, "s0");
  const loaded = () => query("SELECT id FROM kept ORDER BY id").flat();
  expect([first.state, ...loaded()]).toEqual(["success", 1, 3]);
  await retry(first.id, "s0");
  expect(loaded()).toEqual([1, 2]);
});

const ordersOf = (...orders: [number, unknown, number][]) =>
  JSON.stringify(orders.map(([id, n, length]) => ({ id, n, lines: Array.from({ length }, () => ({ q: length })) })));

test.for([
  { later: true, parents: true, writer: "insert-update", lines: 1 },
  { later: true, parents: true, writer: "table-output", lines: 0 },
  { later: true, parents: false, writer: "insert-update", lines: 0 },
  { later: false, parents: false, writer: "table-output", lines: 1 },
  { later: false, parents: false, writer: "insert-update", lines: 0 },
])("an old order is held back with all its lines: %o", async ({ later, parents, writer, lines }) => {
  const into = { connection: "db", table: "lines" };
  const keys = writer === "insert-update" ? [{ column: "parent_id" }, { column: "lines_number" }] : undefined;
  const fields = ["id", "n"].map((name) => ({ name, type: "integer" }));
  const children = [{ name: "lines", fields: [{ name: "q", type: "integer" }] }];
  const steps = [
    { name: "s0", type: "json-input", file: "in.csv", onError: "set-aside", key: ["id"], fields, children },
    { name: "Lines", type: writer, ...into, createTable: true, keys },
    { name: "Old", type: "delete", ...into, keys: [{ column: "parent_id", field: "id" }] },
    { name: "Orders", type: "insert-update", connection: "db", table: "kept", keys: [{ column: "id" }] },
  ].slice(0, parents ? 4 : 3);
  const hops = steps
    .slice(1)
    .map(({ name }) => ({ from: "s0", to: name, output: name === "Lines" ? "lines" : undefined }));
  const newer: [number, number, number][] = [
    [1, 30, lines],
    [3, 1, 1],
  ];
  const text = ordersOf([1, "x", 3], [2, "x", 2], ...(later ? [] : newer));
  const { id, again, retry, query } = await ran(text, JSON.stringify({ samovar: 1, steps, hops }));
  if (later) await again(ordersOf(...newer)).then(() => settleRerun(id, "s0", "waiting"));
  for (const row of [0, 1]) await editRejectedRow(id, row, 1, "20");
  const linesOf = (order: number) => query(`SELECT q FROM lines WHERE parent_id = ${order}`).flat();
  const first = await retry(id, "s0");
  expect([first.error, linesOf(1)]).toEqual([undefined, lines ? [1] : []]);
  expect(linesOf(2)).toEqual(later && !parents ? [] : [2, 2]);
  expect([(await retry(first.id, "s0")).error, linesOf(1), linesOf(2)]).toEqual([undefined, [3, 3, 3], [2, 2]]);
  if (parents) expect(query("SELECT n FROM kept WHERE id = 1")).toEqual([[20]]);
});

test("a dimension with no dates takes no retried row", async () => {
  const dimension = `type: dimension, connection: db, table: t, createTable: true, keyColumn: k, keys: [{ field: id }], columns: [{ field: n }]`;
  const { id, retry } = await ran("id,n\n2,twelve\n2,20\n", typed, dimension);
  expect(JSON.stringify((await retry(id, "s0")).error)).toContain("takes the last row of a member for its newest");
});

test.for(["2.5", "2.50"])("edited codes keep the digits that were typed, in a field like %s", async (code) => {
  const { id, retry, read, query } = await ran(
    `acc,n\n${code},0\n${code},0\n${code},0\n`,
    "type: text-file-input, file: in.csv",
    'type: filter, condition: "10 / n > 0", onError: set-aside',
    "type: text-file-output, file: out.csv, append: true, header: false",
    "type: insert-update, connection: db, table: t, createTable: true, keys: [{ column: acc }]",
  );
  for (const row of [0, 1, 2]) await editRejectedRow(id, row, 1, "1");
  await editRejectedRow(id, 0, 0, "1.10");
  await editRejectedRow(id, 1, 0, "1.1");
  await retry(id, "s1");
  expect(read("out.csv")).toEqual(["1.10,1", "1.1,1", `${code},1`]);
  expect(query("SELECT acc FROM t ORDER BY acc").flat()).toEqual(["1.1", "1.10", code]);
});

test("the reader is offered both decimal marks for text that a table has failed", async () => {
  const { advice } = await ran(
    "id;amount\n1;1.250\n2;open\n",
    "type: text-file-input, file: in.csv",
    "type: table-output, connection: db, table: amounts, onError: set-aside",
  );
  expect((await advice()).remedies).toMatchObject([
    { step: "s0", label: "The comma is the decimal mark" },
    { step: "s0", label: "The point is the decimal mark" },
  ]);
});

const reader = "type: text-file-input, file: in.csv, onError: set-aside";
const load = "type: table-output, connection: db, table: t, createTable: true";

test.for([
  ["TOO_MANY_FIELDS", "B,2,75,20,ok", { 1: "2.75", 2: "20", 3: "ok" }],
  ["TOO_FEW_FIELDS", "B,5", { 2: "20", 3: "ok" }],
  ["STRAY_QUOTE", 'B,2.75,20,"Pipe 5" long"', { 3: 'Pipe 5" long' }],
] as const)("a misshapen row fails each retry until it is mended: %s", async ([code, line, edits]) => {
  const csv = `sku,price,qty,note\nA,1.50,10,ok\n${line}\nC,3.10,30,fine\nD,4.20,40,ok\n`;
  const { id, advice, retry, query } = await ran(csv, reader, load);
  const loaded = () => query("SELECT sku FROM t ORDER BY sku").join("");
  expect((await advice()).cured).toBe(0);
  const first = await retry(id, "s0");
  const second = await retry(first.id, "s0");
  expect([second.state, loaded()]).toEqual(["success", "ACD"]);
  expect((await runStore.rejectedRows(second.id)).causes()).toMatchObject([{ code, waiting: 1 }]);
  for (const [column, value] of Object.entries(edits)) await editRejectedRow(second.id, 0, Number(column), value);
  await retry(second.id, "s0");
  expect(loaded()).toBe("ABCD");
});

test.for([
  ["B,2,75,20,ok", 0, "b"],
  ["B,2,75,20,ok", 1, "2.75"],
  ["B,2,75,20,ok", 3, "ok"],
  ["B,20,30", 1, "2.75"],
  ["B,20,30", 0, "BB"],
])("an edit that leaves %s misplaced is loaded only when it is retried again: %s", async ([line, column, value]) => {
  const csv = `sku,price,qty,note\nA,1.50,10,ok\n${line}\nC,3.10,30,fine\nD,4.20,40,ok\n`;
  const { id, retry, query } = await ran(csv, `${reader}, trailingZeros: same`, load);
  await editRejectedRow(id, 0, column, value);
  const first = await retry(id, "s0");
  expect((await runStore.rejectedRows(first.id)).causes()).toMatchObject([{ code: "MAY_BE_MISPLACED", waiting: 1 }]);
  expect(query("SELECT count(*) FROM t")).toEqual([[3]]);
  await retry(first.id, "s0");
  expect(query("SELECT count(*) FROM t")).toEqual([[4]]);
});

test("a short row passes its retry once such rows are filled", async () => {
  const { id, change, advice, retry, query } = await ran("sku,n,note\nA,1,x\nB,2\nC,3,y\n", reader, load);
  change(`${reader}, shortRows: fill`, load);
  expect((await advice()).cured).toBe(1);
  await retry(id, "s0");
  expect(query("SELECT n, note FROM t WHERE sku = 'B'")).toEqual([[2, null]]);
});

test.for([
  ["check", "A,B,C,D", ["TOTAL_ROW"]],
  ["skip", "A,B,C,D", []],
  ["keep", "A,B,C,D,Total", []],
] as const)("a retried total goes by the setting %s", async ([totals, loaded, codes]) => {
  const csv = "sku;name;qty;amount\nA;Tea;2;10,00\nB;Cof;x;3;20,00\nC;Sug;1;5,00\nD;Sugar;1;6,00\nTotal;;7;41,00\n";
  const { id, change, retry, query } = await ran(csv, reader, load);
  await editRejectedRow(id, 0, 2, "3");
  await editRejectedRow(id, 0, 3, "20,00");
  change(`${reader}, totals: ${totals}`, load);
  const again = await retry(id, "s0");
  expect([again.state, query("SELECT sku FROM t ORDER BY sku").join()]).toEqual(["success", loaded]);
  expect((await runStore.rejectedRows(again.id)).causes().map(({ code }) => code)).toEqual(codes);
});

test.for([
  ["CELL_ERROR", { t: "e", v: 42 }, "text"],
  ["CELL_FORMAT", { t: "n", v: 4000.1, z: "0.00" }, "decimal"],
] as const)("a cell of a sheet fails its retry until that cell is mended: %s", async ([code, cell, type]) => {
  const book = sheetjs.utils.book_new(
    sheetjs.utils.aoa_to_sheet([
      ["name", "account"],
      ["A", 1],
      ["B", cell],
    ]),
    "One",
  );
  const { id, retry, query } = await ran(
    sheetjs.write(book, { bookType: "xlsx", type: "buffer" }),
    `type: excel-input, file: in.csv, onError: set-aside, fields: [{ name: name }, { name: account, type: ${type} }]`,
    load,
  );
  await editRejectedRow(id, 0, 0, "C");
  const first = await retry(id, "s0");
  expect((await runStore.rejectedRows(first.id)).causes()).toMatchObject([{ code, waiting: 1 }]);
  await editRejectedRow(first.id, 0, 1, "7");
  await retry(first.id, "s0");
  expect(query("SELECT name FROM t").flat()).toEqual(["A", "C"]);
});

const prices = `${reader}, decimalMark: comma, fields: [{ name: id, type: integer }, { name: amount, type: decimal }]`;

test.for([
  ["a decimal column", "type: table-output, connection: db, table: amounts", false],
  ["a column that it is mapped to", `${load}, columns: [{ field: amount, column: sum }]`, false],
  ["a formula", 'type: formula, formulas: [{ field: twice, expression: "amount * 2" }]', false],
  ["a sort", "type: sort, by: [{ field: amount }]", false],
  ["a sort by another field", "type: sort, by: [{ field: id }]", true],
  ["a text column", "type: table-output, connection: db, table: notes", true],
  ["a file", "type: text-file-output, file: out.csv", true],
])("reading a number as text is offered only if good rows stay good in %s", async ([, later, isOffered]) => {
  const { advice } = await ran("id;amount\n1;12,50\n2;POA\n", prices, later);
  const labels = (await advice()).remedies.map(({ label }) => label);
  expect(labels).toEqual(['Read "POA" as null', ...(isOffered ? ["Read as text"] : [])]);
});

test("a bad date is shown the order of day and month that was chosen", async () => {
  const { id } = await ran(
    "id,day\n1,25/03/2026\n2,31/06/2026\n",
    `${reader}, dateOrder: day-first, fields: [{ name: id }, { name: day, type: date }]`,
    load,
  );
  const [{ failures }] = (await runStore.rejectedRows(id)).page(0, 0, 1);
  expect(failures[0].detail).toBe("expected like 31/12/2024 or 2024-12-31");
});
