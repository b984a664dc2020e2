import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import ExcelJS from "exceljs";
import { expect, onTestFinished, test, vi } from "vitest";
import { editRejectedRow } from "../../../app/rejects/reject-edits.ts";
import { sourceLine } from "../../../app/rejects/source-line.ts";
import { runRequest } from "../../../app/runs/run-request.ts";
import { OutputFile } from "../../../connectors/files/output-file.ts";
import { dropSettings } from "../../../connectors/formats/dropped/settings.ts";
import { exportForSenders, exportRejects } from "../../../storage/history/reject-export.ts";
import { parseFlow } from "../../../storage/repositories/flow-file.ts";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";
import { chain } from "../../../testing/faults.ts";
import { runStep, runTestFlow } from "../../../testing/run.ts";
import { scratch, writeFiles } from "../../../testing/scratch.ts";
import dropFolder from "./drop-folder.ts";

const sku = { name: "sku", headings: ["Item No", "Artikel"] };
const price = { name: "price", type: "decimal", headings: ["Preis"] };
const day = { name: "day", type: "date", optional: true };
const usual = { folder: "in", quietSeconds: 0, fields: [sku, price] };

const inFolder = (files) => Object.fromEntries(Object.entries(files).map(([name, content]) => [`in/${name}`, content]));

async function drop(files, settings = {}, options = {}) {
  const result = await runStep("drop-folder", { ...usual, ...settings }, { files: inFolder(files), ...options });
  expect(result.error).toBeUndefined();
  return { ...result, read: result.rows.map((row) => row.join()).toSorted() };
}

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => /\w\.\w+$/.test(name))
    .toSorted();

async function workbook(sheets) {
  const book = new ExcelJS.Workbook();
  for (const [name, rows] of Object.entries(sheets)) book.addWorksheet(name).addRows(rows);
  return Buffer.from(await book.xlsx.writeBuffer());
}

/** By sheet, its rows. A coloured cell is in brackets, with its note. */
async function sheetsIn(path) {
  const { worksheets } = await new ExcelJS.Workbook().xlsx.readFile(path);
  const noteOf = ({ note }) => note.texts?.map(({ text }) => text).join("") ?? note;
  const show = (cell) => (cell.fill?.pattern === "solid" ? `[${cell.text}: ${noteOf(cell)}]` : cell.value);
  const rowsOf = (sheet) =>
    sheet.getRows(1, sheet.rowCount).map((row) => sheet.columns.map((_, at) => show(row.getCell(at + 1))));
  return Object.fromEntries(worksheets.map((sheet) => [sheet.name, rowsOf(sheet)]));
}

test("a price that is merged over rows fails the later ones, until a setting says what it means", async () => {
  const book = new ExcelJS.Workbook();
  const sheet = book.addWorksheet("One");
  sheet.addRows([["sku", "price"], ["A", 2.5], ["B"], ["C", 4]]);
  sheet.mergeCells("B2:B3");
  const files = { "a.xlsx": Buffer.from(await book.xlsx.writeBuffer()) };
  expect((await drop(files)).rejected).toEqual([expect.stringMatching(/price.*merged over several rows.*mergedCells/)]);
  expect((await drop(files, { fields: [sku, { ...price, merged: "each" }] })).read).toEqual(["A,2.5", "B,2.5", "C,4"]);
  expect((await drop(files, { mergedCells: "labels" })).read).toEqual(["A,2.5", "B,", "C,4"]);
});

test("a sheet that goes on with the table under no headings makes a bad file, and a summary does not", async () => {
  const One = [
    ["sku", "price"],
    ["A1", 2.5],
    ["A2", 3],
  ];
  const files = {
    "a.xlsx": await workbook({ One, Two: [["Continued"], ["A3", 4]] }),
    "b.xlsx": await workbook({
      One,
      Sums: [
        ["Total", 5.5],
        ["Count", 2],
      ],
    }),
  };
  for (const sheet of [undefined, "*"]) {
    const { read, rejected } = await drop(files, { sheet });
    expect([read, rejected]).toEqual([
      ["A1,2.5", "A2,3"],
      [expect.stringMatching(/a.xlsx \(Two\) has no headings.*Set Sheet/)],
    ]);
  }
  expect((await drop({ "a.xlsx": files["a.xlsx"] }, { sheet: "One" })).read).toEqual(["A1,2.5", "A2,3"]);
});

test("every format is read by any of the headings, in its own spelling", async () => {
  const files = {
    "a.csv": 'sku,price,day\nA,"1,204.50",01/31/2024\n',
    "b.csv": "Preisliste\n\nPreis;ARTIKEL;day;x\n1.204,50;B;03.04.2024;1\n1.204;C;2024-04-05;2\n",
    "c.xlsx": await workbook({
      Notes: [["Dear customer"]],
      Prices: [["Our prices"], [], [null, "Item No.", "Price", "Day"], [null, "007", 2.5, new Date("2024-02-01")]],
    }),
    "d.json": '{"list": [{"item_no": "D", "price": 3}, {"item_no": "E", "price": "4.5"}]}',
    "e.jsonl.gz": gzipSync('{"sku": "F", "price": 5, "day": "2024-03-01"}\n'),
    "empty.json": "[]",
  };
  const { read, rejected } = await drop(files, { fields: [sku, price, day] });
  expect(rejected).toEqual([]);
  expect(read).toEqual([
    "007,2.5,2024-02-01",
    "A,1204.5,2024-01-31",
    "B,1204.5,2024-04-03",
    "C,1204,2024-04-05",
    "D,3,",
    "E,4.5,",
    "F,5,2024-03-01",
  ]);
});

test("mistakes fail their rows, and do not change how the others are read", async () => {
  const text =
    "sku;price;day\nA;1,5;13/01/2024\nB;2.50;31/02/2024\nC;1.250;02/03/2024\nD;3,25;soon\nE;4,75;14/01/2024\n";
  const { read, rejected } = await drop({ "a.csv": text + "F;5,5;\nG;6,5;\n" }, { fields: [sku, price, day] });
  expect(read).toEqual(["A,1.5,2024-01-13", "C,1250,2024-03-02", "E,4.75,2024-01-14", "F,5.5,", "G,6.5,"]);
  expect(rejected).toEqual([expect.stringMatching(/"2.50".*"31\/02\/2024"/), expect.stringContaining('"soon"')]);
});

test("a spelling that a file leaves open is not guessed, and a setting decides only there", async () => {
  const files = { "a.csv": "sku;price;day\nA;1.250;03/04/2024\n", "b.csv": "sku;price;day\nB;1.25;01/31/2024\n" };
  const fields = [sku, price, day];
  expect((await drop(files, { fields })).rejected).toEqual([expect.stringContaining('a.csv: price "1.250" could')]);
  const { read } = await drop(files, { fields, decimalMark: "comma", dateOrder: "day-first" });
  expect(read).toEqual(["A,1250,2024-04-03", "B,1.25,2024-01-31"]);
});

const csvOf = (values, separator = ",") =>
  `sku${separator}value\n${values.map((each, row) => `A${row}${separator}"${each}"\n`).join("")}`;
const times = (count, value) => Array.from({ length: count }, () => value);

test.for([
  ["date", { dateOrder: "day-first" }, "01/10/2026", "10/13/2026", "2026-10-01"],
  ["date", { dateOrder: "month-first" }, "01.10.2026", "13.10.2026", "2026-01-10"],
  ["date", { dateOrder: "day-first" }, "01.10.2026", "10.13.2026", "2026-10-01"],
  ["decimal", { decimalMark: "point" }, "£1,250", "£84,50", "1250"],
  ["decimal", { decimalMark: "comma" }, "€1.250", "€84.50", "1250"],
])("one stray %s neither overrules %j nor decides without it", async ([type, chosen, open, stray, right]) => {
  const values = [...times(30, open), stray];
  const files = {
    "a.csv": csvOf(values, ";"),
    "a.xlsx": await workbook({ One: [["sku", "value"], ...values.map((each, row) => [`A${row}`, each])] }),
  };
  const fields = [sku, { name: "value", type }];
  for (const [file, content] of Object.entries(files)) {
    const reader = file === "a.csv" ? "text-file-input" : "excel-input";
    const read = (settings) => runStep(reader, { file, ...settings }, { files });
    for (const { rows, rejected, error } of [
      await drop({ [file]: content }, { fields, ...chosen }),
      await read(chosen),
    ])
      expect([error, rows.map(([, value]) => String(value)).join(), rejected.length]).toEqual([
        undefined,
        times(30, right).join(),
        1,
      ]);
    expect((await drop({ [file]: content }, { fields })).rows).toEqual(
      stray === "13.10.2026" ? expect.objectContaining({ length: 31 }) : [],
    );
  }
});

test("a few values do not settle many in another column, nor against a setting, but enough of them do", async () => {
  const text = `sku;price;cost\nA;1,5;1.250\n${"B;2;1.250\n".repeat(30)}`;
  const costs = await drop({ "a.csv": text }, { fields: [price, { name: "cost", type: "decimal" }] });
  expect(costs.rejected).toEqual([expect.stringContaining('Too few values are like "1,5" to settle it, so cost')]);
  const few = await workbook({
    One: [
      ["sku", "price"],
      ["A", "1,250"],
      ["B", "2,400"],
      ["C", "84,50"],
    ],
  });
  expect((await drop({ "a.xlsx": few })).rejected).toEqual([expect.stringContaining("Too few values")]);
  const dated = (open, telling, dateOrder?) =>
    drop(
      { "a.csv": csvOf([...times(open, "10/03/2026"), ...times(telling, "10/13/2026")]) },
      { fields: [{ name: "value", type: "date" }], dateOrder },
    );
  expect((await dated(6, 3, "day-first")).rejected).toEqual([expect.stringContaining("does not fit the setting")]);
  expect((await dated(12, 18, "day-first")).read[0]).toBe("2026-10-03");
  expect((await dated(120, 10)).read[0]).toBe("2026-10-03");
});

test("one date does not settle others against earlier files, but does in a folder of its own kind", async () => {
  const fields = [sku, { name: "value", type: "date" }];
  const doubtful = csvOf([...times(8, "01/10/2026"), "10/13/2026"]);
  const after = (date) => drop({ "a.csv": csvOf([date]), "b.csv": doubtful }, { fields });
  const refusal = expect.stringContaining("to read value with the month first, as earlier files had the day first");
  expect(await after("28/09/2026")).toMatchObject({ read: ["A0,2026-09-28"], rejected: [refusal] });
  expect((await after("09/28/2026")).rows).toHaveLength(10);
  expect((await drop({ "b.csv": doubtful }, { fields })).rows).toHaveLength(9);

  const folder = scratch();
  const night = (content) => {
    writeFiles(folder, { "in.csv": content });
    return runStep("text-file-input", { file: "in.csv" }, { folder });
  };
  await night(csvOf(["28/09/2026"]));
  expect((await night(doubtful)).error.message).toEqual(refusal);
  expect((await night(csvOf(["01/10/2026", "10/13/2026"]))).rows).toHaveLength(2);
  expect((await night(doubtful)).rows).toHaveLength(9);
});

