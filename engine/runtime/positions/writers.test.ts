// Each guard that depends on what a target does with its rows, on each kind of writer.
import { utimesSync } from "node:fs";
import { join } from "node:path";
import ExcelJS from "exceljs";
import { describe, expect, test } from "vitest";
import { loadFlow } from "../../app/flows/load-flow.ts";
import { adviseOnRejects } from "../../app/rejects/reject-advice.ts";
import { editRejectedRow } from "../../app/rejects/reject-edits.ts";
import { rerunOf } from "../../app/rejects/reruns.ts";
import { runRequest } from "../../app/runs/run-request.ts";
import { loadSqlite } from "../../base/sqlite-module.ts";
import { runStore } from "../../storage/history/store.ts";
import { chain } from "../../testing/faults.ts";
import { scratch, writeFiles } from "../../testing/scratch.ts";

const table = { connection: "db", table: "t", createTable: true, onError: "set-aside" };
const append = { type: "table-output", ...table };
const upsert = { type: "insert-update", ...table, keys: [{ column: "sku" }] };
const columns = [{ field: "price" }, { field: "note" }];
const dimension = { type: "dimension", ...table, keys: [{ field: "sku" }], columns, keyColumn: "id" };
const dated = { ...dimension, dateField: "day" };
const inside = (...steps) => ({ type: "sub-transformation", file: "inner.transform.yaml", steps });
const renamedInside = {
  ...inside({ ...upsert, keys: [{ column: "sku", field: "code" }] }),
  renameIn: [{ field: "sku", to: "code" }],
};

const fields = [
  { name: "sku" },
  { name: "price", type: "integer" },
  { name: "day", type: "date" },
  { name: "note", optional: true },
];
const list = (price, day = 1, sku = "A") => `sku,price,day\n${sku},${price},2024-01-0${day}\n`;

function loader(after, settings = {}) {
  const named = (steps) => Object.fromEntries(steps.map((step, at) => [`s${at}`, { ...step, steps: undefined }]));
  const source = { type: "drop-folder", folder: "in", quietSeconds: 0, onError: "set-aside", fields, ...settings };
  const inner = after.find(({ steps }) => steps)?.steps ?? [];
  const folder = scratch({
    "samovar.yaml": "samovar: 1\nconnections: { db: { type: sqlite, file: db.sqlite } }",
    "a.transform.yaml": chain(named([source, ...after])),
    "inner.transform.yaml": chain(named([{ type: "rows-from-parent" }, ...inner, { type: "rows-to-parent" }])),
  });
  const flow = { file: join(folder, "a.transform.yaml") };
  function withDatabase(work) {
    const database = new (loadSqlite())(join(folder, "db.sqlite"));
    const result = work(database);
    database.close();
    return result;
  }
  withDatabase((database) =>
    database.exec("CREATE TABLE codes (sku TEXT, price INTEGER); INSERT INTO codes VALUES ('012', 1)"),
  );
  const causes = async ({ id }) => (await runStore.rejectedRows(id)).causes().map(({ code }) => code);
  const told = async ({ record }) => ({ ...record, codes: await causes(record) });
  let time = Date.now() / 1000 - 1000;
  return {
    async load(files, isOld = false) {
      for (const [name, content] of Object.entries(files)) {
        writeFiles(folder, { [`in/${name}`]: content });
        utimesSync(join(folder, "in", name), ++time, isOld ? 1000 : time);
      }
      return told(await runRequest({ flow }));
    },
    retry: async (run, step) => told(await runRequest({ flow, retry: { run, step, after: run } })),
    advice: async (run) => adviseOnRejects(run, 0, await loadFlow(flow.file), {}),
    values: (text = "SELECT price FROM t WHERE sku = 'A' ORDER BY rowid DESC LIMIT 1") =>
      withDatabase((database) => database.prepare(text).raw().all().join(" ")),
  };
}

describe.each([
  ["Insert/update", upsert],
  ["Dimension", dimension],
  ["a dated Dimension", dated],
  ["Insert/update in a sub-transformation", renamedInside],
  ["Dimension in a sub-transformation", inside(dated)],
])("%s", (_, writer) => {
  test("takes no file that is older, may be a resend, or would blank a value", async () => {
    const { load, values } = loader([writer]);
    await load({ "a.csv": list(10), "b.csv": "sku,price,day,note\nA,8,2024-01-01,x\n" });
    const older = await load({ "c.csv": list(7).replace("day", "day,note").replace("-01\n", "-01,x\n") }, true);
    const all = await load({ "d.csv": list(10), "e.csv": list(6, 2) });
    const refused = (await runStore.rejectedRows(all.id)).causes()[0].rows;
    expect([older.codes, refused, values()]).toEqual([["BAD_FILE"], 3, "8"]);
  });

  test("takes no key that has lost its zeros", async () => {
    const { load, values } = loader([writer]);
    await load({ "a.csv": list(1, 1, "00012") });
    const { codes } = await load({ "b.csv": `${list(2, 2, "12")}13,3,2024-01-02\n` });
    expect([codes, values("SELECT sku FROM t WHERE price > 0 ORDER BY 1")]).toEqual([["SHORT_KEY"], "00012 13"]);
    const longer = await load({ "c.csv": `${list(4, 3, "013")}014,5,2024-01-03\n` });
    expect([longer.codes, values("SELECT sku FROM t WHERE price > 3")]).toEqual([["SHORT_KEY"], "014"]);
  });
});

