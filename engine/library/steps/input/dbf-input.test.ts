import fc from "fast-check";
import { expect, test } from "vitest";
import { runStep } from "../../../testing/run.ts";

function table(columns, rows, mark = 0) {
  const header = Buffer.alloc(33 + columns.length * 32);
  header.set([3, 124, 1, 1, rows.length]);
  header.writeUInt16LE(header.length, 8);
  header.writeUInt16LE(rows[0].length, 10);
  header[29] = mark;
  header[header.length - 1] = 0x0d;
  columns.forEach(([name, letter, length, scale = 0], index) => {
    header.write(name.padEnd(11, "\0") + letter, 32 + index * 32);
    header.set([length, scale], 48 + index * 32);
  });
  return Buffer.concat([header, Buffer.from(rows.join(""), "latin1")]);
}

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
const files = { "a.dbf": table(columns, rows, 2), "A.DBT": `${"\0".repeat(512)}a memo\x1a\x1a` };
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
  expect((await read({ "a.dbf": table(columns, rows) })).error.message).toContain("Set Encoding");
});

test("damage gives rows or an error about the file, never a crash", async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(fc.nat(files["a.dbf"].length - 1), fc.nat(255)), { minLength: 4 }),
      async (changes) => {
        const damaged = Buffer.from(files["a.dbf"]);
        for (const [at, byte] of changes) damaged[at] = byte;
        expect((await read({ "a.dbf": damaged })).error?.message ?? "a.dbf").toContain("a.dbf");
      },
    ),
    { numRuns: 60 },
  );
});
