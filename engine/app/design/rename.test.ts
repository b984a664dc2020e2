import { expect, test } from "vitest";
import { fieldTrail } from "../../../shared/field-trail.ts";
import { parseFlow } from "../../storage/repositories/flow-file.ts";
import { neverLook } from "../../runtime/planning/plan-step.ts";
import { analyseDraft } from "./analyse.ts";
import { followRename } from "./rename.ts";

const { flow } = parseFlow(
  `samovar: 1
steps:
  - { name: Grid, type: data-grid, fields: [{ name: id, type: integer }, { name: price, type: integer }] }
  - { name: Side, type: data-grid, fields: [{ name: id, type: integer }, { name: label }] }
  - name: Sums
    type: formula
    formulas:
      - { field: price, expression: price + 1 }
      - { field: total, expression: "price * length('price')" }
      - { field: twice, expression: total * 2 }
  - { name: Find, type: lookup, keys: [{ field: id, lookup: id }], values: [{ field: label }] }
  - { name: Group, type: group-by, by: [label], aggregates: [{ name: sum, function: sum, field: total }] }
  - { name: Again, type: formula, formulas: [{ field: total, expression: sum }] }
  - { name: Sort, type: sort, by: [{ field: total }] }
hops:
  - { from: Grid, to: Sums }
  - { from: Sums, to: Find }
  - { from: Side, to: Find, input: lookup }
  - { from: Find, to: Group }
  - { from: Group, to: Again }
  - { from: Again, to: Sort }`,
  "a.transform.yaml",
);

const analyse = (given) => analyseDraft({ file: "/a.transform.yaml", flow: given }, () => neverLook);

async function rename(step, path, from, to) {
  const changes = await followRename(flow, { step, path, value: to, from, to }, analyse);
  return changes.map((change) => `${change.step} ${change.path.join(".")}: ${change.after}`);
}

test("expressions follow, text in them does not, and a field that is replaced still is", async () => {
  expect(await rename("Grid", ["fields", 1, "name"], "price", "unit price")).toEqual([
    "Sums formulas.0.field: unit price",
    "Sums formulas.0.expression: [unit price] + 1",
    "Sums formulas.1.expression: [unit price] * length('price')",
  ]);
});

test("the step's own later uses follow, and another field of that name further on does not", async () => {
  expect(await rename("Sums", ["formulas", 1, "field"], "total", "amount")).toEqual([
    "Sums formulas.2.expression: amount * 2",
    "Group aggregates.0.field: amount",
  ]);
});

test("only the input that the field arrives at is changed", async () => {
  expect(await rename("Side", ["fields", 0, "name"], "id", "key")).toEqual(["Find keys.0.lookup: key"]);
  expect(await rename("Grid", ["fields", 0, "name"], "id", "key")).toEqual(["Find keys.0.field: key"]);
});

test("nothing follows while the old name lives on", async () => {
  expect(await rename("Sums", ["formulas", 0, "field"], "price", "dearer")).toEqual([]);
});

test("a trail runs from the step that makes a field to the last that is given it", async () => {
  const { origins, reaches } = fieldTrail(flow, await analyse(flow), "Find", "label");
  expect([origins, [...reaches.keys()]]).toEqual([["Side"], ["Group", "Again", "Sort"]]);
});

test("a script follows, and an output goes on reading the variable of its old name", async () => {
  const script = { name: "Script", type: "javascript", settings: { script: "id = id + 1", fields: [{ name: "id" }] } };
  const scripted = { ...flow, steps: [flow.steps[0], script], hops: [{ from: "Grid", to: "Script" }] };
  const change = { step: "Grid", path: ["fields", 0, "name"], value: "key", from: "id", to: "key" };
  expect(
    (await followRename(scripted, change, analyse)).map(({ path, after }) => `${path.join(".")}: ${after}`),
  ).toEqual(['script: var id = field("key");\nid = id + 1', "fields.0.name: key", "fields.0.variable: id"]);
});

test("a table keeps its columns, whichever of field and column was left to be the same", async () => {
  const settings = { connection: "db", table: "t", keys: [{ column: "id" }], columns: [{ field: "id" }] };
  const updating = {
    ...flow,
    steps: [flow.steps[0], { name: "U", type: "update", settings }],
    hops: [{ from: "Grid", to: "U" }],
  };
  const change = { step: "Grid", path: ["fields", 0, "name"], value: "key", from: "id", to: "key" };
  expect(
    (await followRename(updating, change, analyse)).map(({ path, after }) => `${path.join(".")}: ${after}`),
  ).toEqual(["keys.0.field: key", "columns.0.field: key", "columns.0.column: id"]);
});