test.for(["0%", "0.0%"])("a cell formatted as %s fails among amounts, and not among shares", async (format) => {
  const book = new ExcelJS.Workbook();
  const sheet = book.addWorksheet("One");
  sheet.addRows([
    ["sku", "price", "share"],
    ["A", 0.5, 0.1],
    ["B", 20, 0],
    ["C", 30, 1.5],
    ["D", 40, 0.25],
  ]);
  for (const cell of ["B2", "C2", "C4"]) sheet.getCell(cell).numFmt = format;
  const files = { "a.xlsx": Buffer.from(await book.xlsx.writeBuffer()) };
  const fields = [sku, price, { name: "share", type: "decimal" }];
  for (const { rows, rejected } of [
    await drop(files, { fields }),
    await runStep("excel-input", { file: "a.xlsx" }, { files }),
  ]) {
    expect(rows.join(" ")).toBe("B,20,0 C,30,1.5 D,40,0.25");
    expect(rejected).toEqual([expect.stringContaining('"50%" is a percentage among plain numbers')]);
  }
  expect((await drop(files, { fields, bareNumbers: true })).rows).toHaveLength(4);
});

test("a file in two encodings is a bad file", async () => {
  const mixed = Buffer.concat([Buffer.from("sku,price\nZoë,1\n"), Buffer.from("B,£4\n", "latin1")]);
  const files = { "a.csv": mixed, "b.csv": Buffer.from("sku,price\nZoë,2\n", "latin1") };
  const { read, rejected } = await drop(files, { otherEncoding: "windows-1252" });
  expect([read, rejected]).toEqual([["Zoë,2"], [expect.stringContaining("line 3 is not valid UTF-8, but other")]]);
});

test("text loses its outer spaces, unless its field keeps them", async () => {
  const files = { "a.csv": "sku,price\nLeeds ,1\n" };
  expect((await drop(files)).read).toEqual(["Leeds,1"]);
  expect((await drop(files, { fields: [{ ...sku, trim: "none" }, price] })).read).toEqual(["Leeds ,1"]);
});

test("a number that only its format calls a credit fails its row", async () => {
  const book = new ExcelJS.Workbook();
  const sheet = book.addWorksheet("One");
  sheet.addRows([
    ["sku", "price"],
    ["A", 10],
    ["B", 20],
    ["C", -5],
  ]);
  sheet.getCell("B3").numFmt = '0.00" CR"';
  sheet.getCell("B4").numFmt = '0.00" DR";0.00" CR"';
  const { read, rejected } = await drop({ "a.xlsx": Buffer.from(await book.xlsx.writeBuffer()) });
  expect([read, rejected]).toEqual([["A,10", "C,-5"], [expect.stringContaining("20.00 CR")]]);
});

test("a field's own spelling comes before the file's", async () => {
  const fields = [
    { ...sku, trim: "both" },
    { ...price, decimalSymbol: ",", nullIf: "n/a" },
  ];
  const { read, rejected } = await drop({ "a.csv": "sku;price\n A ;1,250\nB;2.5\nC;n/a\n" }, { fields });
  expect([read, rejected.length]).toEqual([["A,1.25", "C,"], 1]);
});

test("a total above its rows, or below a single one, is not loaded", async () => {
  const files = {
    "a.csv": "sku,name,price\n,All,7.75\nA,Tea,3.25\nB,Cup,4.5\n",
    "b.xlsx": await workbook({
      One: [
        ["sku", "name", "price"],
        ["C", "Pot", 450],
        [null, "Banked", 450],
      ],
    }),
  };
  const { read, rejected } = await drop(files);
  expect([read, rejected.length]).toEqual([["A,3.25", "B,4.5", "C,450"], 2]);
});

const manyRows = Array.from({ length: 30_000 }, (_, row) => `X${row},1\n`).join("");

test.for([
  ["bad.csv", "sku,cost\nX,1\n", 'bad.csv has no column "price" or "Preis" (its columns are: sku, cost)'],
  ["bad.csv", "sku,Artikel,price\nX,Y,1\n", 'several columns for one value: "sku" and "Artikel"'],
  ["bad.csv", "sku,price,price\nX,1,2\n", "several columns for one value"],
  ["bad.csv", `sku,price\n${manyRows}"Y,2\n`, "bad.csv line 30002 has a quote that is never closed"],
  ["bad.csv", "sku;price\nX;1,5\nY;2.5\nZ;1.250\n", '"1.250" could be either'],
  ["bad.csv", Buffer.from("sku,price\nCafé,1\n", "latin1"), "otherEncoding"],
  ["bad.json", '[{"sku": "X", "price": 1}, {"sku"', "bad.json line 1 cannot be read as JSON"],
  ["bad.xlsx", Buffer.from("PK\x03\x04 cut short"), "it is damaged or cut short"],
  ["bad.xlsx", await workbook({ One: [] }), "no visible sheet"],
  ["bad.pdf", "%PDF", "not named as a CSV, Excel or JSON file"],
])("a bad file gives no rows and stops nothing: %#", async ([name, content, cause]) => {
  const files = { [name]: content, "good.csv": "sku,price\nA,1\n" };
  const { read, rejected, setAside, folder } = await drop(files, {}, { common: { onError: "stop" } });
  expect([read, rejected, setAside]).toEqual([["A,1"], [expect.stringContaining(cause)], 1]);
  expect(filesIn(join(folder, "in"))).toEqual(["archive/good.csv", name]);
});

test("messages advise only settings that the step has", async () => {
  const files = {
    "a.xlsx": await workbook({ One: [["sku", "price"], ["A", 1], [], ["B", 2], ["C", 3]] }),
    "b.csv": "sku,price\nD,4\n,\n,\n",
    "c.csv": "sku,price\nD,4\nE,5\n\ncity,zip\nRome,1\nOslo,2\n",
  };
  const { log, rejected } = await drop(files);
  expect(log).toContain("left out 1 empty row (row 3)");
  expect(log).toContain("left out 2 empty rows at the end");
  expect(log).not.toMatch(/emptyRows|skipLines/);
  expect(rejected).toEqual([expect.stringMatching(/another table\. Set Other tables \(otherTables\)$/)]);
});

onDatabases(() => {
  test("a table's list of files is the same, whatever the connection's schema", async () => {
    const db = await testDatabase("postgres");
    const table = `${db.table}.prices`;
    await db.sql(`CREATE SCHEMA ${db.table}`, `CREATE TABLE ${table} (sku text, price numeric)`);
    onTestFinished(() => db.sql(`DROP SCHEMA ${db.table} CASCADE`));
    for (const schema of [db.table, undefined]) {
      const flow = {
        samovar: 1,
        connections: { db: { ...db.connections.db, schema } },
        steps: [
          { name: "Drop", type: "drop-folder", ...usual },
          { name: "Load", type: "table-output", connection: "db", table: schema ? "prices" : table },
        ],
        hops: [{ from: "Drop", to: "Load" }],
      };
      const options = { files: { "in/a.csv": "sku,price\nA,1\n" }, connections: flow.connections };
      expect((await db.run(JSON.stringify(flow), options)).error).toBeUndefined();
    }
    expect(await db.sql(`SELECT sku FROM ${table}`)).toEqual([["A"]]);
  });

  test("a table that was moved to another schema does not get its files again", async () => {
    const db = await testDatabase("postgres");
    const [from, to] = ["from", "to"].map((name) => `${db.table}_${name}`);
    await db.sql(`CREATE SCHEMA ${from}`, `CREATE SCHEMA ${to}`, `CREATE TABLE ${from}.p (sku text, price numeric)`);
    onTestFinished(() => db.sql(`DROP SCHEMA ${from}, ${to} CASCADE`));
    const load = (schema: string) => {
      const Load = { type: "table-output", connection: "db", table: `${schema}.p` };
      const { flow } = parseFlow(chain({ Drop: { type: "drop-folder", ...usual }, Load }), "a.transform.yaml");
      return db.run(flow, { files: { "in/a.csv": "sku,price\nA,1\n" } });
    };
    await load(from);
    await db.sql(`ALTER TABLE ${from}.p SET SCHEMA ${to}`);
    expect((await load(to)).error.message).toContain(`table ${from}.p, which is gone or empty`);
    expect(await db.sql(`SELECT sku FROM ${to}.p`)).toEqual([["A"]]);
  });
}, ["postgres"]);

test.for([false, true])("a renamed table does not get its files again; another has its name: %s", async (isTaken) => {
  const db = await testDatabase("sqlite");
  const load = (table: string) =>
    db.run(
      JSON.stringify({
        samovar: 1,
        connections: db.connections,
        steps: [
          { name: "Drop", type: "drop-folder", ...usual },
          { name: "Load", type: "table-output", connection: "db", table, createTable: true },
        ],
        hops: [{ from: "Drop", to: "Load" }],
      }),
      { files: { "in/a.csv": "sku,price\nA,1\n" } },
    );
  await load("prices");
  await db.sql("ALTER TABLE prices RENAME TO costs");
  if (isTaken) await db.sql("CREATE TABLE prices (sku text, price numeric)");
  const { error } = await load("costs");
  expect(await db.sql("SELECT sku FROM costs")).toEqual([["A"]]);
  expect(error.message).toMatch(/table prices, which is gone or empty.*samovar state adopt/);
  expect((await load("fresh")).error).toBeUndefined();
});

test("files are chosen, decoded and put away as the settings say", async () => {
  const files = {
    "north/p1.csv": Buffer.from("sku,price\nCafé,1\nTotal,1\n", "latin1"),
    "p2.json": '{"old": [{"x": 1}], "new": [{"sku": "B", "price": 2}]}',
    "p3.csv": "what\never\n",
    "other.csv": "sku,price\nC,3\n",
    "p4.csv": "sku,price\nD,4\nE,5\n\ncity,zip\nRome,1\nOslo,2\n",
  };
  const { read, folder } = await drop(files, {
    pattern: "p*",
    subfolders: true,
    otherEncoding: "windows-1252",
    rows: "$.new[*]",
    totals: "keep",
    otherTables: "ignore",
    archive: "done",
    failedFolder: "in/failed",
    fileFields: [{ name: "file", value: "name" }],
    fields: [{ name: "code", column: "sku" }, price],
  });
  expect(read).toEqual(["B,2,p2.json", "Café,1,p1.csv", "D,4,p4.csv", "E,5,p4.csv", "Total,1,p1.csv"]);
  expect(filesIn(join(folder, "in"))).toEqual(["failed/p3.csv", "other.csv"]);
  expect(filesIn(join(folder, "done"))).toEqual(["north/p1.csv", "p2.json", "p4.csv"]);
});

