import { expect, test } from "vitest";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";
import { runStep } from "../../../testing/run.ts";

const read = (text, settings = {}) =>
  runStep("text-file-input", { file: "a.csv", ...settings }, { files: { "a.csv": text } });

const payments = "Edeka,2024-01-15,-43.17\nShell,2024-01-16,-61.20\nAldi,2024-01-18,-12.09\n";
const withFreight =
  "Item,Qty,Amount\nDesk,2,413.50\nChair,7,227.25\nSubtotal,,640.75\nFreight,1,35.00\nTotal,,675.75\n";

test.for([
  [`Payee,Date,Amount\nOpening balance,,1000.00\n${payments}`, ["Opening balance"]],
  [`Payee,Date,Amount\n${payments}Closing balance,,883.54\n`, ["Closing balance"]],
  [`Payee,Date,Amount\n${payments}Note: less returns of,,12.00\n`, ["Note"]],
  [`Payee,Date,Amount\nOpening Balance Ltd,2024-01-14,10.00\n${payments}Notebooks,,12.00\n`, []],
])("balances and notes with amounts fail, and their look-alikes do not: %#", async ([text, failing]) => {
  expect((await read(text)).rejected).toEqual(failing.map((label) => expect.stringContaining(label)));
});

test.for(["900000000000006627", "900000000006627"])("ids as long as %s are no sums of shorter ones", async (long) => {
  const ids = [
    "10876",
    "485",
    "604",
    long,
    ...["094", "920", "846"].map((end) => long.slice(0, -3) + end),
    "29",
    "532",
  ];
  const { rows, rejected } = await read(
    `id,amount,note\n${ids.map((id, at) => `${id},${at * 7 + 20}.15,ok\n`).join("")}`,
  );
  expect([rows.length, rejected]).toEqual([ids.length, []]);
});

test("an answer for a row in doubt holds for that row alone", async () => {
  const kept = await read(withFreight, { knownRows: [{ row: "Freight,1,35.00", is: "data" }] });
  expect([kept.rows.map(([item]) => item), kept.rejected]).toEqual([["Desk", "Chair", "Freight"], []]);
  const text = `Payee,Date,Amount\nOpening balance,,1000.00\n${payments}Total,,-55.31\n`;
  const dropped = await read(text, { knownRows: [{ row: "Opening balance,1000.00", is: "total" }] });
  expect([dropped.rows.length, dropped.rejected]).toEqual([3, [expect.stringContaining("Total")]]);
});

test.for([
  ["Ann Lee,n/a,pending\nBob Ray,80.25,2024-01-15\nCy Dow,11.10,2024-01-16\n", "It is data"],
  ["Ann Lee,later,2024-01-14\nBob Ray,80.25,2024-01-15\nCy Dow,11.10,2024-01-16\n", "It is data"],
  ["Acme Ltd,London\n1001,Bolt,80.25,2024-01-15\n1002,Cogs,11.10,2024-01-16\n1003,Echo,7.00,2024-01-17\n", "title"],
])("a first line in doubt stops the run, and can be answered: %#", async ([text, label]) => {
  const { fixes } = (await read(text)).error;
  expect((await read(text, fixes.find((fix) => fix.label.includes(label)).settings)).rows).toHaveLength(3);
});

test.for(["Item,Importe\nSilla,$12.500\nVaso,$990\n", "Name;Stunden;Betrag\nAnn;7.30;1.250\nCy;6.45;950\n"])(
  "a point that may part thousands is asked about: %#",
  async (text) => {
    expect((await read(text)).error.fixes).toHaveLength(2);
    expect(Number((await read(text, { decimalMark: "comma" })).rows[0].at(-1))).toBeGreaterThan(1000);
  },
);

test.for([
  ["Item,kg\nTea,1.125\nCup,2\n", ["Tea", "1.125"]],
  ["Item,Price\nGas,$3.459\nOil,$3.450\n", ["Gas", "3.459"]],
  ["Quarter,NA,EMEA,APAC\nQ1,5,7,2\nQ2,6,9,4\n", ["Q1", 5, 7, 2]],
  ["Region;Ventes\nSud;−310,25\nNord;1 204,50\nEst;12\u202f000,00\n", ["Sud", "-310.25"]],
  ['="Account",="Balance"\n="00123",10.50\n="789",7.25\n', ["00123", "10.50"]],
])("what has one meaning is read: %#", async ([text, first]) => {
  expect((await read(text)).rows[0]).toEqual(first);
});

test("a question about the decimal mark names the other columns that its answer would change", async () => {
  expect((await read("kg,Price\n1.125,$12.500\n2.375,$990\n")).error.message).toContain("also holds for kg");
});

test("a number that two accepted spellings read differently fails, and others do not", async () => {
  const mask = "#,##0.00";
  const alsoAccept = [{ mask, decimalSymbol: ".", groupingSymbol: "," }];
  const fields = [{ name: "n", type: "decimal", mask, decimalSymbol: ",", groupingSymbol: ".", alsoAccept }];
  const { rows, rejected } = await read("n\n12.50\n1.250\n1,250\n1.250,50\n7\n3,5\n", { separator: ";", fields });
  expect([rows.flat().map(Number), rejected.length]).toEqual([[12.5, 1250.5, 7, 3.5], 2]);
});

test("whole numbers that are text only for their length are ordered by value", async () => {
  const long = "4609627696157796";
  const { fields, rows } = await read(`v\n99\n${long}\n-5\n-40\n100\n`);
  const after = async (type, settings) => (await runStep(type, settings, { input: { fields, rows } })).rows;
  const aggregates = ["minimum", "maximum"].map((name) => ({ name, function: name, field: "v" }));
  expect(await after("group-by", { aggregates })).toEqual([["-40", long]]);
  expect((await after("sort", { by: [{ field: "v" }] })).flat()).toEqual(["-40", "-5", "99", "100", long]);
  const ranked = await after("window", { order: [{ field: "v" }], values: [{ name: "r", function: "rank" }] });
  expect(ranked.map(([, rank]) => rank)).toEqual([3, 5, 2, 1, 4]);
  expect((await after("filter", { condition: "v > '99'" })).flat()).toEqual([long, "100"]);
  expect((await read("v\n01\n0101\n02\n")).fields).toEqual([{ name: "v", type: "text" }]);
});

test("a value's = and quotes can be kept", async () => {
  expect((await read('id,ref\n1,="007"\n', { keepFormulas: true })).rows).toEqual([[1, '="007"']]);
});

test.for(["xsi", "i"])("an element that is %s:nil is null, and an empty one is not", async (prefix) => {
  const rows = `<c><id>1</id><mail ${prefix}:nil="true"/></c><c><id>2</id><mail/></c><c><id>3</id><mail>a</mail></c>`;
  const files = { "a.xml": `<r xmlns:${prefix}="http://www.w3.org/2001/XMLSchema-instance">${rows}</r>` };
  expect((await runStep("xml-input", { file: "a.xml" }, { files })).rows).toEqual([
    [1, null],
    [2, ""],
    [3, "a"],
  ]);
});

onDatabases((type) =>
  test("long headings that start alike get a column each, in every run", async () => {
    const { step, sql, table } = await testDatabase(type);
    const heading = "Sehr lange Überschrift für die Umsätze des ersten Quartals im Jahr";
    const input = { fields: { [`${heading} 2023`]: "integer", [`${heading} 2024`]: "integer" }, rows: [[1, 2]] };
    for (const _ of [1, 2]) await step("table-output", { table, createTable: true }, { input });
    expect((await sql(`SELECT * FROM ${table}`)).join(" ")).toBe("1,2 1,2");
  }),
);
