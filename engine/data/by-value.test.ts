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

test("a drop folder's field can ask for it", async () => {
  const settings = { folder: "inbox", quietSeconds: 0, fields: [{ name: "id", mayBeNumber: true }] };
  const files = { "inbox/a.csv": ["id", ...IDS].join("\n") };
  expect(await sorted(await runStep("drop-folder", settings, { files }))).toEqual(SORTED);
});