test("a second sheet with the headings is neither lost nor read unasked", async () => {
  const sheets = {
    Jan: [
      ["sku", "price"],
      ["A", 1],
    ],
    Notes: [["Thanks"]],
    Feb: [
      ["Preis", "Artikel"],
      [2, "B"],
    ],
  };
  const files = { "a.xlsx": await workbook(sheets) };
  expect((await drop(files)).rejected).toEqual([expect.stringContaining("Set Sheet")]);
  const { read } = await drop(files, { sheet: "*", sheetField: "sheet", rowField: "row" });
  expect(read).toEqual(["A,1,Jan,2", "B,2,Feb,2"]);
});

test("a key that first comes far down in JSON is read if it is listed, and else passed over", async () => {
  const last = '{"sku":"B","price":1,"remark":{"a":1}}\n{"sku":"C","Price":2,"day":"2024-01-01"}\n';
  const text = '{"sku":"A","price":1}\n'.repeat(50_000) + last;
  const { read, rejected } = await drop({ "a.jsonl": text }, { fields: [sku, price, day] });
  expect([read.slice(-2), rejected]).toEqual([["B,1,", "C,2,2024-01-01"], []]);
});

test("JSON items may spell a key in their own ways, but no row has two values for a field", async () => {
  const { read, rejected } = await drop({
    "a.json": '[{"item_no":"A","price":1,"id":1,"ID":2},{"Item No":"B","Price":2},{"item":{"no":"C"},"PRICE":"3"}]',
    "b.json": '[{"sku":"D","price":1,"Price":2}]',
    "c.csv": "sku,price,Price\nE,1,2\n",
  });
  expect(read).toEqual(["A,1", "B,2", "C,3"]);
  expect(rejected).toEqual([expect.stringContaining("several values"), expect.stringContaining("several columns")]);
});

test("files that are still being written are left", async () => {
  const row = (name) => `sku,price\n${name},1\n`;
  const folder = scratch(inFolder({ "old.csv": row("A"), "new.csv": row("B"), "c.csv.part": row("C"), "e.csv": "" }));
  utimesSync(join(folder, "in/old.csv"), 1e9, 1e9);
  const { read, rejected, log } = await drop({}, { quietSeconds: 600 }, { folder });
  expect([read, rejected]).toEqual([["A,1"], []]);
  expect(log).toContain("new.csv is left for a later run");
  const marked = { "m.csv": row("M"), "m.done": "" };
  expect((await drop(marked, { quietSeconds: 600, readyEnding: ".done" }, { folder })).read).toEqual(["M,1"]);
  expect(filesIn(join(folder, "in"))).toEqual(["archive/m.csv", "archive/old.csv", "c.csv.part", "e.csv", "new.csv"]);
});

test("a preview moves and records nothing, and a file may stay once it is loaded", async () => {
  const { read, folder } = await drop({ "a.csv": "sku,price\nA,1\n" }, { quietSeconds: 600 }, { preview: true });
  const again = async () => (await drop({}, { afterLoad: "leave" }, { folder })).read;
  expect([read, await again(), await again(), filesIn(join(folder, "in"))]).toEqual([["A,1"], ["A,1"], [], ["a.csv"]]);
});

onDatabases((type) => {
  test("each content is loaded once, and archived only after the commit", async () => {
    const { run, sql, table, folder } = await testDatabase(type);
    const steps = {
      Drop: { type: "drop-folder", ...usual },
      Load: { type: "table-output", connection: "db", table, createTable: true },
    };
    async function load(files, more = {}) {
      const result = await run(parseFlow(chain({ ...steps, ...more }), "a.transform.yaml").flow, {
        folder,
        files: inFolder(files),
      });
      return { ...result, left: filesIn(join(folder, "in")) };
    }
    const loaded = async () => (await sql(`SELECT sku FROM ${table} ORDER BY sku`)).join();
    const first = "sku,price\nA,1\n";
    const failed = await load({ "a.csv": first }, { End: { type: "abort" } });
    expect([failed.status, failed.left]).toEqual(["failure", ["a.csv"]]);
    await load({ "copy.csv": first });
    expect(await loaded()).toBe("A");
    const { left } = await load({ "again.csv": first, "a.csv": "sku,price\nB,2\n" });
    expect(await loaded()).toBe("A,B");
    expect(left).toEqual([
      expect.stringMatching(/^archive\/a-\w{8}.csv/),
      "archive/a.csv",
      "archive/again.csv",
      "archive/copy.csv",
    ]);
    await load({ "a.csv": "sku,price\nB,2\nC,3\n" });
    const grown = await load({ "a.csv": "sku,price\nB,2\nD,4\n" });
    expect([await loaded(), grown.rejected("Drop")]).toEqual(["A,B,C", [expect.stringContaining("has all of a.csv")]]);
  });
});

test("a file that grows after it was read is not archived", async () => {
  const folder = scratch(inFolder({ "a.csv": "sku,price\nA,1\n" }));
  const beforeCommit = () => appendFileSync(join(folder, "in/a.csv"), "B,2\n");
  const { log } = await drop({}, {}, { folder, beforeCommit });
  expect(filesIn(join(folder, "in"))).toEqual(["a.csv"]);
  expect(log).toContain("a.csv was not moved: it has changed");
});

/** Loads the given folders into one table, and gives all its rows. */
async function tableLoader(settings = {}) {
  const { run, sql, table, folder } = await testDatabase("sqlite");
  await sql(`CREATE TABLE ${table} (sku text, price integer)`);
  async function load(files = {}, { folders = ["in"], age = 120, fields = [sku, price] } = {}) {
    writeFiles(folder, files);
    const then = Date.now() / 1000 - age;
    for (const name of filesIn(folder).filter((each) => each.endsWith(".csv")))
      utimesSync(join(folder, name), then, then);
    const steps = [
      ...folders.map((name) => ({ name, type: "drop-folder", fields, folder: name, ...settings })),
      { name: "Load", type: "table-output", connection: "db", table, missingFields: "allow" },
    ];
    const hops = folders.map((from) => ({ from, to: "Load" }));
    const result = await run(parseFlow(JSON.stringify({ samovar: 1, steps, hops }), "a.transform.yaml").flow, {
      folder,
    });
    expect(result.error).toBeUndefined();
    return { ...result, rows: (await sql(`SELECT sku || price FROM ${table} ORDER BY sku`)).join() };
  }
  return {
    load,
    folder,
    addColumn: (name: string) => sql(`ALTER TABLE ${table} ADD ${name} text`),
    empty: () => sql(`DELETE FROM ${table}`),
  };
}

test("an upload that stalls, within a line or after one, has each of its rows loaded once and whole", async () => {
  const { load, folder } = await tableLoader();
  const waiting = await load({ "in/a.csv": "sku,price\nA,1\nB,2" });
  expect([waiting.rows, waiting.log]).toEqual(["", expect.stringContaining("may be cut short")]);
  appendFileSync(join(folder, "in/a.csv"), "5\n");
  expect((await load()).rows).toBe("A1,B25");
  for (const [more, rows] of [
    ["C,3", "A1,B25"],
    ["0\n", "A1,B25,C30"],
    ["D,4\n", "A1,B25,C30,D4"],
    ["", "A1,B25,C30,D4"],
  ]) {
    appendFileSync(join(folder, "in/archive/a.csv"), more);
    expect((await load()).rows).toBe(rows);
  }
  expect((await load({ "in/a.csv": "sku,price\nA,1\nB,25\nC,30\nD,4\nE,5\n" })).rows).toBe("A1,B25,C30,D4,E5");
});

test("a file with no final line break is loaded after a longer wait", async () => {
  const { load } = await tableLoader();
  expect((await load({ "in/a.csv": "sku,price\nA,1" }, { age: 601 })).rows).toBe("A1");
});

test("a file that may end without a line break goes on only from the end of a line", async () => {
  const { load } = await tableLoader({ unendedFiles: "load" });
  await load({ "in/a.csv": "sku,price\nA,1" });
  expect((await load({ "in/a.csv": "sku,price\nA,1\nB,2" })).rows).toBe("A1,B2");
  const { rows, rejected } = await load({ "in/a.csv": "sku,price\nA,1\nB,25\n" });
  expect([rows, rejected("in")]).toEqual(["A1,B2", [expect.stringContaining("was cut short")]]);
});

const priced = (skus: string) => [["sku", "price"], ...Array.from(skus, (name) => [name, 1])];
const asCsv = (skus: string, ending = "\n") => priced(skus).join(ending) + ending;
const asJson = (skus: string) => JSON.stringify(Array.from(skus, (name) => ({ sku: name, price: 1 })));

test.each([
  ["a.xlsx", (skus) => workbook({ One: priced(skus) })],
  ["a.json", asJson],
  ["a.csv.gz", (skus) => gzipSync(asCsv(skus))],
  ["a.csv", (skus) => asCsv(skus, skus.length % 2 ? "\r\n" : "\n")],
])("of %s, only the rows that were added are loaded, wherever they are", async (name, make) => {
  const { load } = await tableLoader({ quietSeconds: 0 });
  const send = async (skus: string) => load({ [`in/${name}`]: await make(skus) });
  for (const skus of ["AB", "ABC", "DABC", "DAEFBC", "ABCDEF", "ABCDEFA"])
    expect((await send(skus)).rows).toBe(skus.split("").toSorted().join("1,") + "1");
  const { rows, rejected } = await send("ABX");
  expect([rows.includes("X"), rejected("in")]).toEqual([false, [expect.stringContaining("whose rows are loaded")]]);
  expect((await send("YZ")).rows).toBe("A1,A1,B1,C1,D1,E1,F1,Y1,Z1");
});

test.each([
  ["csv", (skus) => asCsv(skus)],
  ["csv", (skus) => asCsv(skus).replaceAll("\n", ",unread\n")],
  ["json", asJson],
  ["xlsx", (skus) => workbook({ One: priced(skus) })],
])("a file that begins with a loaded one has grown from it, whatever its name: %s %#", async (ending, make) => {
  const { load } = await tableLoader({ quietSeconds: 0 });
  const send = async (name: string, skus: string) => load({ [`in/${name}.${ending}`]: await make(skus) });
  await send("stock", "AB");
  expect((await send("stock_v2", "ABC")).rows).toBe("A1,B1,C1");
  expect((await send("stock (1)", "ABCD")).rows).toBe("A1,B1,C1,D1");
  expect((await send("stock", "ABCDE")).rows).toBe("A1,B1,C1,D1,E1");
  expect((await send("stock_v3", "ABXC")).rejected("in")).toEqual([expect.stringContaining("whose rows are loaded")]);
});

test("the name of a duplicate counts as a name of the loaded file", async () => {
  const { load } = await tableLoader();
  for (const name of ["a", "b", "c"]) await load({ [`in/${name}.csv`]: asCsv("AB") });
  expect((await load({ "in/b.csv": asCsv("AX") })).rejected("in")).toEqual([
    expect.stringContaining("repeats rows of"),
  ]);
  expect((await load({ "in/b.csv": asCsv("CAB") })).rows).toBe("A1,B1,C1");
  const { rows, rejected } = await load({ "in/c.csv": asCsv("AY") });
  expect([rows, rejected("in")]).toEqual(["A1,B1,C1", [expect.stringContaining("repeats rows of")]]);
});