test.each([
  [{ type: "surrogate-key", ...table, keys: [{ field: "sku" }], keyColumn: "id" }, "012"],
  [{ type: "surrogate-key", ...table, keys: [{ field: "sku" }], keyColumn: "id", shortKeys: "differ" }, "012 12"],
  [{ ...upsert, shortKeys: "differ" }, "012 12"],
  [{ ...dimension, shortKeys: "differ" }, "012 12"],
])("a key without its zeros: %j", async (writer, keys) => {
  const { load, values } = loader([writer]);
  await load({ "a.csv": list(1, 1, "012") });
  expect((await load({ "b.csv": list(2, 2, "12") })).state).toBe("success");
  expect(values("SELECT sku FROM t WHERE sku IS NOT NULL ORDER BY 1")).toBe(keys);
});

test.each([
  { type: "update", columns: [columns[0]] },
  { type: "delete" },
  { type: "synchronize-table", flagField: "note", columns: [columns[0]] },
])("$type does not pass over a key that has lost its zeros", async (step) => {
  const writer = { ...step, connection: "db", table: "codes", keys: [{ column: "sku" }], onError: "set-aside" };
  const files = { "a.csv": "sku,price,day,note\n12,2,2024-01-01,changed\n" };
  expect((await loader([writer]).load(files)).codes).toEqual(["SHORT_KEY"]);
  expect((await loader([{ ...writer, shortKeys: "differ" }]).load(files)).codes).not.toContain("SHORT_KEY");
});

test.each([append, dated])("$type takes an older file of another date", async (writer) => {
  const { load, values } = loader([writer]);
  await load({ "b.csv": list(8, 2) });
  expect((await load({ "a.csv": list(7) }, true)).codes).toEqual([]);
  expect(values("SELECT price FROM t WHERE sku = 'A' ORDER BY 1")).toBe("7 8");
});

test("Load related records takes no id that has lost its zeros, and no changed row", async () => {
  const paths = [{ field: "price", path: "codes.price" }];
  const related = { type: "load-related-records", connection: "db", table: "codes", legacyId: "sku", paths };
  const { load, values } = loader([{ ...related, onError: "set-aside" }]);
  await load({ "a.csv": list(2, 1, "00012") });
  expect((await load({ "b.csv": `${list(3, 2, "12")}13,4,2024-01-02\n` })).codes).toEqual(["SIMILAR_ID"]);
  expect((await load({ "c.csv": list(5, 3, "13") })).codes).toEqual(["CHANGED_ROW"]);
  expect(values("SELECT price FROM codes ORDER BY 1")).toBe("1 2 4");
});

test("a Dimension counts the rows that change nothing", async () => {
  const { load } = loader([dated]);
  await load({ "a.csv": `${list(1)}B,1,2024-01-01\n` });
  const { metrics } = await load({ "b.csv": `${list(1, 2)}B,2,2024-01-02\n` });
  expect(metrics.at(-1)).toMatchObject({ unchanged: 1, output: 1 });
});

