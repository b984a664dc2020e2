import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Tags } from "../../testing/kettle.ts";
import { kjb, ktr } from "../../testing/kettle.ts";
import { runStep, runTestFlow } from "../../testing/run.ts";
import { scratch } from "../../testing/scratch.ts";
import { importFlow } from "../importer/import-flow.ts";

const grid = (names: string[], ...rows: string[][]): Tags => ({
  name: "Rows",
  type: "DataGrid",
  fields: { field: names.map((name) => ({ name, type: "String" })) },
  data: { line: rows.map((item) => ({ item })) },
});

test("Mail validator gives a verdict and a cause", async () => {
  const addresses = ["ana.o'hara+x@mail.example.org", "ana@example", "a..b@example.org", ""];
  const check = {
    name: "Check",
    type: "MailValidator",
    emailfield: "mail",
    resultfieldname: "result",
    ResultAsString: "Y",
    emailValideMsg: "it's fine",
    emailNotValideMsg: "bad",
    errorsFieldName: "cause",
  };
  const { rows } = await runTestFlow(ktr([grid(["mail"], ...addresses.map((each) => [each])), check]));
  expect(rows("Check").map((row) => row.slice(1))).toEqual([
    ["it's fine", null],
    ["bad", "Malformed address ana@example!"],
    ["bad", "Malformed address a..b@example.org!"],
    ["bad", "Email address is empty!"],
  ]);
});

test("SQL file output quotes for its connection, and empties the table once", async () => {
  const file = { name: "out", extention: "sql", splitevery: 1 };
  const write = { name: "Write", type: "SQLFileOutput", connection: "db", table: "t", truncate: "Y", file };
  const connection = { name: "db", type: "SQLITE", database: "db.sqlite" };
  const { folder } = await runTestFlow(ktr([grid(["a b"], ["x'y"], ["z"]), write], { connection }));
  expect(["out_0.sql", "out_1.sql"].map((name) => readFileSync(join(folder, name), "utf8"))).toEqual([
    `DELETE FROM "t";\nINSERT INTO "t" ("a b") VALUES ('x''y');\n`,
    `INSERT INTO "t" ("a b") VALUES ('z');\n`,
  ]);
});

test("Parquet files have Hop's names, and are read in the listed types", async () => {
  const write = {
    name: "Write",
    type: "ParquetFileOutput",
    filename_base: "stock",
    filename_include_copy: "Y",
    filename_include_split: "Y",
    filename_split_size: 1000,
    compression_codec: "SNAPPY",
    fields: { field: { source_field: "n", target_field: "count" } },
  };
  const { folder } = await runTestFlow(ktr([grid(["n"], ["12"]), write]));
  const name = "stock-00-0001.parquet.snappy";
  expect(readdirSync(folder)).toContain(name);
  const fields = { field: { source_field: "count", target_field: "amount", target_type: "Integer" } };
  const hop = { name: "Read", type: "ParquetFileInput", filename_field: "path", fields };
  expect((await runTestFlow(ktr([grid(["path"], [name]), hop]), { folder })).rows("Read")).toEqual([[name, 12]]);
  const field = { path: "count", name: "amount", type: "Number" };
  const kettle = { name: "Read", type: "ParquetInput", file: { name }, fields: { field } };
  const copy = { name: "Copy", type: "ParquetOutput", filename: "copy", extension: "parquet", compression: "GZIP" };
  expect((await runTestFlow(ktr([kettle, copy]), { folder })).rows("Read")).toEqual([[12]]);
  expect(readdirSync(folder)).toContain("copy.parquet");
});

test("Add XML puts an attribute on an earlier element, and a value in the row's own", async () => {
  const field = [
    { name: "a", attribute: "Y", attributeParentName: "b" },
    { name: "b" },
    { name: "c", attribute: "Y", attributeParentName: "b" },
    { name: "a", element: "Row" },
  ];
  const add = {
    name: "Add",
    type: "AddXML",
    valueName: "xml",
    xml_repeat_element: "Row",
    file: { omitXMLheader: "Y" },
  };
  const { rows } = await runTestFlow(ktr([grid(["a", "b", "c"], ["1", "2", "3"]), { ...add, fields: { field } }]));
  expect(rows("Add")[0].at(-1)).toBe('<Row a="1"><b c="3">2</b>1</Row>');
});

test("EBCDIC is written and read", async () => {
  const input = { fields: { a: "text" }, rows: [["A[ä€"]] } as const;
  const settings = { file: "a.dat", encoding: "IBM01141" };
  const { folder } = await runStep("text-file-output", { ...settings, header: false }, { input });
  expect(readFileSync(join(folder, "a.dat"), "hex")).toBe("c163c09f15");
  const read = await runStep("text-file-input", { ...settings, header: false, fields: [{ name: "a" }] }, { folder });
  expect(read.rows).toEqual(input.rows);
});

test("what no run reaches does not make an import incomplete", async () => {
  const imported = (text: string) => importFlow(Buffer.from(text), join(scratch(), "flow"));
  const steps = [grid(["a"], ["1"]), { name: "Out", type: "Dummy" }, { name: "Idle", type: "InsertUpdate" }];
  const order = {
    hop: [
      { from: "Rows", to: "Out" },
      { from: "Out", to: "Idle", enabled: "N" },
    ],
  };
  const { report } = await imported(ktr(steps, { order }));
  expect(report.unsupported).toEqual([]);
  expect(report.differences).toMatchObject([{ step: "Idle", reason: expect.stringContaining("No run reaches it") }]);
  expect((await imported(ktr(steps))).report.unsupported).not.toEqual([]);
  const job = kjb([{ name: "Idle", type: "TRANS" }]);
  expect((await imported(job)).report.unsupported).not.toEqual([]);
  expect((await imported(job.replace(/<hop>.*<\/hop>/, ""))).report.unsupported).toEqual([]);
});

test("a listed mask reads a Parquet column of text", async () => {
  const input = { fields: { day: "text" }, rows: [["31.01.2024"]] } as const;
  const { folder } = await runStep("parquet-output", { file: "a.parquet", splitRows: 5, paddedParts: true }, { input });
  const fields = [{ name: "day", type: "date", mask: "dd.MM.yyyy" }];
  expect((await runStep("parquet-input", { file: "a-0001.parquet", fields }, { folder })).rows).toEqual([
    ["2024-01-31"],
  ]);
});

test("a row that a SQL file's encoding cannot hold is rejected", async () => {
  const input = { fields: { a: "text" }, rows: [["é"], ["ж"]] } as const;
  const settings = { file: "a.sql", table: "t", connection: "db", encoding: "ISO-8859-1" };
  const connections = { db: { type: "sqlite", file: "db.sqlite" } };
  const { folder, rejected } = await runStep("sql-file-output", settings, { input, connections });
  expect(readFileSync(join(folder, "a.sql"), "latin1")).toBe(`INSERT INTO "t" ("a") VALUES ('é');\n`);
  expect(rejected).toEqual(["a cannot be written as SQL (ISO-8859-1 cannot hold it)"]);
});