test("a file of only a header, and two senders' equal first files, cost no new rows", async () => {
  const { load } = await tableLoader();
  await load({ "in/a.csv": asCsv(""), "in/b.csv": asCsv("") });
  await load({ "in/a.csv": asCsv("A"), "in/b.csv": asCsv("A") });
  expect((await load({ "in/a.csv": asCsv("AB"), "in/b.csv": asCsv("AC") })).rows).toBe("A1,B1,C1");
  const { rows } = await load({ "in/a.csv": asCsv("ABD"), "in/b.csv": asCsv("ACE"), "in/c.csv": asCsv("F") });
  expect(rows).toBe("A1,B1,C1,D1,E1,F1");
});

test("a workbook may grow on any sheet or by a sheet, also after the step has got another field", async () => {
  const { load } = await tableLoader({ quietSeconds: 0, sheet: "*" });
  await load({ "in/a.xlsx": await workbook({ One: priced("A"), Two: priced("B") }) }, { fields: [sku] });
  const grown = await workbook({ New: priced("E"), One: priced("AC"), Two: priced("BD") });
  expect((await load({ "in/a.xlsx": grown })).rows).toBe(",,C1,D1,E1");
});

test("a file that has the rows of one from another folder, and more, is not loaded", async () => {
  const { load } = await tableLoader();
  await load({ "one/a.csv": asCsv("AB") }, { folders: ["one"] });
  const { rows, rejected } = await load({ "two/a.csv": asCsv("ABC"), "two/b.csv": asCsv("D") }, { folders: ["two"] });
  expect([rows, rejected("two")]).toEqual(["A1,B1,D1", [expect.stringContaining("through another folder")]]);
});

test("the two columns that a returned workbook adds are not warned about", async () => {
  const { log } = await drop(
    { "a.csv": "sku,price,From line,Problem\nA,1,2,Too low\n" },
    { fields: [sku, price, day] },
  );
  expect(log).not.toContain("are not read");
});

test("a table gets a file once, through whichever folders it comes, until it is emptied", async () => {
  const { load, empty, folder } = await tableLoader();
  const [a, b, c] = ["A", "B", "C"].map((name) => `sku,price\n${name},1\n`);
  await load({ "one/a.csv": a }, { folders: ["one"] });
  expect((await load({ "two/x.csv": a, "two/b.csv": b }, { folders: ["two"] })).rows).toBe("A1,B1");
  expect(filesIn(join(folder, "two"))).toEqual(["archive/b.csv", "archive/x.csv"]);
  expect((await load({ "one/c.csv": c, "two/c.csv": c }, { folders: ["one", "two"] })).rows).toBe("A1,B1,C1");
  await empty();
  await load({ "two/b.csv": b }, { folders: ["two"] });
  expect((await load({ "two/a.csv": a }, { folders: ["two"] })).rows).toBe("A1,B1");
});

const problem = expect.stringMatching(/^Problem \(ref \w{8}\)$/);

const errorFields = { source: "file", line: "line", cell: "cell" };

const checked = (last) =>
  JSON.stringify({
    samovar: 1,
    steps: [
      { name: "Drop", type: "drop-folder", ...usual, errorFields },
      { name: "Cents", type: "formula", formulas: [{ field: "price", expression: "price * 100" }] },
      {
        name: "Check",
        type: "validate",
        rules: [
          { field: "sku", required: true },
          { field: "price", condition: "price > 0", message: "Too low" },
        ],
        errorFields,
      },
      { name: "Last", ...last },
    ],
    hops: [
      { from: "Drop", to: "Cents" },
      { from: "Cents", to: "Check" },
      ...["Drop", "Check"].map((from) => ({ from, to: "Last", output: "rejected" })),
    ],
  });

const untidy = async () =>
  inFolder({
    "a.csv": 'List\n\nArtikel;Preis;Note\nA;1,50;"two\nlines"\n;-2,50;=1+1\nC;free;\n',
    "b.xlsx": await workbook({
      One: [[], [null, "Price", "SKU"], [null, 1, "D"], [null, "n/a", "E"], [null, -1, "F"]],
    }),
    "c.json": '[{"sku":"G","price":1},{"sku":"H","price":0}]',
    "d.csv": "what\never\n",
  });

test("rejects from reading and checking merge, with their real lines and cells", async () => {
  const { rows, problems } = await runTestFlow(checked({ type: "dummy" }), { files: await untidy() });
  expect(problems).toEqual([]);
  expect(
    rows("Last")
      .map((row) => [row[0], ...row.slice(-3)].join())
      .toSorted(),
  ).toEqual([",a.csv,6,", ",d.csv,,", "C,a.csv,7,", "E,b.xlsx,4,B4", "F,b.xlsx,5,B5", "H,c.json,2,"]);
});

test("each sender gets their own rows as they wrote them, and can send them back mended", async () => {
  const flow = checked({ type: "reject-workbook", folder: "back" });
  const { folder, resultFiles } = await runTestFlow(flow, { files: await untidy() });
  expect(resultFiles).toHaveLength(4);
  const notDecimal = expect.stringContaining('Preis "free" is not a decimal');
  expect(await sheetsIn(join(folder, "back/a.csv-rejected.xlsx"))).toEqual({
    "a.csv": [
      ["Artikel", "Preis", "Note", "From line", problem],
      ["[: Artikel is missing]", "[-2.5: Too low]", "=1+1", 6, "Artikel is missing; Too low"],
      ["C", notDecimal, null, 7, notDecimal],
    ],
  });
  expect((await sheetsIn(join(folder, "back/b.xlsx-rejected.xlsx"))).One[2]).toEqual([
    "[-1: Too low]",
    "F",
    5,
    "Too low",
  ]);
  expect((await sheetsIn(join(folder, "back/c.json-rejected.xlsx")))["c.json"][1]).toEqual([
    "H",
    "[0: Too low]",
    2,
    "Too low",
  ]);
  expect((await sheetsIn(join(folder, "back/d.csv-rejected.xlsx")))["d.csv"]).toEqual([
    ["From row", "Problem"],
    [null, expect.stringContaining("has no column")],
  ]);

  const book = await new ExcelJS.Workbook().xlsx.readFile(join(folder, "back/a.csv-rejected.xlsx"));
  book.worksheets[0].getCell("B3").value = 3;
  const files = inFolder({ "mended.xlsx": Buffer.from(await book.xlsx.writeBuffer()), "a.csv": "sku,price\nZ,x\n" });
  expect((await runTestFlow(flow, { folder, files })).rows("Check")).toEqual([["C", "300"]]);
  expect(filesIn(join(folder, "back")).filter((name) => name.startsWith("a.csv"))).toHaveLength(2);
});

test("a line that has nothing left but its problem is no row", async () => {
  const { read, rejected } = await drop({
    "saved.csv": "sku,price,Note,From line,Problem\n,,,2,Too low\nB,2,,3,Too low\n,,kept,4,Too low\nC,x,,5,Bad\n",
  });
  expect(read).toEqual([",", "B,2"]);
  expect(rejected).toHaveLength(1);
});

test.each([{}, { decimalMark: "point", dateOrder: "day-first" }, { decimalMark: "comma", dateOrder: "month-first" }])(
  "what a sender leaves untouched in a workbook means what it did in their file, with %o",
  async (habits) => {
    const fields = [sku, price, day, { name: "at", type: "datetime", optional: true }, { name: "n", type: "integer" }];
    const flow = JSON.stringify({
      samovar: 1,
      steps: [
        { name: "Drop", type: "drop-folder", ...usual, fields, ...habits },
        { name: "Back", type: "reject-workbook", folder: "back" },
        { name: "Good", type: "dummy" },
      ],
      hops: [
        { from: "Drop", to: "Good" },
        { from: "Drop", to: "Back", output: "rejected" },
      ],
    });
    const originals = {
      "de.csv": `n;sku;price;day;at\n${"1;A;1.234,56;13.01.2027;13.01.2027 10:00\n".repeat(3)}x;B;1.250;03.04.2027;03.04.2027 10:30\n`,
      "us.csv": `n,sku,price,day,at\n${"1,C,1.5,01/25/2027,01/25/2027 10:00\n".repeat(3)}x,D,7.125,03/04/2027,03/04/2027 10:30\n`,
      "api.json": '[{"n":"x","sku":"E","price":1.250},{"n":"x","sku":"F","price":"free"}]',
    };
    const { folder } = await runTestFlow(flow, { files: inFolder(originals) });
    const mended = {};
    for (const name of filesIn(join(folder, "back"))) {
      const book = await new ExcelJS.Workbook().xlsx.readFile(join(folder, "back", name));
      book.worksheets[0].getCell("A2").value = 2;
      mended[name] = Buffer.from(await book.xlsx.writeBuffer());
    }
    const { rows, resultFiles } = await runTestFlow(flow, { folder, files: inFolder(mended) });
    expect(rows("Good").map(String).toSorted()).toEqual([
      "B,1250,2027-04-03,2027-04-03T10:30:00,2",
      "D,7.125,2027-03-04,2027-03-04T10:30:00,2",
      "E,1.25,,,2",
    ]);
    expect(resultFiles).toEqual([expect.stringMatching(/api\.json-rejected-2\.xlsx$/)]);
    const [[headings]] = Object.values(await sheetsIn(resultFiles[0]));
    expect(headings).toEqual(["n", "sku", "price", "From row", problem]);
  },
);

test("the same notice keeps its name, and another gets the next number", async () => {
  const flow = checked({ type: "reject-workbook", folder: "back" });
  const folder = scratch();
  for (const heading of ["x", "x", "y", "z"])
    await runTestFlow(parseFlow(flow, "a.transform.yaml").flow, {
      folder,
      files: { "in/a.csv": `sku,${heading}\nA,1\n` },
    });
  expect(filesIn(join(folder, "back"))).toEqual(["-2", "-3", ""].map((number) => `a.csv-rejected${number}.xlsx`));
});

test("a file does not count as loaded until its workbook is there", async () => {
  const { sql, table, folder, run } = await testDatabase("sqlite");
  const flow = parseFlow(checked({ type: "reject-workbook", folder: "back" }), "a.transform.yaml").flow;
  const settings = { connection: "db", table, createTable: true };
  flow.steps.push({ name: "Load", type: "table-output", settings });
  flow.hops.push({ from: "Check", to: "Load" });
  const commit = vi.spyOn(OutputFile.prototype, "commit").mockRejectedValueOnce(new Error("Killed"));
  onTestFinished(() => commit.mockRestore());
  expect((await run(flow, { folder, files: inFolder({ "a.csv": "sku,price\nA,1\nB,0\n" }) })).status).toBe("failure");
  await run(flow, { folder });
  expect([await sql(`SELECT sku FROM ${table}`), filesIn(join(folder, "back"))]).toEqual([
    [["A"]],
    ["a.csv-rejected.xlsx"],
  ]);
});

