import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import * as sheetjs from "@e965/xlsx";
import { describe, expect, test } from "vitest";
import { runStep, runTestFlow } from "../../../testing/run.ts";
import { scratch } from "../../../testing/scratch.ts";
import { xlsxOf } from "../../../testing/workbooks.ts";

const input = { fields: { credit: "text", debit: "integer" }, rows: [['a,"b"\nc', 2]] };
const CELL = '"a,""b""\nc"';
const sheetOf = (folder, file, name = "Sheet1") =>
  sheetjs.utils.sheet_to_json(sheetjs.read(readFileSync(join(folder, file))).Sheets[name], { header: 1 });

describe("Text file output", () => {
  async function append(before, settings = {}) {
    const { file = "out.csv" } = settings;
    const result = await runStep(
      "text-file-output",
      { file, append: true, ...settings },
      { input, files: { [file]: before } },
    );
    const bytes = readFileSync(join(result.folder, file));
    return { ...result, bytes, text: String(file.endsWith(".gz") ? gunzipSync(bytes) : bytes) };
  }

  test.for([
    ["debit,credit\n1,0\n", {}, `2,${CELL}\n`],
    ['\uFEFF"Debit", CREDIT\r\n1,0', {}, `\r\n2,${CELL}\r\n`],
    ["Accounts\n\ndebit,credit\n", {}, `2,${CELL}\n`],
    ["debit,credit\n", { header: false }, `2,${CELL}\n`],
    ["debit,credit\n", { footer: true }, `2,${CELL}\ndebit,credit\n`],
    ['debit,"two\nlines"\n', { fields: [{ name: "credit", heading: "two\nlines" }, { name: "debit" }] }, `2,${CELL}\n`],
    ["HEAD,1,credit\n", { header: false }, `${CELL},2\n`],
    ["debit,credit\n", { appendBy: "position" }, `${CELL},2\n`],
    ["\uFEFF", {}, `credit,debit\n${CELL},2\n`],
  ])("values go under their headings: %j", async ([before, settings, added]) => {
    expect((await append(before, settings)).text).toBe(before + added);
  });

  test("a gzip file's headings and open last line are seen too", async () => {
    expect((await append(gzipSync("debit,credit\n1,0"), { file: "o.csv.gz" })).text).toBe(
      `debit,credit\n1,0\n2,${CELL}\n`,
    );
    expect((await append(gzipSync(""), { file: "o.csv.gz" })).text).toBe(`credit,debit\n${CELL},2\n`);
  });

  const widths = [
    { name: "debit", width: 6 },
    { name: "debit", heading: "again", width: 6 },
  ];
  test.for([
    ["credit\n1\n", {}],
    ["credit,debit,note\n", {}],
    ["credit,debit,note\n", { header: false }],
    ["credit,amount\n", {}],
    ["1,0\n", {}],
    ["again debit \n", { format: "fixed", fields: widths }],
  ])("other columns are refused, with a fix: %j", async ([before, settings]) => {
    const { error, text } = await append(before, settings);
    expect([text, error.message]).toEqual([
      before,
      expect.stringContaining("Cannot add rows to out.csv: its columns are"),
    ]);
    expect((await append(before, { ...settings, ...error.fixes[0].settings })).status).toBe("success");
  });

  test.each([
    ["credit;debit\n", {}, { separator: ";" }],
    ["a\t1\n", { header: false }, { separator: "\t" }],
    [Buffer.from(`credit,debit\n${"x,1\n".repeat(50_000)}N\xfcrnberg,2\n`, "latin1"), {}, { encoding: "windows-1252" }],
    ["credit,debit\nKöln,1\n", { encoding: "windows-1252" }, { encoding: "UTF-8" }],
  ])("another separator or encoding is refused, with a fix: %#", async (before, settings, fix) => {
    const { error, bytes } = await append(before, settings);
    expect([bytes.equals(Buffer.from(before)), error.fixes[0].settings]).toEqual([true, fix]);
    expect((await append(before, { ...settings, ...fix })).status).toBe("success");
  });

  test.for([
    ["amt;day\r\n3,50;13.03.2024\r\n", ";", "1,25;14.03.2024\r\n"],
    ["day,amt\n03/13/2024,5%\n", ",", "03/14/2024,125%\n"],
  ])("numbers and dates are added only as the file spells them: %j", async ([before, separator, added]) => {
    const run = (settings) =>
      runStep(
        "text-file-output",
        { file: "o.csv", append: true, separator, ...settings },
        {
          input: { fields: { day: "date", amt: "decimal" }, rows: [["2024-03-14", "1.25"]] },
          files: { "o.csv": before },
        },
      );
    const { error } = await run();
    const { folder } = await run(error.fixes[0].settings);
    expect(readFileSync(join(folder, "o.csv"), "utf8")).toBe(before + added);
  });

  test("rows below a total are warned of", async () => {
    expect((await append("credit,debit\na,1\nTotal,1\n")).log).toContain("looks like a total");
  });

  test("a file in another encoding is refused, with a fix", async () => {
    const before = Buffer.from("\uFEFFdebit,credit\n", "utf16le");
    const { error } = await append(before);
    expect((await append(before, error.fixes[0].settings)).bytes.toString("utf16le")).toBe(
      `\uFEFFdebit,credit\n2,${CELL}\n`,
    );
  });

  test("of two steps that append to a new file, the second follows the first", async () => {
    const out = "type: text-file-output, file: out.csv, append: true";
    const { folder } = await runTestFlow(
      `{ samovar: 1, name: two, steps: [{ name: in, type: dummy }, { name: one, ${out} },
        { name: two, ${out}, fields: [{ name: debit }, { name: credit }] }], hops: [{ from: in, to: one }, { from: in, to: two }] }`,
      { feeds: { in: { ...input, rows: [["x", 2]] } } },
    );
    expect(["credit,debit\nx,2\nx,2\n", "debit,credit\n2,x\n2,x\n"]).toContain(
      readFileSync(join(folder, "out.csv"), "utf8"),
    );
  });
});

