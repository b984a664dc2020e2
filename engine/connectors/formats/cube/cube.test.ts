// Kettle 9.4 wrote the files in fixtures/, in UTC.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { ktr } from "../../../testing/kettle.ts";
import { runStep, runTestFlow } from "../../../testing/run.ts";

const recorded = (name) => readFileSync(join(import.meta.dirname, "fixtures", `${name}.cube`));
const conventions = { zone: "UTC" };
const read = (bytes, settings = {}) =>
  runStep("cube-input", { file: "a.cube", ...settings }, { files: { "a.cube": bytes }, conventions });

const rows = [
  [
    "café",
    "9007199254740993",
    1.5,
    "12345678901234567890.50",
    "2024-03-09T10:11:12.345",
    "1969-12-31T23:59:59.123456",
    true,
  ],
  [null, 2, null, null, null, null, false],
  ["tea", -3, -0.5, "0.00000001", "1950-01-01T00:00:00", "2024-01-01T00:00:00.000001", null],
];

test("Kettle's types are read", async () => {
  const result = await read(recorded("types"));
  expect(result.rows).toEqual(rows);
  expect(result.fields[5]).toMatchObject({ name: "ts", type: "datetime", scale: 6 });
  expect((await read(recorded("types"), { fields: [{ name: "n" }], limit: 2 })).rows).toEqual([
    ["9007199254740993"],
    [2],
  ]);
});

test("values that lazy conversion left as text are read by their masks", async () => {
  expect((await read(recorded("lazy"))).rows).toEqual([
    ["x", 1204.5, "2024-03-09T00:00:00"],
    [null, null, null],
  ]);
});

test("Kettle's two steps are imported, and rows are written as it writes them", async () => {
  const copy = ktr([
    { name: "Read", type: "CubeInput", file: { name: "a.cube" }, limit: 0, addfilenameresult: "N" },
    { name: "Write", type: "CubeOutput", file: { name: "b.cube", do_not_open_newfile_init: "N" } },
  ]);
  const { folder, fields } = await runTestFlow(copy, { files: { "a.cube": recorded("types") } });
  expect(fields("Read")[4].mask).toBe("yyyy-MM-dd HH:mm:ss.SSS");
  const [ours, kettles] = [readFileSync(join(folder, "b.cube")), recorded("types")].map((bytes) => gunzipSync(bytes));
  // Java spells the smallest decimal with an exponent.
  const firstRows = (bytes) => bytes.subarray(bytes.indexOf("café"), bytes.indexOf("tea"));
  expect(firstRows(ours)).toEqual(firstRows(kettles));
  expect((await read(gzipSync(ours))).rows).toEqual(rows);
});

test.for(["3", "5", "7"])("the form of version %s is told from one field and many rows", async (version) => {
  const input = {
    fields: { v: "text" },
    rows: Array.from({ length: 9000 }, (_, row) => [row % 3 ? `row ${row}` : null]),
  };
  const { folder } = await runStep("cube-output", { file: "a.cube", version }, { input });
  expect((await runStep("cube-input", { file: "a.cube" }, { folder })).rows).toEqual(input.rows);
  const numbers = { fields: { v: "integer" }, rows: input.rows.map((_, row) => [row]) };
  await runStep("cube-output", { file: "b.cube", version }, { input: numbers, folder });
  expect((await runStep("cube-input", { file: "b.cube" }, { folder })).rows).toEqual(numbers.rows);
});

test("a value that Kettle cannot hold fails its row, and no other", async () => {
  const input = { fields: { at: "datetime" }, rows: [["2024-01-01T00:00:00.000001"], ["2024-01-01T00:00:00.001"]] };
  const { folder, rejected } = await runStep("cube-output", { file: "a.cube", version: "3" }, { input });
  expect(rejected).toEqual([expect.stringContaining("is finer than the milliseconds")]);
  expect((await runStep("cube-input", { file: "a.cube" }, { folder })).rows).toEqual([input.rows[1]]);
});

const plain = gunzipSync(recorded("types"));
const withBytes = (at, ...bytes) =>
  gzipSync(Buffer.concat([plain.subarray(0, at), Buffer.from(bytes), plain.subarray(at + bytes.length)]));

test.for([
  ["Cannot read a.cube as gzip", Buffer.from("a,b\n1,2\n")],
  ["Cannot read a.cube as gzip", recorded("types").subarray(0, -9)],
  ["a.cube is empty", gzipSync("")],
  ["is not a serialised file of Kettle", gzipSync("a,b\n1,2\n")],
  ["is not a serialised file of Kettle", gzipSync(plain.subarray(0, 100))],
  ["a.cube is cut off in the middle of row 3", gzipSync(plain.subarray(0, -3))],
  ["a.cube is damaged at row 3: a value claims to be", withBytes(plain.indexOf("tea") - 4, 127)],
  ["a.cube is damaged at row 3: some text is not UTF-8", withBytes(plain.indexOf("tea"), 255)],
])("a damaged file is refused: %s", async ([message, bytes]) => {
  expect((await read(bytes)).error?.message).toContain(message);
});
