import { expect, test } from "vitest";
import { defaultConventions } from "../../../../shared/flow.ts";
import { runStep, runTestFlow } from "../../../testing/run.ts";
import { spellingRemedies } from "../../../sdk/spelling-remedies.ts";
import selectFields from "./select-fields.ts";

const step = (name, type, body) => `<step><name>${name}</name><type>${type}</type>${body}</step>`;
const tags = (tag, values) =>
  `<${tag}>${Object.entries(values)
    .map(([key, value]) => `<${key}>${String(value)}</${key}>`)
    .join("")}</${tag}>`;

test("Kettle's select, remove and change become one list", async () => {
  const names = ["d", "c", "b", "a"];
  const grid = `<fields>${names.map((name) => tags("field", { name, type: "String" })).join("")}</fields>
    <data><line><item>4</item><item>3</item><item>2</item><item/></line></data>`;
  const select = `<fields>${tags("field", { name: "c", rename: "x" })}<select_unspecified>Y</select_unspecified>${tags("remove", { name: "b" })}
    ${tags("meta", { name: "x", rename: "y", type: "Integer" })}${tags("meta", { name: "d", type: "Number" })}</fields>`;
  const run = await runTestFlow(`<transformation><order>${tags("hop", { from: "G", to: "S", enabled: "Y" })}</order>
    ${step("G", "DataGrid", grid)}${step("S", "SelectValues", select)}</transformation>`);
  expect(run.fields("S").map(({ name }) => name)).toEqual(["y", "a", "d"]);
  expect(run.rows("S")).toEqual([[3, null, 4]]);
});

test("a faulty mask is shown on its setting", async () => {
  const run = await runTestFlow(
    "samovar: 1\nname: t\nsteps:\n  - { name: G, type: data-grid, fields: [{ name: d, type: date, mask: yyyy-MM-ddTHH }] }",
  );
  expect(run.problems).toMatchObject([
    { setting: ["fields", 0, "mask"], message: expect.stringContaining("unknown letter T") },
  ]);
});

test("a date that becomes a datetime does not keep a mask that would hide the time", async () => {
  const input = { fields: [{ name: "d", type: "date", mask: "dd.MM.yyyy" }], rows: [["2024-02-29"]] };
  const run = await runStep("select-fields", { fields: [{ field: "d", type: "datetime" }] }, { input });
  expect(run.fields).toEqual([{ name: "d", type: "datetime" }]);
});

test("a number that is kept as written can be let change", () => {
  const fields = [{ field: "v", type: "integer", keepZeros: true }];
  const context = { input: [{ name: "v", type: "text" }], field: () => 0, conventions: defaultConventions };
  const failure = { field: "v", value: "007", reason: "", code: "LEADING_ZEROS" };
  const [remedy] = selectFields.remedies({ fields }, [failure], context);
  expect([remedy.settings, remedy.cures(failure)]).toEqual([{ fields: [{ field: "v", type: "integer" }] }, true]);
});

test.each([
  ["decimal", ["1.204,50", "3,5"], ["Also accept #.##0,00"]],
  ["decimal", ["$1,204.50"], ["Also accept $#,##0.00"]],
  ["date", ["31/01/2024", "01/02/2024"], ["Also accept dd/MM/yyyy"]],
  ["date", ["01/02/2024"], ["Also accept dd/MM/yyyy", "Also accept MM/dd/yyyy"]],
  ["integer", ["twelve"], []],
])("the remedies for a %s given %j", (type, values, labels) => {
  const failures = values.map((value) => ({ field: "v", value, reason: "", code: "" }));
  const remedies = spellingRemedies({ name: "v", type }, failures, defaultConventions, (alsoAccept) => ({
    alsoAccept,
  }));
  expect(remedies.map(({ label }) => label)).toEqual(labels);
  for (const remedy of remedies) expect(failures.every(remedy.cures)).toBe(true);
});

test.each([
  ["12.50", "use a decimal point"],
  ["1,204.50", "use a decimal point, and commas between thousands"],
  ["1,204,000", "use commas between thousands"],
])("the advice on %s names only the marks that it has", (value, message) => {
  const failures = [{ field: "v", value, reason: "", code: "" }];
  const field = { name: "v", type: "decimal", decimalSymbol: "," };
  const remedies = spellingRemedies(field, failures, defaultConventions, () => ({}));
  expect(remedies.map((each) => each.message)).toContain(message);
});
