import { expect, test } from "vitest";
import { runStep } from "../testing/run.ts";
import { xlsxOf } from "../testing/workbooks.ts";

const HALF = [expect.stringContaining("has half a character")];

test("half a character from a script fails its row", async () => {
  const input = { fields: { text: "text" }, rows: [["a😀"], ["😀a"]] };
  for (const cut of ["text.slice(0, 2)", "[text.slice(0, 2)]"]) {
    const settings = { script: `var cut = ${cut};`, fields: [{ name: "cut", type: "text" }] };
    expect(await runStep("javascript", settings, { input })).toMatchObject({ rows: [["😀a", "😀"]], rejected: HALF });
  }
});

test("so does one in a workbook, unless it may be replaced", async () => {
  const rows = ["name", "a_xD83D_", "_xD83D__xDE00_"].map(
    (text, at) => `<row r="${at + 1}"><c r="A${at + 1}" t="inlineStr"><is><t>${text}</t></is></c></row>`,
  );
  const files = { "in.xlsx": await xlsxOf(rows.join("")) };
  const read = (more) => runStep("excel-input", { file: "in.xlsx", header: true, ...more }, { files });
  expect(await read({})).toMatchObject({ rows: [["😀"]], rejected: HALF });
  expect((await read({ halfCharacters: "replace" })).rows).toEqual([["a\ufffd"], ["😀"]]);
});

test("and one in a properties file", async () => {
  const files = { "in.properties": "a=\\ud83d\nb=\\ud83d\\ude00\n" };
  const run = await runStep("properties-input", { file: "in.properties" }, { files });
  expect(run).toMatchObject({ rows: [["b", "😀"]], rejected: HALF });
});
