import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { registries } from "../../sdk/catalog.ts";
import { referenceFiles } from "./files.ts";

const files = await referenceFiles();
const ajv = new Ajv({ strict: false, code: { optimize: false } });
const schemas = { transformation: "transform.schema.json", job: "job.schema.json" };

const validators = new Map(Object.entries(schemas).map(([kind, name]) => [kind, ajv.compile(JSON.parse(files[name]))]));
const faultsOf = (kind, flow) => (validators.get(kind)(flow) ? "" : ajv.errorsText(validators.get(kind).errors));

test.each([
  ["transformation", "steps"],
  ["job", "entries"],
])("the schema of a %s takes every example, and its page has every type", async (kind, list) => {
  for (const [type, { load }] of registries[kind]) {
    const { examples, hidden } = await load();
    const steps = examples.map(({ title, settings }) => ({ name: title, type, ...settings }));
    expect(faultsOf(kind, { samovar: 1, [list]: steps }), type).toBe("");
    expect(files[`${list}.md`].includes(`(\`${type}\`)\n`), type).toBe(!hidden);
  }
});

test("the schema takes the example project, variables and plugins, and finds mistakes", () => {
  const folder = join(import.meta.dirname, "../../../assets/example");
  for (const name of readdirSync(folder).filter((each) => each.endsWith(".transform.yaml")))
    expect(faultsOf("transformation", parse(readFileSync(join(folder, name), "utf8"))), name).toBe("");
  const faults = (step) => faultsOf("transformation", { samovar: 1, steps: [{ name: "A", ...step }] });
  const load = { type: "table-output", connection: "db", table: 2024 };
  expect(faults({ ...load, createTable: "${CREATE}", copies: 2 })).toBe("");
  expect(faults({ type: "from-a-plugin", depth: 3 })).toBe("");
  expect(faults({ ...load, createTable: "sometimes" })).toContain("createTable must be boolean");
  expect(faults({ ...load, tabel: "x" })).toContain("additional properties");
  expect(faults({ type: "filter" })).toContain("required property 'condition'");
});

test("a step's page has its ports, settings and example", () => {
  const [, filter] = files["steps.md"].split("### Filter (`filter`)");
  for (const text of [
    "Outputs: `true`, `false`.",
    "| `condition` | expression | required |",
    "type: filter\ncondition:",
  ])
    expect(filter.slice(0, 1200)).toContain(text);
  expect(files["functions.md"]).toMatch(/^\| `upper\(.*→/m);
});
