import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as sheetjs from "@e965/xlsx";
import { expect, test } from "vitest";
import { runStep, runTestFlow } from "../../../testing/run.ts";

/** What a file becomes on its way through some steps into another. */
async function through(content, { read = "", steps = [], ...options } = {}) {
  const all = [`type: text-file-input, file: in.csv, ${read}`, ...steps, "type: text-file-output, file: out.csv"];
  const flow = `samovar: 1
steps: [${all.map((step, index) => `{ name: s${index}, ${step} }`).join()}]
hops: [${all
    .slice(1)
    .map((_, index) => `{ from: s${index}, to: s${index + 1} }`)
    .join()}]`;
  const { folder, error } = await runTestFlow(flow, { files: { "in.csv": content }, ...options });
  return error?.message ?? readFileSync(join(folder, "out.csv"), "utf8");
}

const filler = ",".repeat(9);
/** A column that has `usual` values throughout the sample, and then `late`. */
const afterSample = (usual, late) => `v,a,b,c,d,e,f,g,h,i\n${`${usual}${filler}\n`.repeat(25_000)}${late}${filler}\n`;

test.each([
  "id,version,icd\n1,1.1,250.0\n2,1.10,250.00\n3,1.2,250\n4,1.20,401.9\n",
  "id,x\n1,1.5\n2,-2.250\n3,3.10\n4,4\n5,0.00\n6,12345678901234567890.10\n",
])("%j is copied digit for digit, also through a filter and a sort", async (content) => {
  const steps = ["type: filter, condition: id > 0", "type: sort, by: [{ field: id }]"];
  expect(await through(content)).toBe(content);
  expect(await through(content, { steps, batchRows: 2, memory: 1 })).toBe(content);
});

test.each([
  ["1.1", "1.10"],
  ["1.10", "1.1"],
  ["1.10", "2"],
])("after a sample of %s, %s keeps its digits", async (usual, late) => {
  const content = afterSample(usual, late);
  expect(await through(content, { threads: 2, alwaysThreaded: true })).toBe(content);
});

test.each([
  ["12", "+4930123", "plus sign"],
  ["12", "12E3", "letter"],
  ["12", " 007", "leading zeros"],
  ["1e-300", "123456789.123456789", "more digits than a float holds"],
])("after a sample of %s, %s fails its row", async (usual, late, reason) => {
  expect(await through(afterSample(usual, late))).toContain(reason);
});

test("1.1 and 1.10 are two groups, unless they are amounts or are set to be the same", async () => {
  const typeOf = async (name, settings) => {
    const files = { "a.csv": `${name}\n1.1\n1.10\n` };
    return (await runStep("text-file-input", { file: "a.csv", ...settings }, { files })).fields[0].type;
  };
  expect([await typeOf("version"), await typeOf("price")]).toEqual(["text", "decimal"]);
  expect(await typeOf("version", { trailingZeros: "same" })).toBe("decimal");
  expect(await typeOf("price", { trailingZeros: "differ" })).toBe("text");
});

test("an exponent leaves the other numbers exact", async () => {
  expect(await through("id,x\n1,1e-3\n2,123456789.123456789\n")).toBe("id,x\n1,0.001\n2,123456789.123456789\n");
});

test("digits that a workbook stores as text stay text", async () => {
  const rows = [
    ["section", "id", "mixed", "amount"],
    ["1.1", "12", 1.1, 5],
    ["2.0", "13", "1.10", "7"],
  ];
  const book = sheetjs.utils.book_new(sheetjs.utils.aoa_to_sheet(rows), "One");
  const files = { "a.xlsx": sheetjs.write(book, { bookType: "xlsx", type: "buffer" }) };
  expect((await runStep("excel-input", { file: "a.xlsx" }, { files })).rows).toEqual([
    ["1.1", "12", "1.1", 5],
    ["2.0", "13", "1.10", 7],
  ]);
});

test("an output has one format for numbers and one for dates, however they were spelt when read", async () => {
  const number = 'type: decimal, mask: "#,##0.00", decimalSymbol: ","';
  const read = `fields: [{ name: a, ${number} }, { name: b }, { name: day, type: date, mask: dd.MM.yyyy }]`;
  const steps = [
    `type: select-fields, others: keep, fields: [{ field: b, ${number} }]`,
    "type: formula, formulas: [{ field: c, expression: a + b }]",
  ];
  expect(await through("a;b;day\n1.890,67;1.000,01;31.01.2024\n", { read, steps })).toBe(
    "a,b,day,c\n1890.67,1000.01,2024-01-31,2890.68\n",
  );
});