test.for(['[\n{"a":1}\n]\n', '{\n  "a": 1\n}\n', "a,b\n"])("JSON Lines are not added to %j", async (before) => {
  const { error, folder } = await runStep(
    "json-output",
    { file: "o.jsonl", append: true },
    { input, files: { "o.jsonl": before } },
  );
  expect([error.message, readFileSync(join(folder, "o.jsonl"), "utf8")]).toEqual([
    expect.stringContaining("on each line"),
    before,
  ]);
});

describe.each(["a.xlsx", "a.xls"])("%s", (file) => {
  const row = { ...input, rows: [["x", 2]] };
  async function append(rows, settings = {}) {
    const book = sheetjs.utils.book_new();
    sheetjs.utils.book_append_sheet(book, sheetjs.utils.aoa_to_sheet(rows), "Sheet1");
    const files = {
      [settings.template ?? file]: sheetjs.write(book, { bookType: file.slice(2), type: "buffer", bookSST: true }),
    };
    const result = await runStep("excel-output", { file, existing: "append", ...settings }, { input: row, files });
    return result.error?.message ?? sheetOf(result.folder, file).at(-1);
  }

  test("values go under their headings, and other columns are refused", async () => {
    const template = `t${file}`;
    expect(await append([["Accounts"], ["Debit", "Credit", "My notes"]])).toEqual([2, "x"]);
    expect(await append([["debit", "credit"]], { template })).toEqual([2, "x"]);
    expect(await append([["Money in", "Money out"]], { template })).toEqual(["x", 2]);
    expect(await append([["debit", "credit"]], { appendBy: "position" })).toEqual(["x", 2]);
    expect(await append([["credit", "amount"]])).toContain('its columns are "credit, amount"');
    expect(await append([["credit", "note", "debit"]], { template })).toContain("its columns are");
  });

  test("runs at once keep each other's rows and sheets", async () => {
    const folder = scratch();
    const write = (settings, debit) =>
      runStep("excel-output", { file, ...settings }, { input: { ...input, rows: [["x", debit]] }, folder });
    await Promise.all([
      ...[1, 2, 3].map((debit) => write({ existing: "append", sheet: "Sheet1" }, debit)),
      ...["A", "B"].map((sheet) => write({ existing: "sheet", sheet }, 9)),
    ]);
    expect(
      sheetOf(folder, file)
        .map(([, debit]) => String(debit))
        .sort((one, other) => one.localeCompare(other)),
    ).toEqual(["1", "2", "3", "debit"]);
    expect([sheetOf(folder, file, "A")[1], sheetOf(folder, file, "B")[1], readdirSync(folder)]).toEqual([
      ["x", 9],
      ["x", 9],
      [file],
    ]);
  });
});

test.for(["o.csv", "o.csv.gz"])("runs that append to %s at once leave whole rows under one header", async (file) => {
  const folder = scratch();
  const rowsOf = (letter) => Array.from({ length: 3000 }, () => [letter.repeat(1000), 1]);
  await Promise.all(
    ["a", "b", "c"].map((letter) =>
      runStep("text-file-output", { file, append: true }, { input: { ...input, rows: rowsOf(letter) }, folder }),
    ),
  );
  const bytes = readFileSync(join(folder, file));
  const [header, ...lines] = String(file.endsWith(".gz") ? gunzipSync(bytes) : bytes)
    .trimEnd()
    .split("\n");
  expect([header, lines.length, new Set(lines).size, readdirSync(folder)]).toEqual(["credit,debit", 9000, 3, [file]]);
});

test("a workbook's rows go to the sheet with their headings, into its formatted rows and its table", async () => {
  const text = (at, value) => `<c r="${at}" t="inlineStr"><is><t>${value}</t></is></c>`;
  const empty = (row) => `<row r="${row}"><c r="A${row}" s="1"/><c r="C${row}" s="1"/></row>`;
  const book = await xlsxOf(
    `<row r="1">${text("A1", "credit")}${text("B1", "debit")}</row><row r="2">${text("A2", "x")}</row>${empty(3)}${empty(4)}`,
    {
      "xl/_rels/one.xml.rels": '<Relationships><Relationship Id="t" Type="x/table" Target="t.xml"/></Relationships>',
      "xl/t.xml": '<table ref="A1:B2"><autoFilter ref="A1:B2"/></table>',
    },
  );
  const settings = { file: "b.xlsx", existing: "append" };
  const { folder } = await runStep("excel-output", settings, { input, files: { "b.xlsx": book } });
  const zip = sheetjs.CFB.read(readFileSync(join(folder, "b.xlsx")), { type: "buffer" });
  const part = (name) => Buffer.from(sheetjs.CFB.find(zip, `/${name}`).content).toString();
  expect(part("xl/workbook.xml")).not.toContain("Sheet1");
  expect(part("xl/t.xml")).toBe('<table ref="A1:B3"><autoFilter ref="A1:B3"/></table>');
  expect(part("xl/one.xml")).toMatch(
    /<row r="3"><c r="A3" s="1" t=[^]*<v>2<\/v><\/c><c r="C3" s="1"\/><\/row><row r="4">/,
  );
  expect(part("xl/one.xml").match(/<row /g)).toHaveLength(4);
});
