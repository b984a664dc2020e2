import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as sheetjs from "@e965/xlsx";
import { describe, expect, test } from "vitest";
import { everyField, everyType } from "../../../testing/every-type.ts";
import { runStep, runTestFlow } from "../../../testing/run.ts";
import { scratch } from "../../../testing/scratch.ts";
import { parseSettings } from "../../../sdk/parse-settings.ts";
import { parseFlow } from "../../../storage/repositories/flow-file.ts";
import { chain } from "../../../testing/faults.ts";
import step from "./excel-output.ts";

const table = (...values) => ({
  fields: { a: typeof values[0] === "number" ? "integer" : "text" },
  rows: values.map((value) => [value]),
});
const open = (folder, file) => sheetjs.read(readFileSync(join(folder, file)), { cellNF: true });
const valuesIn = (book) =>
  Object.fromEntries(
    book.SheetNames.map((name) => [name, sheetjs.utils.sheet_to_json(book.Sheets[name], { header: 1 }).flat()]),
  );

describe.each(["a.xlsx", "a.xls"])("%s", (file) => {
  const write = (input, settings = {}, folder = scratch()) =>
    runStep("excel-output", { file, ...settings }, { input, folder });

  test("gives back every type, and rejects text that a cell cannot hold", async () => {
    const rows = everyType.rows.map((row, index) =>
      index === 0 ? row.with(6, "2024-01-31T10:00:00.123").with(7, null) : row,
    );
    const written = await write({ ...everyType, rows });
    expect(written.rejected).toEqual(["text is longer than the 32,767 characters that a cell holds"]);
    const fields = everyField.with(8, { name: "binary", type: "text" });
    expect((await runStep("excel-input", { file, fields }, { folder: written.folder })).rows).toEqual(rows.slice(0, 2));
  });

  test("writes a long fraction as a number where extra digits are dropped, but not a long whole number", async () => {
    const input = { fields: { a: "decimal" }, rows: [["3.33333333333333333333"], ["12345678901234567890"]] };
    const cells = async (conventions) => {
      const { folder } = await runStep("excel-output", { file }, { input, folder: scratch(), conventions });
      return Object.values(valuesIn(open(folder, file)))[0].slice(1);
    };
    expect(await cells({ extraDigits: "drop" })).toEqual([10 / 3, "12345678901234567890"]);
    expect(await cells({})).toEqual(["3.33333333333333333333", "12345678901234567890"]);
  });

  const gridOf = (book, name) => sheetjs.utils.sheet_to_json(book.Sheets[name], { header: 1, defval: null });
  const pair = {
    fields: { x: "integer", y: "text" },
    rows: [
      [7, null],
      [8, "new"],
    ],
  };
  function withForm(name) {
    const book = sheetjs.utils.book_new();
    const form = sheetjs.utils.aoa_to_sheet([["Title", "b", "c", "d"], [1, 2, 3, 4], [5, 6, 7, 8], ["End"]]);
    form.B2.z = "0.00";
    sheetjs.utils.book_append_sheet(book, form, "Form");
    return scratch({ [name]: sheetjs.write(book, { type: "buffer", bookType: file.slice(2) }) });
  }
  const placed = { header: false, firstRow: 2, firstColumn: 2 };
  const filled = [
    ["Title", "b", "c", "d"],
    [1, 7, null, 4],
    [5, 8, "new", 8],
    ["End", null, null, null],
  ];

  test.each([
    [file, { existing: "overwrite" }],
    [`form-${file}`, { template: `form-${file}`, templateRows: "over" }],
    [file, { existing: "overwrite", keepStyles: true, fields: [{ name: "x", format: "0" }, { name: "y" }] }],
  ])("rows go over the cells of %s, whose formats stay, with %j", async (name, settings) => {
    const { folder, status, log } = await write(pair, { sheet: "Form", ...placed, ...settings }, withForm(name));
    expect(status, log).toBe("success");
    expect(gridOf(open(folder, file), "Form")).toEqual(filled);
    expect(open(folder, file).Sheets.Form.B2.z).toBe("0.00");
  });

  test("nulls may leave their cells", async () => {
    const settings = { sheet: "Form", ...placed, existing: "overwrite", skipNulls: true };
    const { folder } = await write(pair, settings, withForm(file));
    expect(gridOf(open(folder, file), "Form")[1]).toEqual([1, 7, 3, 4]);
  });

  test("a template's sheet is replaced, or copied and hidden", async () => {
    const template = `form-${file}`;
    const { folder } = await write(
      table("x"),
      { sheet: "Form", template, templateRows: "replace" },
      withForm(template),
    );
    expect(valuesIn(open(folder, file))).toEqual({ Form: ["a", "x"] });
    const copied = await write(
      pair,
      { sheet: "May", template, modelSheet: "Form", hideModel: true, ...placed },
      folder,
    );
    expect(copied.error).toBeUndefined();
    const book = open(folder, file);
    expect(gridOf(book, "May")).toEqual(filled);
    expect(gridOf(book, "Form")[1]).toEqual([1, 2, 3, 4]);
    expect(book.Workbook.Sheets.map(({ Hidden }) => Hidden)).toEqual([1, 0]);
    expect((await write(pair, { modelSheet: "Other" }, folder)).log).toContain("no sheet Other to copy");
  });

  test("a footer repeats the headings", async () => {
    const { folder } = await write(table(1, 2), { footer: true });
    expect(valuesIn(open(folder, file))).toEqual({ Sheet1: ["a", 1, 2, "a"] });
  });

  test("text stays text, however it starts and however long it is", async () => {
    const texts = ["=1+1", "@SUM(A1)", "007", "_x0041_", "bell\x07", "é".repeat(20_000), "😀".repeat(9000), "end"];
    const book = open((await write(table(...texts))).folder, file);
    expect(valuesIn(book)).toEqual({ Sheet1: ["a", ...texts] });
    expect(book.Sheets.Sheet1.A2).toMatchObject({ t: "s" });
    expect(book.Sheets.Sheet1.A2.f).toBeUndefined();
  });

  if (file === "a.xls")
    test("the first text is in the record that counts the texts", async () => {
      const bytes = readFileSync(join((await write(table("x"))).folder, file));
      expect(bytes.toString("hex")).toContain(["fc001000", "02000000", "02000000", "01000061", "01000078"].join(""));
    });

  test("a decimal comes back with the zeros of its scale", async () => {
    const fields = [{ name: "net", type: "decimal", scale: 2 }];
    const folder = scratch({ "in.csv": "net\n4000.10\n7\n" });
    const copy = (From, To) => runTestFlow(parseFlow(chain({ From, To }), "a.transform.yaml").flow, { folder });
    await copy({ type: "text-file-input", file: "in.csv", fields }, { type: "excel-output", file });
    await copy({ type: "excel-input", file }, { type: "text-file-output", file: "out.csv" });
    expect(readFileSync(join(folder, "out.csv"), "utf8").split(/\s+/)).toEqual(["net", "4000.10", "7.00", ""]);
  });

  test("dates and masks become cell formats", async () => {
    const input = { fields: { day: "datetime", n: "float" }, rows: [["2024-01-31T12:00:00", 1204.5]] };
    const { folder } = await write(input, {
      fields: [
        { name: "day", format: "dd/MM/yyyy HH:mm" },
        { name: "n", format: "#,##0.00" },
      ],
      firstRow: 2,
      firstColumn: 2,
    });
    const { B3, C3 } = open(folder, file).Sheets.Sheet1;
    expect([B3.v, B3.w, C3.w]).toEqual([45322.5, "31/01/2024 12:00", "1,204.50"]);
  });

  test("adds rows and sheets to another program's workbook, and keeps the rest", async () => {
    const book = sheetjs.utils.book_new();
    sheetjs.utils.book_append_sheet(book, sheetjs.utils.aoa_to_sheet([["a"], ["old"]]), "Log");
    sheetjs.utils.book_append_sheet(book, sheetjs.utils.aoa_to_sheet([[{ t: "n", v: 0.5, z: "0.0%" }]]), "Kept");
    const folder = scratch({ [file]: sheetjs.write(book, { bookType: file.slice(2), type: "buffer", bookSST: true }) });
    await write(table("x"), { sheet: "log", existing: "append" }, folder);
    await write(table("y"), { sheet: "Log", existing: "append" }, folder);
    await write(table(1), { sheet: "New & é", existing: "sheet" }, folder);
    await write(table(2), { sheet: "New & é", existing: "sheet" }, folder);
    expect(valuesIn(open(folder, file))).toEqual({ Log: ["a", "old", "x", "y"], Kept: [0.5], "New & é": ["a", 2] });
    expect(open(folder, file).Sheets.Kept.A1.w).toBe("50.0%");
    await write(table("z"), { file: `b${file}`, sheet: "Log", template: file }, folder);
    expect(valuesIn(open(folder, `b${file}`)).Log).toEqual(["a", "old", "x", "y", "z"]);
    expect(readdirSync(folder)).toHaveLength(2);
  });

  test("steps write a sheet each, but never one sheet twice", async () => {
    const run = (second) =>
      runTestFlow(
        `{ samovar: 1, name: two, steps: [{ name: in, type: dummy }, { name: one, type: excel-output, file: ${file}, sheet: One },
          { name: two, type: excel-output, file: ${file}, sheet: ${second} }], hops: [{ from: in, to: one }, { from: in, to: two }] }`,
        { feeds: { in: table(1) } },
      );
    expect(valuesIn(open((await run("Two")).folder, file))).toEqual({ One: ["a", 1], Two: ["a", 1] });
    const twice = await run("One");
    expect(twice.error.message).toContain("would be written twice");
    expect(readdirSync(twice.folder).filter((name) => name.includes(".xls"))).toEqual([]);
  });

  test("a full sheet is an error, and files can be split", async () => {
    const full = await write(table(1, 2), { firstRow: file === "a.xls" ? 65_535 : 1_048_575 });
    expect(full.error.message).toMatch(/a sheet holds (65,536|1,048,576) rows/);
    const { folder } = await write(table(1, 2, 3), { splitRows: 2 });
    expect(readdirSync(folder).map((name) => valuesIn(open(folder, name)).Sheet1)).toEqual([
      ["a", 1, 2],
      ["a", 3],
    ]);
  });

  test("leaves a file alone that is no workbook", async () => {
    const folder = scratch({ [file]: "notes" });
    expect((await write(table(1), { existing: "append" }, folder)).status).toBe("failure");
    expect(readFileSync(join(folder, file), "utf8")).toBe("notes");
  });
});

test.each(["a/b", "x".repeat(32), "'quoted'"])("the sheet name %s is refused before any fields are known", (sheet) => {
  expect(parseSettings(step.settings, { file: "a.xlsx", sheet }).errors[0].message).toContain("at most 31 characters");
});
