import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Tags } from "../../testing/kettle.ts";
import { ktr } from "../../testing/kettle.ts";
import { runTestFlow, samovar } from "../../testing/run.ts";
import { scratch } from "../../testing/scratch.ts";
import { importFlow } from "./import-flow.ts";

const here = "${Internal.Entry.Current.Directory}";
const template = ktr([
  {
    name: "Read",
    type: "CsvInput",
    separator: ",",
    header: "Y",
    buffer_size: "5000",
    fields: { field: { name: "old" } },
  },
  { name: "Sort", type: "SortRows", sort_size: "1000", directory: "${java.io.tmpdir}" },
  {
    name: "Pick",
    type: "SelectValues",
    fields: { field: [{ name: "a" }, { name: "b" }, { name: "item", rename: "again" }] },
  },
  { name: "Write", type: "TextFileOutput", separator: ";", header: "Y", format: "UNIX", file: { name: `${here}/out` } },
]);

const mapping = (
  target_step_name: string,
  target_attribute_key: string,
  source_field: string,
  source_step = "Columns",
) => ({
  target_step_name,
  target_attribute_key,
  target_detail: "Y",
  source_step,
  source_field,
});

const main = (...more: Tags[]) =>
  ktr([
    {
      name: "Columns",
      type: "DataGrid",
      fields: { field: ["name", "type"].map((name) => ({ name, type: "String" })) },
      data: { line: [{ item: ["count", "Integer"] }, { item: ["item", "String"] }] },
    },
    {
      name: "Inject",
      type: "MetaInject",
      specification_method: "filename",
      filename: `${here}/template.ktr`,
      mappings: {
        mapping: [
          mapping("Read", "FIELD_NAME", "name"),
          mapping("Read", "FIELD_TYPE", "type"),
          mapping("Sort", "NAME", "name"),
          mapping("Sort", "SORT_ASCENDING", "N", ""),
          mapping("Pick", "FIELD_NAME", "name"),
          mapping("Write", "SEPARATOR", "|", ""),
          ...more,
        ],
      },
    },
  ]);

const files = {
  "template.ktr": template.replace("<separator>,", `<filename>${here}/in.csv</filename><separator>,`),
  "in.csv": "count,item\n9,tea\n10,jam\n",
};
const sorted = "count|item|again\n10|jam|jam\n9|tea|tea\n";

test("keys change the template's tags", async () => {
  const folder = scratch(files);
  const { status, log } = await runTestFlow(main(), { folder });
  expect(status, log).toBe("success");
  expect(readFileSync(join(folder, "out"), "utf8")).toBe(sorted);
});

test("a converted template keeps its edits", () => {
  const cwd = scratch({ ...files, "main.ktr": main() });
  samovar(["import", ".", "--out", "project"], { cwd });
  const converted = join(cwd, "project", "template.transform.yaml");
  writeFileSync(converted, readFileSync(converted, "utf8").replace("/out", "/edited"));
  const { status, stderr } = samovar(["run", "project/main.transform.yaml"], { cwd });
  expect(status, stderr).toBe(0);
  expect(readFileSync(join(cwd, "edited"), "utf8")).toBe(sorted);
});

test("a renamed step of a converted template is injected by its new name, and never passed over", () => {
  const cwd = scratch({ ...files, "main.ktr": main() });
  samovar(["import", ".", "--out", "project"], { cwd });
  const rename = (flow: string) => {
    const file = join(cwd, "project", `${flow}.transform.yaml`);
    writeFileSync(file, readFileSync(file, "utf8").replaceAll(/\b(Read|Write)\b/g, "$1 it"));
  };
  const run = () => samovar(["run", "project/main.transform.yaml"], { cwd });
  rename("template");
  expect(run().stderr).toContain('has no step "Read". It seems to be called "Read it" now');
  rename("main");
  const { status, stderr } = run();
  expect(status, stderr).toBe(0);
  expect(readFileSync(join(cwd, "out"), "utf8")).toBe(sorted);
});

test("a key that no step has makes the step incomplete, and one of another type stops the run", async () => {
  const { report } = await importFlow(
    Buffer.from(main(mapping("Read", "COLOUR", "name"))),
    join(scratch(), "main.ktr"),
  );
  expect(report.unsupported).toMatchObject([{ reason: "The injection key COLOUR is not supported" }]);
  const { log } = await runTestFlow(main(mapping("Read", "META_NAME", "name")), { files });
  expect(log).toContain('The injection key META_NAME of "Read" (CsvInput) is not supported');
});
