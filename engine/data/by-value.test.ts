import { expect, test } from "vitest";
import { pressAction } from "../testing/actions.ts";
import { runStep } from "../testing/run.ts";
import { scratch, writeFiles } from "../testing/scratch.ts";
import { xlsxOf } from "../testing/workbooks.ts";

const SORTED = ["-10", "9", "10", "99999999999999999", "100000000000000000"];
const IDS = [3, 1, 4, 0, 2].map((at) => SORTED[at]);
const asCell = (text, row) => `<row r="${row + 1}"><c r="A${row + 1}" t="inlineStr"><is><t>${text}</t></is></c></row>`;

async function sorted({ fields, rows }) {
  return (await runStep("sort", { by: [{ field: fields[0].name }] }, { input: { fields, rows } })).rows.flat();
}

test.for([
  ["text-file-input", "in.csv", () => ["id", ...IDS].join("\n")],
  ["json-input", "in.json", () => JSON.stringify(IDS.map((id) => ({ id })))],
  ["xml-input", "in.xml", () => `<all>${IDS.map((id) => `<row><id>${id}</id></row>`).join("")}</all>`],
  ["excel-input", "in.xlsx", () => xlsxOf(["id", ...IDS].map(asCell).join(""))],
] as const)(
  "%s orders long whole numbers by value, also once Detect has listed them",
  async ([type, file, content]) => {
    const folder = scratch();
    writeFiles(folder, { [file]: await content() });
    const listed = await pressAction(type, "detect", { file }, { folder });
    for (const settings of [{ file }, listed.settings])
      expect(await sorted(await runStep(type, settings, { folder }))).toEqual(SORTED);
  },
);

test.for(["trim(id)", "coalesce(id, '0')", "if(id = '', null, replace(id, ' ', ''))"])(
  "so do the steps after the formula %s",
  async (expression) => {
    const input = { fields: [{ name: "id", type: "text", mayBeNumber: true }], rows: IDS.map((id) => [id]) };
    const made = await runStep("formula", { formulas: [{ field: "id", expression }] }, { input });
    expect(await sorted(made)).toEqual(SORTED);
  },
);

test("so do the steps after a script that sets the field", async () => {
  const input = { fields: [{ name: "id", type: "text", mayBeNumber: true }], rows: IDS.map((id) => [id]) };
  const script = { script: "id = id.trim()", fields: [{ name: "id" }] };
  expect(await sorted(await runStep("javascript", script, { input }))).toEqual(SORTED);
});

test("so does the SQL step, and the steps after it", async () => {
  const input = { fields: [{ name: "id", type: "text", mayBeNumber: true }], rows: IDS.map((id) => [id]) };
  const query = (sql) => runStep("sql", { sql }, { input });
  expect((await query("FROM input ORDER BY id")).rows.flat()).toEqual(SORTED);
  expect((await query("SELECT min(id), max(id) FROM input")).rows).toEqual([[SORTED[0], SORTED[4]]]);
  expect(await sorted(await query("SELECT id AS key FROM input"))).toEqual(SORTED);
  const asText =
    "SELECT id || '!', coalesce(lag(id) OVER (), 'none'), id::HUGEINT + 1 FROM input WHERE id LIKE '-%' OR id = 'x'";
  expect((await query(asText)).rows).toEqual([["-10!", "none", -9]]);
});

test("the SQL step orders codes and decimal commas by value too", async () => {
  const values = ["-2,5", "007", "9,5", "10,25", "0100"];
  const input = {
    fields: [{ name: "id", type: "text", mayBeNumber: true }],
    rows: values.toReversed().map((id) => [id]),
  };
  expect((await runStep("sql", { sql: "FROM input ORDER BY id" }, { input })).rows.flat()).toEqual(values);
});

test("a drop folder's field can ask for it", async () => {
  const settings = { folder: "inbox", quietSeconds: 0, fields: [{ name: "id", mayBeNumber: true }] };
  const files = { "inbox/a.csv": ["id", ...IDS].join("\n") };
  expect(await sorted(await runStep("drop-folder", settings, { files }))).toEqual(SORTED);
});

test.for([
  ["decimal", "2.5e-07 9.5 10.25 2500000000000000.0"],
  ["decimal", "9.5 10.25 2500000000000000"],
  ["float", "1e-40 9.5 10.25 9007199254740994.0 3.2e+299"],
  ["text", "-10.5 -1.25 -1.2 0 0.05 1.1 1.10 9.5 10.25"],
  ["text", "-1e3 2.5e-07 007 9.5 10 1.5E2"],
  ["text", "007 12 99 100 0250"],
  ["text", "-2,5 9,5 10,25 100"],
])("a column of numbers that is detected as %s is ordered by value: %s", async ([type, list]) => {
  const values = list.split(" ");
  const files = { "in.csv": ["reading,n", ...values.map((value, at) => `"${value}",${at}`).reverse()].join("\n") };
  const read = await runStep("text-file-input", { file: "in.csv" }, { files });
  expect(read.fields[0].type).toBe(type);
  expect((await sorted(read)).filter((_, at) => at % 2)).toEqual([...values.keys()]);
});