test("an empty JSON list has no rows, unless the values beside it are the row", async () => {
  const { read, rejected, folder } = await drop({
    "a.json": '{"count": 0, "meta": {"page": 1}, "items": []}',
    "b.json": '{"price": 0, "items": []}',
    "c.json": '{"sku": "A", "price": 1, "tags": []}',
  });
  expect([read, rejected, filesIn(join(folder, "in/archive")).length]).toEqual([["A,1"], [], 3]);
});

test("a folder has one list of files, however its name is spelt", async () => {
  const { read, folder } = await drop({ "a.csv": "sku,price\nA,1\n" }, { afterLoad: "leave" });
  for (const name of ["in/", "./in", join(folder, "in")])
    read.push(...(await drop({}, { afterLoad: "leave", folder: name }, { folder })).read);
  expect(read).toEqual(["A,1"]);
});

test("once a file is archived, its set-aside rows are shown, exported and retried in its own spelling", async () => {
  const flow = chain({
    Drop: { type: "drop-folder", ...usual, fields: [sku, price, { name: "n", type: "integer" }], onError: "set-aside" },
    Write: { type: "text-file-output", file: "out.csv", append: true },
  });
  const folder = scratch({ "a.transform.yaml": flow, "in/a.csv": "Artikel;Preis;n\nA;1,5;1\nB;1.250;two\n" });
  const file = join(folder, "a.transform.yaml");
  const { id } = (await runRequest({ flow: { file } })).record;
  expect(existsSync(join(folder, "in/a.csv"))).toBe(false);
  expect(await sourceLine(id, 0)).toEqual({ text: "B;1.250;two" });
  const [path] = await exportForSenders(id, {}, join(folder, "back"));
  expect((await sheetsIn(path))["a.csv"][1].slice(0, 3)).toEqual(["B", 1250, expect.stringMatching(/^\[two: n "two"/)]);
  writeFiles(folder, { "in/archive/a.csv": "Something else" });
  await exportRejects(id, {}, join(folder, "all.xlsx"));
  expect((await sheetsIn(join(folder, "all.xlsx")))["a.csv"][0]).toEqual(["sku", "price", "n", "From line", problem]);
  await editRejectedRow(id, 0, 2, "2");
  await runRequest({ flow: { file }, retry: { run: id, step: "Drop", after: id } });
  expect(readFileSync(join(folder, "out.csv"), "utf8")).toBe("sku,price,n\nA,1.5,1\nB,1250,2\n");
});

async function proposed(files, fields = []) {
  const { environment } = await runStep("dummy", {}, { files: inFolder(files), input: { fields: {}, rows: [] } });
  const context = { environment, conventions: environment.conventions };
  return dropFolder.actions.propose.run(dropSettings.parse({ folder: "in", fields }), context);
}

test("Detect proposes headings by their meaning and their values", async () => {
  const { settings, message } = await proposed({
    "a.csv": "SKU,Price,Grower,Shipped\nT-1,1.50,Rao,2024-01-31\nT-2,oops,Sen,2024-02-01\nT-3,2.25,Rao,2024-02-02\n",
    "b.csv": "Preis;Versand;Artikel;Bauer\n1,50;31.01.2024;K-7;Rao\n",
    "c.xlsx": await workbook({
      One: [
        ["Item No", "Weight", "Unit price (EUR)"],
        ["007", 3, 2.5],
      ],
    }),
    "d.pdf": "%PDF",
  });
  expect(settings.fields).toEqual([
    { name: "SKU", type: "text", headings: ["Artikel", "Item No"] },
    { name: "Price", type: "decimal", headings: ["Preis", "Unit price (EUR)"] },
    { name: "Grower", type: "text", headings: ["Bauer"], optional: true },
    { name: "Shipped", type: "date", headings: ["Versand"], optional: true },
    { name: "Weight", type: "integer", optional: true },
  ]);
  expect(message).toMatch(/Artikel → SKU.*Only some files have Grower, Shipped, Weight.*d\.pdf/);
});

test("Detect pairs weights that name their unit", async () => {
  const { settings } = await proposed({ "a.csv": "Lote,Peso kg\nH-1,1.5\n", "b.csv": "Lote,Weight kg\nS-1,2.5\n" });
  expect(settings.fields[1]).toEqual({ name: "Peso kg", type: "decimal", headings: ["Weight kg"] });
});

test("Detect only adds headings to fields that are listed", async () => {
  const { settings } = await proposed({ "a.csv": "Référence,Prix,Poids\nT-1,1.5,3\n" }, [sku, price]);
  expect(settings.fields).toMatchObject([
    { headings: [...sku.headings, "Référence"] },
    { headings: ["Preis", "Prix"] },
  ]);
});

test("a file that comes again with a changed row does not double its other rows", async () => {
  const { load } = await tableLoader({ quietSeconds: 0 });
  const list = (from: number) => `sku,price\n${Array.from({ length: 100 }, (_, at) => `S${from + at},1\n`).join("")}`;
  const count = ({ rows }) => rows.split(",").length;
  await load({ "in/a.csv": list(0) });
  const refused = await load({ "in/a.csv": list(0).replace("S7,1", "S7,2") });
  expect([count(refused), refused.rejected("in")]).toEqual([100, [expect.stringContaining("changedFiles: load")]]);
  expect(count(await load({ "in/a.csv": list(100) }))).toBe(200);
  const lenient = await tableLoader({ quietSeconds: 0, changedFiles: "load" });
  await lenient.load({ "in/a.csv": asCsv("ABC") });
  expect(count(await lenient.load({ "in/a.csv": asCsv("ABX") }))).toBe(6);
});

test.for([
  [10, 1],
  [10, 3],
  [1000, 100],
])("a mended file of %i rows does not double the %i that were loaded", async ([rows, good]) => {
  const { load } = await tableLoader({ quietSeconds: 0, onError: "set-aside" });
  const list = (unit: string) =>
    `sku,price\n${Array.from({ length: rows }, (_, at) => `S${at},3${at < good ? "" : unit}\n`).join("")}`;
  const first = await load({ "in/a.csv": list(" mg") });
  expect(first.rows.split(",")).toHaveLength(good);
  const mended = await load({ "in/a.csv": list("") });
  expect([mended.rows, mended.rejected("in")]).toEqual([first.rows, [expect.stringContaining("repeats rows of")]]);
});

const numbered = (from: number, to: number) =>
  `sku,price\n${Array.from({ length: to - from }, (_, at) => `S${from + at},1\n`).join("")}`;

test("one repeated row of any earlier file of its name is noticed, also in a block that was added", async () => {
  const { load } = await tableLoader({ afterLoad: "leave" });
  for (const from of [0, 3000]) await load({ "in/a.csv": numbered(from, from + 3000) });
  for (const text of [numbered(5999, 7000), `${numbered(6000, 7000)}S17,1\n`, `${numbered(3000, 6000)}S17,1\n`])
    expect((await load({ "in/a.csv": text })).rejected("in")).toEqual([expect.stringContaining("repeats rows of")]);
  expect((await load({ "in/a.csv": numbered(6000, 7000) })).rows.split(",")).toHaveLength(7000);
});

test("a file whose rows are not all remembered is compared with its copy in the archive", async () => {
  const settings = { changedFiles: "load" };
  const { load, folder } = await tableLoader(settings);
  await load({ "in/a.csv": numbered(0, 3000) });
  settings.changedFiles = "refuse";
  const rejected = async (text: string) => (await load({ "in/a.csv": text })).rejected("in");
  expect(await rejected(numbered(2999, 4000))).toEqual([expect.stringContaining("repeats rows of")]);
  writeFiles(folder, { "in/archive/a.csv": "" });
  expect(await rejected(numbered(3000, 4000))).toEqual([expect.stringContaining("may repeat rows of")]);
  writeFiles(folder, { "in/archive/a.csv": numbered(0, 3000) });
  expect(await rejected(numbered(3000, 4000))).toEqual([]);
});

const many = "ABCDEFGHIJKL";
const skusOf = ({ rows }) => rows.replaceAll(/[\d,]/g, "");

test("the same rows under another name are not loaded again, in any order, format or spelling", async () => {
  const { load } = await tableLoader({ quietSeconds: 0 });
  await load({ "in/a.csv": "sku,price\nA,1000\nB,2\n" });
  const copies = {
    "in/b.csv": "Preis;Artikel\r\n2,00;B\r\n1.000,00;A\r\n",
    "in/c.json": '[{"sku":"B","price":2},{"sku":"A","price":1e3}]',
    "in/d.xlsx": await workbook({
      One: [
        ["price", "sku"],
        [1000, "A"],
        [2, "B"],
      ],
    }),
  };
  const { rows, rejected } = await load(copies);
  expect([rows, rejected("in")]).toEqual(["A1000,B2", []]);
  expect((await load({ "in/b.csv": "sku,price\nC,3\nB,2\nA,1000\n" })).rows).toBe("A1000,B2,C3");
  expect((await load({ "two/e.csv": "sku,price\nA,1000\nB,2\nC,3\n" }, { folders: ["two"] })).rows).toBe("A1000,B2,C3");
  const retyped = [sku, { ...price, type: "text" }];
  expect((await load({ "in/f.csv": "sku,price\nA,1000\nC,3\nB,2\n" }, { fields: retyped })).rows).toBe("A1000,B2,C3");
});

test.for([
  ["b.csv", "ABC", "ABX", "repeats rows of a.csv"],
  ["b.csv", `${many}MNOPQRSTUVWXYZ`, many, "repeats rows of a.csv"],
  ["b.csv", "ABC", "UVAWBXCYZ", "repeats rows of a.csv"],
  ["a_corrected.csv", "ABC", "XYC", "repeats rows of a.csv"],
  ["b.csv", "A", "AB", "may be chance"],
])("%s is a bad file after %s if it has %s, unless files are added whole", async ([name, first, second, cause]) => {
  const settings = { changedFiles: "refuse" };
  const { load } = await tableLoader(settings);
  await load({ "in/a.csv": asCsv(first) });
  const refused = await load({ [`in/${name}`]: asCsv(second) });
  expect([skusOf(refused), refused.rejected("in")]).toEqual([first, [expect.stringContaining(cause)]]);
  settings.changedFiles = "load";
  expect(skusOf(await load())).toHaveLength(first.length + second.length);
});

test.for([
  ["ABC", "XYC", "ABCCXY"],
  ["A", "BA", "AAB"],
  ["AABBCC", "CCCABBA", "AAAABBBBCCCCC"],
  [many, `${many}M`, `${many}M`],
])("after %s, a file of another name with %s leaves %s", async ([first, second, all]) => {
  const { load } = await tableLoader();
  await load({ "in/a.csv": asCsv(first) });
  expect(skusOf(await load({ "in/b.csv": asCsv(second) }))).toBe(all);
});

test("a row with a value for a further field is not the row of a file that lacked it", async () => {
  const { load } = await tableLoader();
  const fields = [sku, { ...price, optional: true }];
  expect((await load({ "in/a.csv": "sku\nA\n" }, { fields })).rows).toBe("");
  expect((await load({ "in/b.csv": asCsv("A") }, { fields })).rows).toContain("A1");
});

test("rows that differ only in an optional column that one file lacks make a bad file, unless it is empty", async () => {
  const { load, folder, addColumn } = await tableLoader();
  for (const name of ["day", "note"]) await addColumn(name);
  const fields = [sku, price, day, { name: "note", optional: true }];
  const withColumn = (skus: string, name: string, value: string) =>
    asCsv(skus).replaceAll(",1\n", `,1,${value}\n`).replace("price", `price,${name}`);
  const dated = (skus: string) => withColumn(skus, "day", "2027-01-01");
  const send = (files) => load(inFolder(files), { fields });
  const lower = many.toLowerCase();
  await send({ "a.csv": dated(many), "b.csv": asCsv(lower), "c.csv": withColumn("MN", "day", "") });
  const doubtful = {
    "a.csv": asCsv(many),
    "a copy.csv": asCsv("AZ"),
    "x.csv": asCsv(`${many}Y`),
    "y.csv": withColumn(many, "note", "x"),
    "b.csv": dated(lower),
    "b_corrected.csv": dated(`${lower}z`),
    "z.csv": dated(lower),
  };
  const ordinary = {
    "c.csv": asCsv("MNO"),
    "b copy.csv": `${withColumn(lower, "day", "")}m,1,2027-01-01\n`,
    "next.csv": withColumn(many, "day", "2027-01-02"),
    "shop.csv": asCsv("APQR"),
  };
  const refused = async (files) => (await send(files)).rejected("in").join("\n");
  const messages = await refused(doubtful);
  expect(messages.match(/no column for day. So it may be that file again, or a new/g)).toHaveLength(4);
  expect(messages.match(/with day, which that file lacked. So it may correct/g)).toHaveLength(3);
  for (const name of Object.keys(doubtful)) rmSync(join(folder, "in", name));
  const result = await send(ordinary);
  expect(result.rejected("in")).toEqual([]);
  expect(skusOf(result)).toBe(`A${many.replaceAll(/./g, "$&$&")}MNOPQR${lower}m`);
  rmSync(join(folder, "in/archive"), { recursive: true });
  writeFiles(folder, { "in/w.json": asJson(many) });
  utimesSync(join(folder, "in/w.json"), 1e9, 1e9);
  expect(await refused({})).toContain("no column for day");
});

test("a file goes on growing after the step gets an optional field for a column that it always had", async () => {
  const { load, addColumn } = await tableLoader();
  await load({ "in/a.csv": "sku,price,day\nA,1,2027-01-01\n" });
  await addColumn("day");
  const grown = { "in/a.csv": "sku,price,day\nB,1,2027-01-02\nA,1,2027-01-01\n" };
  expect((await load(grown, { fields: [sku, price, day] })).rows).toBe("A1,B1");
});

test("columns that are not read tell a few equal rows apart, but not many", async () => {
  const { load } = await tableLoader();
  const order = (skus: string, id: number) => asCsv(skus).replaceAll(",1\n", `,1,${id}\n`).replace("price", "price,id");
  for (const id of [1, 2]) await load({ [`in/${id}.csv`]: order("YZ", id) });
  expect(skusOf(await load({ "in/3.csv": order("ZY", 1), "in/4.csv": order(many, 4) }))).toBe(`${many}YYZZ`);
  expect((await load({ "in/5.csv": order(many, 5) })).rejected("in")).toEqual([expect.stringContaining("not read")]);
});

test("equal files are each added whole if that is asked for and their rows say their names", async () => {
  const { load } = await tableLoader({ changedFiles: "load", fileFields: [{ name: "sku", value: "name" }] });
  for (const name of ["sat", "sun", "sat"]) await load({ [`in/${name}.csv`]: asCsv("A") }, { fields: [price] });
  expect((await load({}, { fields: [price] })).rows).toBe("sat.csv1,sun.csv1");
});

test("a file that was passed over as a twin may grow, also in the archive", async () => {
  const { load, folder } = await tableLoader();
  const send = (name: string, skus: string) => load({ [name]: asCsv(skus) }, { folders: [name.split("/")[0]] });
  await send("one/a.csv", "AB");
  await send("two/x.csv", "AB");
  expect(skusOf(await send("two/x.csv", "ABC"))).toBe("ABC");
  expect((await send("one/a.csv", "ABCD")).rejected("one")).toEqual([expect.stringContaining("another folder")]);
  for (const name of ["in/p.csv", "in/q.csv"]) await send(name, "");
  appendFileSync(join(folder, "in/archive/q.csv"), "Q,1\n");
  await load();
  expect(skusOf(await load())).toBe("ABCQ");
});

test.for([
  ["F,6.2", true],
  ["F,", true],
  ["F", true],
  ["F,6.25", false],
  ["F,600.25", false],
] as const)("a new sender's last line %j looks cut: %s", async ([last, isCut]) => {
  const { load } = await tableLoader();
  const text = `sku,price\nA,10.00\nB,20.00\nC,30.00\nD,4.00\nE,50.00\n${last}`;
  const { rejected } = await load({ "in/a.csv": text }, { age: 601, fields: [sku] });
  expect(rejected("in")).toEqual(isCut ? [expect.stringContaining("seems to have broken off")] : []);
});

test("a missing last line break makes a bad file only where files of its kind have always had one", async () => {
  const { load } = await tableLoader();
  const send = (name: string, rows: string) => load({ [`in/${name}.csv`]: `sku,price\n${rows}` }, { age: 601 });
  for (const day of [1, 2]) {
    await send(`ended-${day}`, `A,${day}\n`);
    await send(`bare-${day}`, `B,${day}`);
  }
  await send("bare-3", "B,3");
  expect((await send("ended-3", "A,3")).rejected("in")).toEqual([expect.stringContaining("seems to have broken off")]);
  expect((await send("ended-3", "A,35\n")).rows.split(",").toSorted().join()).toBe("A1,A2,A35,B1,B2,B3");
});

test("one earlier file shows that a last value is cut, by its line break or by the shape of its values", async () => {
  const { load } = await tableLoader({ failedFolder: "failed" });
  const refused = async (name: string, rows: string) =>
    (await load({ [`in/${name}.csv`]: `sku,price\n${rows}` }, { age: 601 })).rejected("in").length;
  await refused("ended-1", "A,1\n");
  await refused("bare-1", "B,1.00\nC,2.00\nD,3.00\nE,4.00");
  await refused("bare-2", "F,1.00\nG,2.00\nH,3.00\nI,4.00");
  expect(await refused("ended-2 copy", "J,1")).toBe(1);
  expect([await refused("bare-3", "K,1.00\nL,2.0"), await refused("bare-3", "K,1.00\nL,2.00")]).toEqual([1, 0]);
});

test.for([
  ["orderNo", "XYC", "ABC"],
  ["id", "XYZ", "ABCXYZ"],
  ["id", "XXXC", "ABCCXXX"],
  ["line_no", "XYC", "ABCCXY"],
])("where the field %s may be an id, a file of another name with %s leaves %s", async ([name, second, all]) => {
  const { load, addColumn } = await tableLoader();
  await addColumn(name);
  const withId = (skus: string) => `sku,price,${name}\n${Array.from(skus, (each) => `${each},1,${each}\n`).join("")}`;
  const fields = [sku, price, { name }];
  await load({ "in/a.csv": withId("ABC") }, { fields });
  expect(skusOf(await load({ "in/b.csv": withId(second) }, { fields }))).toBe(all);
});

test("the advice on a cell that is formatted as a code can be followed", async () => {
  const book = new ExcelJS.Workbook();
  book
    .addWorksheet("One")
    .addRows([
      ["sku", "price"],
      [7, 1],
    ])[1]
    .getCell(1).numFmt = '"K-"0000';
  const files = { "a.xlsx": Buffer.from(await book.xlsx.writeBuffer()) };
  const fields = [{ ...sku, type: "integer" }, price];
  expect((await drop(files, { fields })).rejected).toEqual([expect.stringMatching(/asShown.*bareNumbers/)]);
  expect((await drop(files, { fields, bareNumbers: true })).read).toEqual(["7,1"]);
  expect((await drop(files, { fields: [{ ...sku, asShown: true }, price] })).read).toEqual(["K-0007,1"]);
});

test.for([
  ["a.csv", Buffer.from("sku,price\nA,1\n", "utf16le"), /\(otherEncoding\), such as UTF-16LE$/],
  ["a.json", Buffer.from('[{"sku":"é","price":1}]', "latin1"), /JSON must be sent in UTF-8$/],
  ["a.json", '{"a": [{"x": 1}], "b": [{"y": 1}]}', /Set "Rows in JSON" \(rows\) to/],
  ["a.csv", await workbook({ One: priced("A") }), /needs its own ending/],
] as const)("the advice on a bad file fits a drop folder: %#", async ([name, content, advice]) => {
  expect((await drop({ [name]: content })).rejected).toEqual([expect.stringMatching(advice)]);
});

/** Each call delivers files of some age in seconds, runs the flow, and gives the table's rows. */
async function keyedLoader(keys: string[], settings = {}, between = { type: "dummy" } as object) {
  const { run, sql, table, folder } = await testDatabase("sqlite");
  const load = { connection: "db", table, createTable: true, keys: keys.map((column) => ({ column })) };
  return async (files, age = 0, changed = {}) => {
    writeFiles(folder, inFolder(files));
    const then = Date.now() / 1000 - age;
    for (const name of Object.keys(files)) utimesSync(join(folder, "in", name), then, then);
    const steps = [
      { name: "Drop", type: "drop-folder", ...usual, ...settings, ...changed },
      { name: "Between", ...between },
      { name: "Load", type: "insert-update", ...load },
      { name: "Back", type: "reject-workbook", folder: "back" },
    ];
    const hops = [
      { from: "Drop", to: "Between" },
      { from: "Between", to: "Load" },
      { from: "Drop", to: "Back", output: "rejected" },
    ];
    const text = JSON.stringify({ samovar: 1, steps, hops });
    const result = await run(parseFlow(text, "a.transform.yaml").flow, { folder });
    expect(result.error).toBeUndefined();
    const rows = await sql(`SELECT sku || CAST(price AS integer) FROM ${table} ORDER BY 1`);
    return { ...result, rows: rows.join() };
  };
}

test.for(["folder", "path", "url"])("equal files of two subfolders both load if rows have their %s", async (value) => {
  const load = await keyedLoader(["sender", "sku"], { subfolders: true, fileFields: [{ name: "sender", value }] });
  const text = "sku,price\nA,1\n";
  expect((await load({ "a/p.csv": text, "b/p.csv": text })).rows).toBe("A1,A1");
  expect((await load({ "b/q.csv": text, "c/p.csv": text }, 500)).rows).toBe("A1,A1,A1");
});

test.for(["archive", "leave"])("an older file does not replace a newer one's rows: %s", async (afterLoad) => {
  const load = await keyedLoader(["sku"], { afterLoad });
  await load({ "jan.csv": "sku,price\nA,2\n" }, 100);
  const { rows, rejected } = await load({ "dec.csv": "sku,price\nA,1\n", "other.csv": "sku,price\nB,1\n" }, 200);
  expect([rows, rejected("Drop")]).toEqual(["A2,B1", [expect.stringContaining("dec.csv is older than jan.csv")]]);
  expect((await load({ "dec.csv": "sku,price\nA,1\n" })).rows).toBe("A1,B1");
});

test("a table with keys follows a sender who takes a correction back", async () => {
  const load = await keyedLoader(["sku"]);
  for (const [at, cost] of [1, 2, 1, 2].entries())
    expect((await load({ "a.csv": `sku,price\nA,${cost}\n` }, 100 - at)).rows).toBe(`A${cost}`);
});

test("cells that a sender has not mended fail again, however often their workbook comes back", async () => {
  const book = new ExcelJS.Workbook();
  const sheet = book.addWorksheet("One");
  sheet.addRows([
    ["sku", "price"],
    ["A", 1],
    [{ error: "#N/A" }, 2],
    [{ formula: "A1" }, 3],
    ["B", 4],
  ]);
  sheet.getCell("B2").numFmt = '"€"0.00';
  sheet.getCell("B5").numFmt = '"$"0.00';
  const flow = checked({ type: "reject-workbook", folder: "back" });
  let files = inFolder({
    "a.xlsx": Buffer.from(await book.xlsx.writeBuffer()),
    "b.csv": "sku,price\nC,€1.50\nD,€2.50\nE,€3.50\nF,$8.50\n",
  });
  let returned: string[] = [];
  for (const round of [0, 1, 2]) {
    const { rows, resultFiles } = await runTestFlow(flow, { files });
    expect([rows("Check").length, rows("Last").length]).toEqual([round === 0 ? 4 : 0, 4]);
    returned = resultFiles.toSorted();
    files = inFolder(Object.fromEntries(returned.map((path, at) => [`${at}.xlsx`, readFileSync(path)])));
  }
  const mended = await new ExcelJS.Workbook().xlsx.readFile(returned[0]);
  mended.worksheets[0].getCell("A2").value = "G";
  mended.worksheets[0].getCell("D4").value = null;
  expect((await drop({ "a.xlsx": Buffer.from(await mended.xlsx.writeBuffer()) })).read).toEqual(["B,4", "G,2"]);
});

test("a mended row that comes back late does not replace a newer file's", async () => {
  const load = await keyedLoader(["sku"]);
  await load({ "dec.csv": "sku,price\nA,x\nB,x\n" }, 200);
  await load({ "jan.csv": "sku,price\nA,2\n" }, 100);
  const mended = (name: string) =>
    workbook({
      One: [
        ["sku", "price"],
        [name, 1],
      ],
    });
  expect((await load({ "dec.csv-rejected.xlsx": await mended("A") })).rows).toBe("A2");
  expect((await load({ "dec.csv-rejected.xlsx": await mended("B") })).rows).toBe("A2,B1");
});

test("a workbook that comes back is as old as its own file, whatever the names", async () => {
  const load = await keyedLoader(["sku"]);
  async function returned(text: string, age: number) {
    const { resultFiles } = await load({ "p.csv": `sku,price\n${text}` }, age);
    const book = await new ExcelJS.Workbook().xlsx.readFile(resultFiles[0]);
    book.worksheets[0].getCell("B2").value = 9;
    return Buffer.from(await book.xlsx.writeBuffer());
  }
  const monday = await returned("A,x\nB,1\n", 300);
  const tuesday = await returned("A,2\nB,y\n", 200);
  await returned("A,3\nB,y\n", 100);
  const late = await load({ "p.csv-rejected.xlsx": monday, "mended.xlsx": monday });
  expect([late.rows, late.rejected("Drop").length]).toEqual(["A3,B1", 2]);
  expect((await load({ "p.csv-rejected.xlsx": tuesday })).rows).toBe("A3,B9");
});

test("an older file is a bad file where its keys cannot be compared, unless that is allowed", async () => {
  const made = { type: "formula", formulas: [{ field: "shop", expression: "1" }] };
  const load = await keyedLoader(["shop", "sku"], { afterLoad: "leave" }, made);
  await load({ "jan.csv": "sku,price\nA,2\n" }, 100);
  const first = await load({ "dec.csv": "sku,price\nA,1\n", "other.csv": "sku,price\nB,1\n" }, 200);
  expect([first.rows, first.rejected("Drop")]).toEqual(["A2,B1", [expect.stringContaining("key field shop")]]);
  const gone = await load({ "jan.csv": "" });
  expect([gone.rows, gone.rejected("Drop")]).toEqual(["A2,B1", [expect.stringContaining("cannot be read from")]]);
  expect((await load({}, 0, { olderFiles: "load" })).rows).toBe("A1,B1");
});

test("the rest of a cut line mends a value, and is a bad file if it was a key", async () => {
  const load = await keyedLoader(["sku"], { quietSeconds: 1 });
  await load({ "a.csv": "sku,price\nA,1", "b.csv": "price,sku\n2,B" }, 700);
  const { rows, rejected } = await load({ "a.csv": "sku,price\nA,15\n", "b.csv": "price,sku\n2,BB\n" }, 5);
  expect([rows, rejected("Drop")]).toEqual(["A15,B2", [expect.stringContaining("row 1, was cut short")]]);
});

test.for([
  ["csv", (text) => `Note ${text}\n\nsku,price\nA,1\nB,2\n`],
  ["csv", (text) => `sku,price\nA,1\nB,2\n\nNote: this is delivery ${text}\n`],
  ["xlsx", (text) => workbook({ One: [[`Note ${text}`], [], ["sku", "price"], ["A", 1], ["B", 2]] })],
  [
    "xlsx",
    (text) =>
      workbook({
        Cover: [[`Note ${text}`]],
        One: [
          ["sku", "price"],
          ["A", 1],
          ["B", 2],
        ],
      }),
  ],
] as const)("equal rows with other text around them may be a new delivery: %s %#", async ([ending, make]) => {
  for (const changedFiles of ["refuse", "load"]) {
    const { load } = await tableLoader({ changedFiles, quietSeconds: 0 });
    const first = await make(1);
    await load({ [`in/dn-1.${ending}`]: first });
    const { rows, rejected } = await load({ [`in/again.${ending}`]: first, [`in/dn-2.${ending}`]: await make(2) });
    if (changedFiles === "load") expect(rows).toBe("A1,A1,B2,B2");
    else expect([rows, rejected("in")]).toEqual(["A1,B2", [expect.stringContaining("or a new delivery")]]);
  }
});

test("a list that grows under a dated title has only its new rows loaded", async () => {
  const { load } = await tableLoader();
  await load({ "in/a.csv": `Monday\n\n${numbered(0, 12)}` });
  expect((await load({ "in/a.csv": `Tuesday\n\n${numbered(0, 14)}` })).rows.split(",")).toHaveLength(14);
});

test("a file that is named as a correction is not added on top, unlike the next of a series", async () => {
  const { load } = await tableLoader({ quietSeconds: 0 });
  const send = (names: string[], from: number) =>
    load(Object.fromEntries(names.map((name, at) => [`in/${name}.csv`, `sku,price\nA,${from + at}\n`])));
  await send(["dn-7"], 1);
  await send(["dn-7", "dn-7 (1)", "dn-8"], 2);
  const { rows, rejected } = await send(["dn-7_corrected", "dn-7 v2", "dn-7 (rev 1)", "Corrected dn-7"], 5);
  expect(rows.split(",").toSorted()).toEqual(["A1", "A2", "A3", "A4"]);
  expect(rejected("in")).toEqual(Array(4).fill(expect.stringContaining("named as another version")));
});

test("earlier content under a new name is a bad file only if its keys have changed since", async () => {
  const load = await keyedLoader(["sku"]);
  const first = "sku,price\nA,5\n";
  await load({ "w1.csv": first }, 600);
  await load({ "other.csv": "sku,price\nB,1\n" }, 500);
  expect((await load({ "again.csv": first }, 400)).rejected("Drop")).toEqual([]);
  await load({ "w2.csv": "sku,price\nA,2\n" }, 300);
  const { rows, rejected } = await load({ "w1.csv": first, "w3.csv": first }, 200);
  const doubts = ["w1", "w3"].map((name) => expect.stringMatching(`${name}.csv is the same.*name w2.csv`));
  expect([rows, rejected("Drop")]).toEqual(["A2,B1", doubts]);
  const saved = await load({ "w4.csv": "Preis;sku\n5;A\n", "b.csv": "price,sku\n1,B\n" }, 150);
  expect([saved.rows, saved.rejected("Drop").slice(2)]).toEqual([
    "A2,B1",
    [expect.stringContaining("w4.csv is the same")],
  ]);
  expect((await load({ "w2.csv": first }, 100)).rows).toBe("A5,B1");
});

/** Loads a file into a table that only adds rows. `send` drops a returned workbook with some cells changed. */
async function returning(text: string, target = {}) {
  const { run, sql, table, folder } = await testDatabase("sqlite");
  const steps = [
    { name: "Drop", type: "drop-folder", ...usual, fields: [sku, price, day] },
    { name: "Check", type: "validate", rules: [{ field: "price", condition: "price > 0" }] },
    { name: "Load", type: "table-output", connection: "db", table, createTable: true, ...target },
    { name: "Back", type: "reject-workbook", folder: "back" },
  ];
  const hops = [
    { from: "Drop", to: "Check" },
    { from: "Check", to: "Load" },
    { from: "Check", to: "Back", output: "rejected" },
    { from: "Drop", to: "Back", output: "rejected" },
  ];
  async function load(files) {
    writeFiles(folder, inFolder(files));
    const result = await run(parseFlow(JSON.stringify({ samovar: 1, steps, hops }), "a.transform.yaml").flow, {
      folder,
    });
    expect(result.error).toBeUndefined();
    const rows = await sql(`SELECT sku || CAST(price AS integer) FROM ${table} ORDER BY 1`);
    return { rows: rows.join(), rejected: result.rejected("Drop"), back: result.resultFiles[0] };
  }
  let count = 0;
  async function send(path: string, cells = {}) {
    const book = await new ExcelJS.Workbook().xlsx.readFile(path);
    for (const [cell, value] of Object.entries(cells)) book.worksheets[0].getCell(cell).value = value as string;
    return load({ [`${count++}.xlsx`]: Buffer.from(await book.xlsx.writeBuffer()) });
  }
  return { ...(await load({ "a.csv": `sku,price,day\nA,1.50,\n${text}` })), send, load };
}

test("a returned workbook does not add the mendings that another file has brought", async () => {
  const { back, send, load } = await returning("B,x,\nC,y,\nD,z,\nE,-1,\n");
  await load({ "fixes.csv": "sku,price\nB,2\n", "next.csv": "sku,price\nD,4\nE,-1\nF,6\nG,7\nH,8\n" });
  expect((await send(back, { B2: 2, B3: 3 })).rows).toBe("A1,B2,C3,D4,F6,G7,H8");
  const { rows, rejected } = await send(back, { B4: 4 });
  expect([rows, rejected]).toEqual(["A1,B2,C3,D4,F6,G7,H8", [expect.stringContaining("the same mending")]]);
});

const broughtAlready = expect.stringContaining("has brought already");

test("a later file does not add the rows that a mended workbook has brought", async () => {
  const { back, send, load } = await returning("B,x,\nC,y,\nD,-1,\n");
  await send(back, { B2: 2, B3: 3 });
  const grown = "sku,price,day\nA,1.50,\nB,x,\nC,y,\nD,-1,\nE,5,\n";
  const refused = await load({ "a.csv": `${grown}B,2,\n`, "b.csv": "sku,price\nF,6\nB,2\nG,7\n" });
  expect([refused.rows, refused.rejected]).toEqual(["A1,B2,C3", [broughtAlready, broughtAlready]]);
  const others = "sku,price\nF,6\nB,9\nD,-1\n";
  const { rows, rejected } = await load({ "a.csv": grown, "b.csv": others, "c.csv": "sku,price\nC,3\n" });
  expect([rows, rejected]).toEqual(["A1,B2,B9,C3,E5,F6", []]);
});

test("the workbooks of two files do not both add one row", async () => {
  const { back, send, load } = await returning("B,x,\n");
  const retried = await load({ "b.csv": "sku,price\nB,y\n" });
  await send(back, { B2: 2 });
  const { rows, rejected } = await send(retried.back, { B2: 2 });
  expect([rows, rejected]).toEqual(["A1,B2", [broughtAlready]]);
  expect((await send(retried.back, { A2: "C", B2: 2 })).rows).toBe("A1,B2,C2");
});

test("a line that was rejected again may still be mended in the first workbook", async () => {
  const { back, send } = await returning("B,x,\nC,-3,\n");
  await send(back, { B2: 2 });
  expect((await send(back, { B2: 2, B3: 3 })).rows).toBe("A1,B2,C3");
  expect((await send(back, { B2: 2, B3: 4 })).rejected).toEqual([expect.stringContaining("with other values")]);
});

const bySku = { type: "insert-update", keys: [{ column: "sku" }] };

test("a mended line replaces an earlier line of its file, and never a later one", async () => {
  const { back, send } = await returning("A,x,\nB,x,\nB,7,\nC,x,\nC,y,\n", bySku);
  const second = await send(back, { B2: 2, B5: 6 });
  expect(second.rows).toBe("A2,B7,C6");
  await send(back, { B3: 3 });
  const { rows, rejected } = await send(second.back, { B3: 5 });
  expect([rows, rejected]).toEqual(["A2,B7,C6", Array(2).fill(expect.stringContaining("key of a later line"))]);
});

test("a file without an optional column does not blank its values", async () => {
  const { load } = await returning("B,2,2027-01-01\n", bySku);
  expect((await load({ "b.csv": "sku,price\nA,3\nC,4\n" })).rows).toBe("A3,B2,C4");
  expect((await load({ "c.csv": "sku,price\nB,5\n" })).rejected).toEqual([expect.stringContaining("would blank")]);
  expect((await load({ "c.csv": "sku,price,day\nB,5,\n" })).rows).toBe("A3,B5,C4");
  expect((await load({ "d.csv": "sku,price\nB,6\n" })).rows).toBe("A3,B6,C4");
  await load({ "d.csv": "sku,price,day\nB,6,2027-01-02\n" });
  expect((await load({ "e.csv": "sku,price\nB,7\n" })).rejected).toEqual([expect.stringContaining("would blank")]);
  const columns = [{ field: "sku" }, { field: "price" }, { field: "day", update: false }];
  const keeping = await returning("B,2,2027-01-01\n", { ...bySku, columns });
  expect((await keeping.load({ "c.csv": "sku,price\nB,5\n" })).rows).toBe("A1,B5");
});

test("an empty list in JSON does not hide the rows beside it", async () => {
  const row = (name: string) => ({ sku: name, price: 1 });
  const documents = [
    { errors: [], result: row("A") },
    { errors: [], results: { b: row("B"), c: row("C") } },
    { errors: [], ...row("D") },
    { errors: [], results: [], shop: { name: "North" }, meta: { page: 1 } },
    { columns: ["sku", "price"], rows: [] },
    { warnings: [], columns: ["sku", "price"], rows: [["E", 1]] },
    { tags: [], product: row("F") },
    { errors: [], answer: { code: "G" } },
  ];
  const { read, rejected } = await drop(
    Object.fromEntries(documents.map((each, at) => [`${at}.json`, JSON.stringify(each)])),
  );
  expect([read, rejected]).toEqual([
    ["A,1", "B,1", "C,1", "D,1"],
    Array(3).fill(expect.stringContaining("may have no rows")),
  ]);
  const input = (document: object) =>
    runStep("json-input", { file: "a.json" }, { files: { "a.json": JSON.stringify(document) } });
  for (const at of [0, 1, 2, 5]) expect((await input(documents[at])).error?.message).toContain("may have no rows");
});

test("a sheet with half of the headings makes a bad file if its other columns may be the rest", async () => {
  const files = {
    "a.xlsx": await workbook({
      One: priced("A"),
      Two: [
        ["sku", "cost"],
        ["B", 2],
      ],
    }),
    "b.xlsx": await workbook({ One: priced("C"), Codes: [["sku"], ["C"]] }),
  };
  const { rows, rejected } = await drop(files, { sheet: "*" });
  expect([rows.map(([name]) => name), rejected]).toEqual([["C"], [expect.stringContaining("none for price")]]);
});

test("each line of a returned workbook is added once, in whichever round it is mended", async () => {
  const { back, send } = await returning("B,x,\nC,y,\nD,z,\n");
  const second = await send(back, { B2: 2 });
  expect((await send(back, { B2: 2, B3: 3 })).rows).toBe("A1,B2,C3");
  await send(back, { B2: 9 });
  const { rows, rejected } = await send(second.back, { B2: 9 });
  expect([rows, rejected]).toEqual(["A1,B2,C3", Array(2).fill(expect.stringContaining("with other values"))]);
  expect((await send(second.back, { B2: 3, B3: "1,250" })).rows).toBe("A1,B2,C3,D1250");
});

test("a line with too few or too many fields fails until it is mended", async () => {
  const { back, send } = await returning(
    `B,2\nC,1,250.00,2027-01-01\n${"D".repeat(300)},2.50\nE,5,\nF,6,\nG,7,\nH,8,\n`,
  );
  const second = await send(back);
  const third = await send(second.back, { B3: 4 });
  expect([second.rejected.length, third.rejected.length, third.rows]).toEqual([3, 3, "A1,E5,F6,G7,H8"]);
  expect((await send(third.back, { E2: null, A3: "C", B3: 1250 })).rows).toBe("A1,B2,C1250,E5,F6,G7,H8");
});

test("beside JSON's own numbers, one decimal comma does not make a point a thousands mark", async () => {
  const files = { "a.json": JSON.stringify(["1.250", 2.5, "3,50"].map((each) => ({ sku: "A", price: each }))) };
  expect((await drop(files)).rejected).toEqual([expect.stringContaining('"1.250" could be either')]);
  expect((await drop(files, { decimalMark: "point" })).read).toEqual(["A,1.25", "A,2.5"]);
});

test("a code that a spreadsheet has shortened fails its row", async () => {
  const { read, rejected } = await drop({ "a.csv": "sku,price\n4.00638E+12,1\n12E3,2\n" });
  expect([read, rejected]).toEqual([["12E3,2"], [expect.stringContaining("lost its last digits")]]);
});

test("one odd date among plain ones fails only its row", async () => {
  const text = `sku,price,day\n${"A,1,2027-01-01\n".repeat(4)}B,1,27-01-01\n`;
  const { read, rejected } = await drop({ "a.csv": text }, { fields: [sku, price, day] });
  expect([read.length, rejected]).toEqual([4, [expect.stringContaining('"27-01-01" is not a date')]]);
});

test("the notice of a bad file does not tell its sender to change the flow", async () => {
  const files = inFolder({ "a.csv": "sku;price\nA;1.250\n" });
  const { resultFiles } = await runTestFlow(checked({ type: "reject-workbook", folder: "back" }), { files });
  const notice = JSON.stringify(await sheetsIn(resultFiles[0]));
  expect([notice.includes("1.250"), notice.includes("decimalMark")]).toEqual([true, false]);
});

test("a nested JSON key is read although other items have text in place of its object", async () => {
  const text = '[{"sku":"A","price":1,"home":"n/a"},{"sku":"B","price":2,"home":{"city":"Oslo"}}]';
  const { read } = await drop({ "a.json": text }, { fields: [sku, price, { name: "home_city", optional: true }] });
  expect(read).toEqual(["A,1,", "B,2,Oslo"]);
});

test.for([
  [["40", "41", "42", "45%"], "40 41 42", 1],
  [["40", "41", "2.5", "45%", "46%"], "40 41 2.5", 2],
  [["40", "4.5%", "45%"], "0.045 0.45", 1],
  [["40", "41", "$45"], "40 41 45", 0],
  [["40", "41", "45-"], "40 41 -45", 0],
])("whole numbers count towards the spelling of %j", async ([values, loaded, failed]) => {
  const { rows, rejected } = await drop({ "a.csv": `sku,price\n${values.map((each) => `A,${each}\n`).join("")}` });
  expect([rows.map(([, value]) => value).join(" "), rejected.length]).toEqual([loaded, failed]);
});

test("a file from another folder is still known after a field is added, removed or moved", async () => {
  const { load } = await tableLoader();
  const [a, b] = ["A", "B"].map((name) => `sku,price\n${name},1\n`);
  await load({ "one/a.csv": a }, { folders: ["one"], fields: [sku] });
  const fields = [{ ...price, optional: true }, sku];
  expect((await load({ "two/a.csv": a, "two/b.csv": b }, { folders: ["two"], fields })).rows).toBe(",B1");
  expect((await load({ "one/b.csv": b }, { folders: ["one"], fields: [sku] })).rows).toBe(",B1");
});

test("a sender is not told to change a setting", async () => {
  const files = inFolder({ "a.csv": "sku,price\nT3,2\nT4,31\nTotal T5,33\n" });
  const { folder } = await runTestFlow(checked({ type: "reject-workbook", folder: "back" }), { files });
  const sheets = await sheetsIn(join(folder, "back/a.csv-rejected.xlsx"));
  expect(sheets["a.csv"][1].at(-1)).toMatch(/may be a row of totals or a footer, or the heading of a group]$/);
});
