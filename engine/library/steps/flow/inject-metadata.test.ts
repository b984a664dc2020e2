import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Settings } from "../../../../shared/flow.ts";
import type { StepTestOptions, TestTable } from "../../../testing/run.ts";
import { runStep } from "../../../testing/run.ts";
import { scratch } from "../../../testing/scratch.ts";

const template = `samovar: 1
name: template
steps:
  - { name: In, type: rows-from-parent }
  - { name: Add, type: formula, formulas: [{ field: old, expression: "1" }] }
  - { name: Write, type: text-file-output, file: unset.csv }
  - { name: Mail, type: mail, disabled: true }
hops:
  - { from: In, to: Add }
  - { from: Add, to: Write }
`;
const texts = (names: string[], ...rows: TestTable["rows"]): TestTable => ({
  fields: Object.fromEntries(names.map((name) => [name, "text"])),
  rows,
});
const formulas = [
  { step: "Add", setting: "formulas.field", field: "name" },
  { step: "Add", setting: "formulas.expression", field: "rule" },
];
const rules = texts(["name", "rule"], ["double", "n * 2"], ["next", "n + 1"]);

async function inject(settings: Settings, options: StepTestOptions = {}) {
  const folder = scratch({ "template.transform.yaml": template });
  const data: TestTable = { fields: { n: "integer" }, rows: [[1], [5]] };
  const result = await runStep(
    "inject-metadata",
    { file: "template.transform.yaml", dataStep: "In", injections: formulas, ...settings },
    { folder, input: rules, ...options, sideInputs: { data, ...options.sideInputs } },
  );
  return { ...result, read: (file: string) => readFileSync(join(folder, file), "utf8") };
}

test("settings come from several inputs, and the data goes through the template", async () => {
  const injections = [...formulas, { step: "Write", setting: "file", field: "path", input: "target" }];
  const { status, read } = await inject(
    { injections, moreInputs: ["target"] },
    { sideInputs: { target: texts(["path"], ["out.csv"]) } },
  );
  expect(status).toBe("success");
  expect(read("out.csv")).toBe("n,double,next\n1,2,2\n5,10,6\n");
});

test("the resulting flow is saved without its passwords, and need not run", async () => {
  const injections = [...formulas, { step: "Mail", setting: "password", value: "open sesame" }];
  const { read } = await inject({ injections, saveAs: "made.transform.yaml", run: false });
  expect(read("made.transform.yaml")).toContain("n * 2");
  expect(read("made.transform.yaml")).toContain("${INJECTED_PASSWORD_1}");
  expect(read("made.transform.yaml")).not.toContain("sesame");
  expect(() => read("unset.csv")).toThrow("ENOENT");
});

test("a preview writes nothing", async () => {
  const { status, read } = await inject({ saveAs: "made.transform.yaml" }, { preview: true });
  expect(status).toBe("success");
  for (const file of ["unset.csv", "made.transform.yaml"]) expect(() => read(file)).toThrow("ENOENT");
});

test("with no rows, the template's own settings may be kept", async () => {
  const { read } = await inject({ ifNoRows: "keep" }, { input: { ...rules, rows: [] } });
  expect(read("unset.csv")).toBe("n,old\n1,1\n5,1\n");
});

test.each<[Settings, TestTable, string]>([
  [{}, { ...rules, rows: [] }, "No rows arrive at the main input"],
  [{}, texts(["name", "rule"], ["x", "missing + 1"]), 'In template, "Add"'],
  [{}, texts(["name", "rule"], ["x", "to_integer('a' || n)"]), "Add"],
  [{ injections: [{ step: "Write", setting: "file", field: "name" }] }, rules, 'both "double" and "next"'],
  [{ injections: [{ step: "Write", setting: "path", field: "name" }] }, rules, '"Write" has no setting path'],
  [{ outputStep: "Add" }, rules, 'List the fields of "Add"'],
])("%j fails with its cause", async (settings, input, cause) => {
  const { status, log, read } = await inject(settings, { input });
  expect(status).not.toBe("success");
  expect(log).toContain(cause);
  expect(() => read("unset.csv")).toThrow("ENOENT");
});
