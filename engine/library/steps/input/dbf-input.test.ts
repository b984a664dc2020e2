import { expect, test } from "vitest";
import { dbfOf } from "../../../testing/dbf.ts";
import { runStep } from "../../../testing/run.ts";

const columns = [
  ["NAME", "C", 4],
  ["PRICE", "N", 5, 2],
  ["DAY", "D", 8],
  ["OK", "L", 1],
  ["NOTE", "M", 10],
  ["ID", "I", 4],
];
const rows = [
  " K\x84se 1.5020240131T         1\x07\0\0\0",
  "*gone 1.5020240131T          \0\0\0\0",
  "                  ?          \xff\xff\xff\xff",
  " bad *****20240131F          \0\0\0\0",
];
const files = { "a.dbf": dbfOf(columns, rows, 2), "A.DBT": `${"\0".repeat(512)}a memo\x1a\x1a` };
const read = (more = {}, settings = {}) =>
  runStep("dbf-input", { file: "a.dbf", ...settings }, { files: { ...files, ...more } });

test("reads the types, the stated encoding and memos, and leaves out deleted rows", async () => {
  const result = await read();
  expect(result.rows).toEqual([
    ["Käse", "1.50", "2024-01-31", true, "a memo", 7],
    [null, null, null, null, null, -1],
  ]);
  expect(result.rejected).toEqual([expect.stringContaining('PRICE "*****" is not a decimal')]);
  expect((await read({ "a.cpg": "1251" }, { fields: [{ name: "name" }], limit: 1 })).rows).toEqual([["K„se"]]);
});

test("a file that is cut short, or in another encoding, says so", async () => {
  expect((await read({ "a.dbf": files["a.dbf"].subarray(0, -5) })).error.message).toContain("cut short");
  expect((await read({ "A.DBT": "\0" })).error.message).toContain("its memo file is cut short");
  expect((await read({ "a.dbf": dbfOf(columns, rows) })).error.message).toContain("Set Encoding");
});
