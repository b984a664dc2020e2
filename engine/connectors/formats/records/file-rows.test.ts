import * as sheetjs from "@e965/xlsx";
import { expect, test } from "vitest";
import { runStep } from "../../../testing/run.ts";

test.each(["text-file-input", "json-input"])("in %s, a name that leads to no file fails only its row", async (type) => {
  const input = { fields: { path: "text" }, rows: [[null], ["gone"], ["x".repeat(5000)], ["in"], ["in/a"]] };
  const files = { "in/a": type === "json-input" ? '[{"n":1}]' : "n\n1\n" };
  const settings = { fileField: "path", keepInput: true, fields: [{ name: "n", type: "integer" }] };
  const { rows, rejected } = await runStep(type, settings, { files, input });
  expect(rows).toEqual([["in/a", 1]]);
  expect(rejected).toEqual(
    ["it is empty", "no such file", "too long", "a folder"].map((each) => expect.stringContaining(each)),
  );
});

test("the fields about a row's place keep their types in a rejected row", async () => {
  const book = sheetjs.utils.book_new(sheetjs.utils.aoa_to_sheet([["n"], [1], ["call us"]]), "One");
  const files = { "a.xlsx": sheetjs.write(book, { bookType: "xlsx", type: "buffer" }) };
  const settings = { file: "a.xlsx", sheetField: "sheet", rowField: "row", fields: [{ name: "n", type: "integer" }] };
  const { rows, rejectedFields } = await runStep("excel-input", settings, { files });
  expect(rows).toEqual([[1, "One", 2]]);
  expect(rejectedFields.slice(0, 3).map(({ type }) => type)).toEqual(["text", "text", "integer"]);
});

test("the rows of many small files keep their order, their places and their failures", async () => {
  const numbers = [...Array(300).keys()];
  const isBad = (number) => number % 70 === 3;
  const nameOf = (number) => `${String(number).padStart(3, "0")}.csv`;
  const files = Object.fromEntries(numbers.map((n) => [nameOf(n), `n,t\n${n},\n${isBad(n) ? `x${n}` : -n},""\n`]));
  const fields = [{ name: "n", type: "integer" }, { name: "t" }];
  const settings = { file: "*.csv", fields, fileFields: [{ name: "file", value: "name" }] };
  const { rows, rejected } = await runStep("text-file-input", settings, { files, batchRows: 100 });
  const rowsOf = (n) => [[n, null, nameOf(n)], ...(isBad(n) ? [] : [[0 - n, "", nameOf(n)]])];
  expect(rows).toEqual(numbers.flatMap(rowsOf));
  expect(rejected).toEqual(numbers.filter(isBad).map((n) => expect.stringContaining(`"x${n}"`)));
});
