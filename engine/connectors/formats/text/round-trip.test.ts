import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { runStep, runTestFlow } from "../../../testing/run.ts";

const awkward = [
  "a",
  "b",
  "é",
  "日",
  "😀",
  " ",
  ",",
  ";",
  "|",
  "\t",
  '"',
  "'",
  "\n",
  "\r",
  "\r\n",
  "\\",
  "#",
  "§",
  "<>",
];
const text = fc.array(fc.constantFrom(...awkward), { maxLength: 12 }).map((parts) => parts.join(""));
const rows = fc.array(fc.tuple(fc.integer(), fc.option(text), fc.option(text)), { maxLength: 60 });
const types = { id: "integer", a: "text", b: "text" };
const fields = Object.entries(types).map(([name, type]) => ({ name, type }));

test("what is written is read back, in any dialect and however the file is cut", async () => {
  const dialect = fc.record({
    separator: fc.constantFrom(",", ";", "\t", "||", "§", " ", "|;|"),
    quote: fc.constantFrom('"', "'", "<>"),
    header: fc.boolean(),
    encoding: fc.constantFrom("UTF-8", "UTF-8", "UTF-16LE"),
    file: fc.constantFrom("a.csv", "a.csv", "a.csv", "a.csv.gz", "a.csv.zip"),
  });
  const writing = fc.record({
    lineEnd: fc.constantFrom("lf", "crlf", "cr"),
    quoting: fc.constantFrom("needed", "text", "all"),
    byteOrderMark: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(rows, dialect, writing, fc.constantFrom(1, 2, 5000), async (given, shared, own, batchRows) => {
      const { folder } = await runStep(
        "text-file-output",
        { ...shared, ...own },
        { input: { fields: types, rows: given } },
      );
      const read = await runStep("text-file-input", { ...shared, fields, skipLines: 0 }, { folder, batchRows });
      expect([read.status, read.rejected, read.rows]).toEqual(["success", [], given]);
    }),
    { numRuns: 120 },
  );
});

test("any bytes give the same rows or the same error, however the file is cut", async () => {
  const bytes = fc
    .array(fc.constantFrom(...awkward, ...awkward.slice(0, 3), "1", "2.5", ",", "\n", '","', "\0"), {
      maxLength: 400,
      size: "max",
    })
    .map((parts) => Buffer.from(parts.join("")));
  const settings = fc.record({
    encoding: fc.constantFrom("UTF-8", "ISO-8859-1"),
    escape: fc.constantFrom("", "\\"),
    comment: fc.constantFrom(undefined, "#"),
    fields: fc.constantFrom([], [{ name: "a" }, { name: "b" }]),
    match: fc.constant("position"),
    fileFields: fc.constant([{ name: "row", value: "row" }]),
  });
  await fc.assert(
    fc.asyncProperty(fc.oneof(bytes, bytes, bytes, fc.uint8Array()), settings, async (content, chosen) => {
      const read = async (batchRows, more) => {
        const given = { file: "a.csv", ...chosen, ...more };
        const { status, rows, rejected, error } = await runStep("text-file-input", given, {
          files: { "a.csv": content },
          batchRows,
        });
        if (status !== "success") expect(error.message).toMatch(/a\.csv line \d+|could have/);
        return status === "success" ? { rows, rejected } : status;
      };
      const whole = await read(5000);
      expect(await read(1)).toEqual(whole);
      expect(await read(1, { limit: 10_000 })).toEqual(whole);
    }),
    { numRuns: 100 },
  );
});

test("threads give what one thread gives, with quoted line breaks, bad rows and several files", async () => {
  const memos = [
    "plain",
    '"two\nlines"',
    '"looks like\n5,a row\n6,and another\n7,third"',
    '"""\r\n"""',
    `"${"long\n".repeat(400)}"`,
  ];
  const file = (seed) =>
    fc
      .sample(fc.constantFrom(...memos), { numRuns: 150, seed })
      .reduce((content, memo, row) => `${content}${row % 50 === 7 ? "bad" : row},${memo}\n`, "id,memo\n");
  const flow = `
samovar: 1
name: copy
steps:
  - name: Read
    type: text-file-input
    file: in-*.csv
    fields: [{ name: id, type: integer }, { name: memo }]
    fileFields: [{ name: file, value: name }, { name: row, value: row }, { name: own, value: row-in-file }]
    onError: set-aside
  - { name: Write, type: text-file-output, file: out.csv }
hops:
  - { from: Read, to: Write }
`;
  const run = async (options) => {
    const result = await runTestFlow(flow, {
      files: { "in-1.csv": file(1), "in-2.csv": "", "in-3.csv": file(2) },
      ...options,
    });
    return {
      ...result,
      seen: [result.rows("Read"), result.rejected("Read"), readFileSync(join(result.folder, "out.csv"), "utf8")],
    };
  };
  const [serial, threaded] = [await run({ threads: 1 }), await run({ threads: 3, batchRows: 3 })];
  expect(threaded.log).toContain("3 threads");
  expect(serial.rows("Read")).toHaveLength(294);
  expect(serial.rows("Read").at(-1).slice(2)).toEqual(["in-3.csv", 300, 150]);
  expect(threaded.seen).toEqual(serial.seen);
});