describe("a retry", () => {
  test.each([
    ["Insert/update", [upsert], false],
    ["Insert/update, after a later run", [upsert], true],
    ["Dimension", [dated], false],
    ["Dimension, after a later run", [dated], true],
    ["Dimension, beside another writer", [dated, { ...append, table: "log" }], false],
  ])("into %s undoes a correction only when it is made again", async (_, writers, isLater) => {
    const { load, retry, values } = loader(writers);
    const correction = { "b.csv": list(25) };
    const { id } = await load({ "a.csv": `${list("2O")}B,x,2024-01-01\n`, ...(!isLater && correction) });
    if (isLater) await load(correction);
    await editRejectedRow(id, 0, 1, "20");
    await editRejectedRow(id, 1, 1, "5");
    const first = await retry(id, "s0");
    expect([first.codes, values(), values("SELECT price FROM t WHERE sku = 'B'")]).toEqual([
      ["MAY_BE_OLDER"],
      "25",
      "5",
    ]);
    await retry(first.id, writers.length > 1 ? "s0" : "s1");
    expect(values()).toBe("20");
  });

  test("into a Dimension is written at once if only other dates have come since", async () => {
    const { load, retry, values } = loader([dated]);
    const { id } = await load({ "a.csv": list(1), "b.csv": list("x", 2) });
    await load({ "c.csv": list(3, 3) });
    await editRejectedRow(id, 0, 1, "2");
    expect((await retry(id, "s0")).codes).toEqual([]);
    expect(values("SELECT price FROM t WHERE sku = 'A' ORDER BY version")).toBe("1 2 3");
  });

  test("into a table that adds rows asks whether a later file had them", async () => {
    const { load } = loader([append]);
    const first = await load({ "a.csv": list("x") });
    await load({ "b.csv": list(1, 2) });
    expect(await rerunOf(first, "s0")).toMatchObject({ certain: false });
  });

  test.each([dimension, inside(upsert)])("into $type is refused, and no full run is advised", async (writer) => {
    const { load, advice } = loader([writer]);
    const { id } = await load({ "a.csv": list("x") });
    const instead = expect.stringContaining("drop it in the folder");
    expect(await advice(id)).toMatchObject({ whyNoRetry: expect.any(String), instead, repeatedBy: [] });
  });
});

describe("totals of new rows", () => {
  const sum = { type: "group-by", by: ["sku"], aggregates: [{ name: "price", function: "sum", field: "price" }] };
  const pivot = {
    type: "pivot",
    by: ["sku"],
    keyField: "price",
    valueField: "day",
    columns: [{ name: "a", key: "1" }],
  };
  const window = { type: "window", by: ["sku"], values: [{ name: "before", function: "previous", field: "price" }] };
  const count = { type: "unique", by: [{ field: "sku" }], countField: "n" };
  const sql = { type: "sql", sql: "SELECT sku, sum(price) AS price FROM input GROUP BY ALL" };
  const remove = { type: "delete", connection: "db", table: "t", keys: [{ column: "sku" }] };
  const errorOf = async (steps) =>
    (await loader(steps, { fileFields: [{ name: "file", value: "name" }] }).load({ "a.csv": list(1) })).error?.message;

  test.each([sum, pivot, window, count, sql])("of $type replace rows only if groups are whole", async (step) => {
    expect(await errorOf([step, upsert])).toContain("would replace, in t,");
    expect(await errorOf([{ ...step, wholeGroups: true }, upsert])).toBeUndefined();
  });

  test.each([
    [sum, { ...dimension, columns: [columns[0]] }],
    [sum, remove, append],
    [sum, inside(upsert)],
    [inside(sum), upsert],
    [inside(sum, upsert)],
    [inside({ type: "text-file-output", file: "out.csv" })],
  ])("are refused on way %#", async (...steps) => expect(await errorOf(steps)).toContain("gives only new rows"));

  test.each([
    [sum, append],
    [upsert, sum],
    [
      { ...sum, by: ["sku", "file"] },
      { ...upsert, keys: [{ column: "sku" }, { column: "file" }] },
    ],
    [{ ...sum, aggregates: [{ name: "price", function: "last", field: "price" }] }, upsert],
    [{ ...count, countField: undefined }, upsert],
    [{ ...sql, sql: "SELECT upper(sku) AS sku, price + 1 AS price FROM input" }, upsert],
  ])("are loaded on way %#", async (...steps) => expect(await errorOf(steps)).toBeUndefined());
});

test("a file in another currency is a bad file, unless currencies are told apart", async () => {
  const book = new ExcelJS.Workbook();
  const sheet = book.addWorksheet("a");
  sheet.addRows([
    ["sku", "price"],
    ["D", 4],
  ]);
  sheet.getCell("B2").numFmt = '"€"0.00';
  const files = {
    "a.csv": "sku,price\nA,£1.00\n",
    "b.csv": "sku;price\nB;2,00 €\n",
    "c.csv": "sku,price\nC,GBP 3.00\n",
    "d.xlsx": Buffer.from(await book.xlsx.writeBuffer()),
    "e.csv": "sku,price\nE,5.00\n",
  };
  const money = [{ name: "sku" }, { name: "price", type: "decimal" }];
  for (const [settings, loaded] of [
    [{ fields: money }, "A C E"],
    [{ fields: money, otherCurrencies: "load" }, "A B C D E"],
    [{ fields: [...money, { name: "currency", optional: true }] }, "A B C D E"],
  ]) {
    const { load, values } = loader([append], settings);
    await load(files);
    expect(values("SELECT sku FROM t ORDER BY 1")).toBe(loaded);
  }
});
