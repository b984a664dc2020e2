import { symlinkSync } from "node:fs";
import { utils, write } from "@e965/xlsx";
import { expect, test } from "vitest";
import { emptyFlow } from "../../../../shared/flow.ts";
import { alwaysLook, neverLook } from "../../../runtime/planning/plan-step.ts";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";
import { scratch } from "../../../testing/scratch.ts";
import { analyseDraft } from "../analyse.ts";
import { runAndReport } from "../run-script.ts";

async function problemsOf(folder, chain, { ask = alwaysLook, variables, ...more } = {}) {
  const steps = chain.map(([type, settings], at) => ({ name: `s${at}`, type, settings }));
  const hops = steps.slice(1).map(({ name }, at) => ({ from: `s${at}`, to: name }));
  const flow = { ...emptyFlow("transformation", "a"), steps, hops, ...more };
  const { problems } = await analyseDraft(
    { file: `${folder}/a.transform.yaml`, flow, inputs: { variables } },
    () => ask,
  );
  return problems.map(({ severity, step, message }) => `${severity} ${step}: ${message.replaceAll(folder, "")}`);
}

const fields = [{ name: "id" }, { name: "city" }];
const grid = ["data-grid", { fields, rows: [] }];

test("a listed column must be in every file, and the file must be there", async () => {
  const book = utils.book_new();
  utils.book_append_sheet(
    book,
    utils.aoa_to_sheet([
      ["id", "town"],
      [1, "Faro"],
    ]),
    "One",
  );
  const folder = scratch({
    "a1.csv": "id,city\n1,Faro\n",
    "a2.csv": "id,town\n1,Faro\n",
    "b.xlsx": write(book, { type: "buffer" }),
  });
  const reading = (file, more) =>
    problemsOf(folder, [[file.endsWith("xlsx") ? "excel-input" : "text-file-input", { file, fields }]], more);
  expect(await reading("a1.csv")).toEqual([]);
  expect(await reading("a*.csv")).toEqual(['error s0: a2.csv has no column "city" (its columns are: id, town)']);
  expect(await reading("b.xlsx")).toEqual([expect.stringMatching(/^error s0: b.xlsx.* has no column "city"/)]);
  expect(await reading("c.csv")).toEqual(["warning s0: /c.csv: there is no such file"]);
  expect(await reading("a2.csv", { ask: neverLook })).toEqual([]);
});

test("an output is warned of a file that the flow reads, by any path", async () => {
  const folder = scratch({ "in/a.csv": "id,city\n1,Faro\n" });
  symlinkSync(`${folder}/in`, `${folder}/link`, "junction");
  const copying = (file, output, more) =>
    problemsOf(
      folder,
      [
        ["text-file-input", { file, fields }],
        ["text-file-output", output],
      ],
      more,
    );
  const replaces = ['warning s1: "s0" reads a.csv too. A run replaces its own input'];
  expect(await copying("in/a.csv", { file: "./in/../in/a.csv" }, { ask: neverLook })).toEqual(replaces);
  expect(await copying("in/*.csv", { file: "link/a", extension: ".csv" })).toEqual(replaces);
  expect(await copying("in/a.csv", { file: "in/a.csv", append: true })).toEqual([expect.stringContaining("adds to")]);
  expect(await copying("in/a.csv", { file: "in/a.csv", stamp: "_yyyy" })).toEqual([]);
});

test.each([
  ["ID", "ID is in the natural key"],
  ["key", "key is the surrogate key"],
  ["version", "version is filled by the step itself"],
])("a dimension has no attribute %s", async (column, words) => {
  const settings = { connection: "db", table: "t", keyColumn: "key", keys: [{ field: "id" }] };
  const dimension = ["dimension", { ...settings, columns: [{ field: "city", column }] }];
  expect(
    await problemsOf(scratch(), [grid, dimension], { connections: { db: { type: "sqlite", file: "a" } } }),
  ).toEqual([`error s1: ${words}, so it cannot also be an attribute`]);
});

test.each(["10,000", "10.000", "0,5", "1 000"])("%s is no number of rows", async (limit) => {
  expect(await problemsOf(scratch(), [["text-file-input", { file: "a.csv", limit }]])).toEqual([
    `error s0: Most rows must be a number, not "${limit}". Write numbers like 10000 or 0.5`,
  ]);
});

onDatabases((type) => {
  test("tables and their columns are looked for, unless the flow makes them", async () => {
    const db = await testDatabase(type);
    await db.connected((database) => database.execute(`CREATE TABLE ${db.table} (id varchar(9), town varchar(9))`));
    const check = (...chain) =>
      problemsOf(
        db.folder,
        chain.map(([kind, settings]) => [kind, kind === "data-grid" ? settings : { connection: "db", ...settings }]),
        { connections: db.connections, variables: db.variables },
      );
    const [table, keys] = [db.table, [{ field: "id", column: "id" }]];
    expect(await check(grid, ["dimension", { table: "typo", mode: "look-up", keys, keyColumn: "key" }])).toEqual([
      'warning s1: There is no table typo in "db"',
    ]);
    const columns = [{ field: "id" }, { field: "city", column: "town" }];
    expect(await check(grid, ["table-output", { table, columns }])).toEqual([]);
    expect(await check(grid, ["table-output", { table }])).toEqual([expect.stringContaining('no column "city"')]);
    expect(await check(grid, ["table-output", { table: "typo" }])).toEqual([
      "warning s1: There is no table typo yet. Turn on Create the table, or generate its SQL",
    ]);
    expect(await check(grid, ["delete", { table: "typo", keys }])).toEqual([
      'warning s1: There is no table typo in "db"',
    ]);
    expect(
      await check(grid, ["table-output", { table: "typo", createTable: true }], ["delete", { table: "typo", keys }]),
    ).toEqual([]);
    expect(
      await check(
        ["table-input", { sql: `SELECT * FROM ${table}` }],
        ["table-output", { table, existingRows: "replace" }],
      ),
    ).toEqual([`warning s1: "s0" reads ${table} too. A run replaces its own input`]);
  });

  test("a script that fails half way tells what took effect", async () => {
    const db = await testDatabase(type);
    const insert = (n) => `INSERT INTO ${db.table} VALUES (${n})`;
    const fates = async (...statements) =>
      (await db.connected((database) => runAndReport(database, statements.join(";\n")))).statements.map(
        ({ fate }) => fate,
      );
    expect(await fates(`CREATE TABLE ${db.table} (n integer)`, insert(1), "WRONG", insert(2))).toEqual([
      "done",
      "done",
      "failed",
      "not-run",
    ]);
    expect(await fates("BEGIN", insert(3), "COMMIT", "-- Now\nBEGIN", insert(4))).toEqual([
      "done",
      "done",
      "done",
      "rolled-back",
      "rolled-back",
    ]);
    const { rows } = await db.connected((database) => database.table(`SELECT n FROM ${db.table} ORDER BY n`));
    expect(rows).toEqual([[1], [3]]);
  });
});
