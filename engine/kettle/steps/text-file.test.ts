import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ktr } from "../../testing/kettle.ts";
import { runTestFlow } from "../../testing/run.ts";

function run(files, ...steps) {
  const step = steps.map((settings, index) => ({ name: `S${index}`, ...settings }));
  return runTestFlow(ktr(step), { files });
}

const texts = (...names) => ({ field: names.map((name) => ({ name, type: "String" })) });
const csv = { type: "CsvInput", filename: "in\\a.csv", separator: "$[09]", enclosure: '"', header: "Y" };

test("CSV input matches exact headings, then places, and fills short rows", async () => {
  const { rows } = await run({ "in/a.csv": 'X\tb\ta\n1\t2\t3\n""\t5\n' }, { ...csv, fields: texts("a", "b", "c") });
  expect(rows("S0")).toEqual([
    ["3", "2", "1"],
    [null, "5", null],
  ]);
});

test("Text file input goes by position, and carries its options", async () => {
  const { rows } = await run(
    { "in/1.txt": "title\nb;a\nx;1;extra\n#no\n  ;bad\ntotal\n", "in/old.txt": "" },
    {
      type: "TextFileInput",
      ...{ separator: ";", header: "Y", nr_headerlines: 2, footer: "Y", nr_footerlines: 1, noempty: "Y" },
      ...{
        error_ignored: "Y",
        error_count_field: "errors",
        rownum: "Y",
        rownum_field: "n",
        shortFileFieldName: "file",
      },
      file: { name: "in", filemask: ".*txt", exclude_filemask: "old.*", type: "CSV" },
      filters: { filter: { filter_string: "Base64: Iw==", filter_position: 0 } },
      fields: {
        field: [
          { name: "a", type: "String" },
          { name: "b", type: "Integer" },
        ],
      },
    },
  );
  expect(rows("S0")).toEqual([
    ["x", 1, 0, 1, "1.txt"],
    ["", null, 1, 2, "1.txt"],
  ]);
});

test("Text file output counts the header when it splits, and fits text to its length", async () => {
  const { folder } = await run(
    { "in/a.csv": "a\nx\nlong\ny\n" },
    { ...csv, fields: texts("a") },
    {
      ...{ type: "TextFileOutput", separator: ";", header: "Y", format: "DOS" },
      file: { name: "out/part", extention: "txt", splitevery: 3 },
      fields: { field: { name: "a", type: "String", length: 2 } },
    },
  );
  const written = readdirSync(join(folder, "out")).map((name) => [
    name,
    readFileSync(join(folder, "out", name), "utf8"),
  ]);
  expect(written).toEqual([
    ["part_0.txt", "a\r\nx \r\nlo\r\n"],
    ["part_1.txt", "a\r\ny \r\n"],
  ]);
});

test("what cannot be carried over is reported", async () => {
  const paged = await run({}, { type: "TextFileInput", layout_paged: "Y", file: { name: "a" } });
  expect(paged.error.message).toContain("paged layout");
  expect((await run({}, { ...csv, filename: "hdfs://host/a.csv" })).error.message).toContain("reached through hdfs:");
});

test("an enclosure that is the separator is none", async () => {
  const step = { ...csv, separator: "~", enclosure: "~", header: "N", fields: texts("line") };
  const { rows } = await run({ "in/a.csv": "one, two\nthree\n" }, step);
  expect(rows("S0")).toEqual([["one, two"], ["three"]]);
});
