import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test, vi } from "vitest";
import { emptyFlow } from "../../../shared/flow.ts";
import { createEnvironment } from "./environment.ts";

const folder = resolve("/project");

function environment({ flow = {}, settings, inputs, parent } = {}) {
  const loaded = {
    flow: { ...emptyFlow("transformation", "load"), ...flow },
    file: join(folder, "flows", "load.transform.yaml"),
    project: settings && { folder, settings },
  };
  return createEnvironment(loaded, inputs, parent);
}

test("each source of a variable hides those below it", () => {
  vi.stubEnv("SAMOVAR_X", "system");
  const layers = [
    ["parameter", (given) => (given.inputs.parameters = { SAMOVAR_X: "parameter" })],
    ["variable", (given) => (given.inputs.variables = { SAMOVAR_X: "variable" })],
    [
      "environment",
      (given) =>
        Object.assign(given.settings, { environment: "prod", environments: { prod: { SAMOVAR_X: "environment" } } }),
    ],
    ["project", (given) => (given.settings.variables = { SAMOVAR_X: "project" })],
    ["default", (given) => (given.flow.parameters = { SAMOVAR_X: { default: "default" } })],
    ["system", () => {}],
  ];
  for (const [index, [source]] of layers.entries()) {
    const given = { inputs: {}, settings: {}, flow: {} };
    for (const [, add] of layers.slice(index)) add(given);
    expect(environment(given).lookUp("SAMOVAR_X")).toEqual({ value: source, source });
  }
  vi.unstubAllEnvs();
});

test("an empty parameter takes its default only where empty text is null", () => {
  const valueWith = (conventions) =>
    environment({
      flow: { conventions, parameters: { P: { default: "usual" } } },
      inputs: { parameters: { P: "" } },
    }).variable("P");
  expect([valueWith({}), valueWith({ emptyTextIsNull: true })]).toEqual(["", "usual"]);
});

test("an undefined variable is an error that names it, unless the flow keeps it", () => {
  expect(() => environment().expand("${NOWHERE}/a")).toThrow("The variable ${NOWHERE} is not defined");
  expect(() => environment().expand("${constructor}")).toThrow("is not defined");
  expect(environment({ flow: { conventions: { undefinedVariables: "keep" } } }).expand("${NOWHERE}/a")).toBe(
    "${NOWHERE}/a",
  );
});

test("a value that is given to a run is only text, while a default may use variables", () => {
  const flow = { parameters: { OUT: { default: "${FLOW_NAME}-${T}" }, LOOP: { default: "${LOOP}" } } };
  const expanded = environment({ flow, inputs: { variables: { T: "a_${T}_$&" } } }).expand("${OUT} ${LOOP}");
  expect(expanded).toBe("load-a_${T}_$& ${LOOP}");
});

test("a value names a variable that is set later only where nested variables are replaced", () => {
  const variables = { FILE: "bill_${DAY}${NOWHERE}", LOOP: "a${LOOP}", NOTE: "${DB_PASSWORD}", MY_PASSWORD: "${NOTE}" };
  const expandedWith = (conventions) => {
    const run = environment({ flow: { conventions }, inputs: { variables: { ...variables, DB_PASSWORD: "hush-1" } } });
    run.set("DAY", "31");
    return run.expand("${FILE} ${LOOP} ${NOTE} ${MY_PASSWORD}");
  };
  expect(expandedWith({ nestedVariables: "replace" })).toBe("bill_31${NOWHERE} a${LOOP} ${DB_PASSWORD} hush-1");
  expect(expandedWith({ conversion: "kettle", undefinedVariables: "keep" })).toBe(Object.values(variables).join(" "));
});

test("arguments are ${1} to ${10}", () => {
  expect(environment({ inputs: { arguments: ["a", "b"] } }).expand("${2}${1}")).toBe("ba");
  expect(() => environment({ inputs: { arguments: Array(11).fill("x") } })).toThrow("at most 10 arguments");
});

test("a variable is set in the flows above as far as its scope", () => {
  const root = environment({ flow: { kind: "job" } });
  const parent = environment({ flow: { kind: "job" }, parent: root });
  const child = environment({ parent });
  child.set("NEAR", "1", "parent");
  child.set("FAR", "2", "root");
  expect([root, parent, child].map((each) => ["NEAR", "FAR"].map((name) => each.lookUp(name)?.value))).toEqual([
    [undefined, "2"],
    ["1", "2"],
    ["1", "2"],
  ]);
});

test("paths start at the project, or at the flow, and other machines' folders are mapped", () => {
  expect(environment().path("a.csv")).toBe(join(folder, "flows", "a.csv"));
  const inProject = environment({ settings: { paths: { "C:\\etl": "old", "C:\\etl\\in\\": "data" } } });
  expect(inProject.path("a.csv")).toBe(join(folder, "a.csv"));
  expect(inProject.path("c:\\ETL\\in\\2024\\x.csv")).toBe(join(folder, "data", "2024", "x.csv"));
  expect(inProject.path("C:/etl/input/x.csv")).toBe(join(folder, "old", "input", "x.csv"));
  expect(inProject.path(pathToFileURL(join(folder, "a b.csv")).href)).toBe(join(folder, "a b.csv"));
});

test("an unknown environment is refused", () => {
  expect(() => environment({ settings: { environments: { dev: {} } }, inputs: { environment: "prod" } })).toThrow(
    'no environment "prod" (it has dev)',
  );
});

test("an imported flow knows its folder by Hop's name, and an undefined Internal variable is no folder", () => {
  const imported = environment({
    flow: { imported: { from: "load.hpl" }, conventions: { undefinedVariables: "keep" } },
  });
  const pathOf = (name: string) => imported.path(imported.expand(`\${${name}}/out.csv`));
  expect(pathOf("Internal.Pipeline.Filename.Directory")).toBe(join(folder, "flows", "out.csv"));
  expect(() => pathOf("Internal.Job.Filename.Directory")).toThrow("is not defined here");
});
