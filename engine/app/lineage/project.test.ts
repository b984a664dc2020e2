import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Lineage } from "../../../shared/lineage.ts";
import { aroundColumns, aroundDataset, columnsCalled } from "../../../shared/lineage-focus.ts";
import type { RunInputs } from "../../../shared/run.ts";
import { homeFolder } from "../../base/home.ts";
import { openRepository } from "../../storage/repositories/open-repository.ts";
import { samovar } from "../../testing/command.ts";
import { inDatabase } from "../../testing/examples.ts";
import { arrows, chain, jobOf } from "../../testing/lineage.ts";
import { scratch, writeFiles } from "../../testing/scratch.ts";
import { loadFlow } from "../flows/load-flow.ts";
import { runFlow } from "../runs/run-flow.ts";
import { projectLineage } from "./project.ts";

const TABLES = `
  CREATE TABLE orders (id INTEGER PRIMARY KEY, amount INTEGER, buyer INTEGER); INSERT INTO orders VALUES (1, 5, 1);
  CREATE TABLE buyers (id INTEGER PRIMARY KEY, name TEXT); INSERT INTO buyers VALUES (1, 'Ana');`;

function project(files: Record<string, string>, sql = "") {
  const connections = "{ db: { type: sqlite, file: db.sqlite }, dw: { type: sqlite, file: dw.sqlite } }";
  const folder = scratch({ "samovar.yaml": `samovar: 1\nconnections: ${connections}\n`, ...files });
  inDatabase(folder, (database) => database.exec(TABLES + sql));
  return {
    folder,
    lineage: (connects = false) =>
      projectLineage(openRepository(folder), { connect: connects ? () => true : undefined }),
    async run(file: string, inputs?: RunInputs) {
      const { result } = await runFlow(await loadFlow(join(folder, file)), inputs);
      expect(result.status, result.log).toBe("success");
    },
  };
}

const query = (sql: string) => `type: table-input, connection: db, sql: "${sql}"`;
const load = (table: string) => `type: table-output, connection: dw, table: "${table}", createTable: true`;
const around = (lineage: Lineage, column: string) => aroundColumns(lineage, columnsCalled(lineage, column));
const stepsOf = ({ uses }: Lineage) => uses.map(({ flow, step, action }) => `${flow} ${step} ${action}`).sort();

const staged = {
  "a.transform.yaml": chain([
    query("SELECT * FROM orders"),
    "type: select-fields, others: keep, fields: [{ field: amount, rename: net }], remove: [buyer]",
    "type: formula, formulas: [{ field: gross, expression: net * 2 }]",
    load("sales"),
  ]),
  "b.transform.yaml": chain([
    'type: table-input, connection: dw, sql: "SELECT id, gross FROM main.SALES"',
    "type: text-file-output, file: out/sales.csv, stamp: _yyyy",
  ]),
  "c.transform.yaml": chain(['type: text-file-input, file: "out/sales_*.csv"', load("again")]),
  "other.transform.yaml": chain([query("SELECT name FROM buyers"), load("names")]),
};

test("a column is followed through SELECT *, renames, tables and files, before any run and without connecting", async () => {
  const { lineage, run, folder } = project(staged);
  const before = await lineage();
  expect(existsSync(join(folder, "dw.sqlite"))).toBe(false);
  expect(arrows(around(before, "orders.amount"))).toEqual([
    "dw.sales.gross ← ~db.orders.amount",
    "dw.sales.net ← db.orders.amount",
    "out/sales*.csv.gross ← dw.sales.gross",
  ]);
  expect(arrows(around(before, "db.orders.id"))).toEqual([
    "dw.sales.id ← db.orders.id",
    "out/sales*.csv.id ← dw.sales.id",
  ]);
  expect(arrows(around(before, "orders.buyer"))).toEqual([]);
  expect(stepsOf(around(before, "orders.buyer"))).toEqual(["a.transform.yaml S1 reads"]);

  for (const name of "abc") await run(`${name}.transform.yaml`);
  const after = await lineage();
  expect(arrows(around(after, "again.gross"))).toEqual([
    "dw.again.gross ← out/sales_*.csv.gross",
    "dw.sales.gross ← ~db.orders.amount",
    "out/sales*.csv.gross ← dw.sales.gross",
  ]);
  expect(after.datasets.find(({ id }) => id === "db.orders")!.columns).toEqual(["*", "id", "amount", "buyer"]);
  expect(aroundDataset(after, "dw.sales").flows.map(({ path }) => path)).toEqual(Object.keys(staged).slice(0, 3));

  // What a run found no longer holds once the step is another.
  writeFiles(folder, { "a.transform.yaml": chain([query("SELECT * FROM buyers"), load("sales")]) });
  expect(arrows(await lineage()).filter((arrow) => arrow.startsWith("dw.sales"))).toEqual(["dw.sales.* ← db.buyers.*"]);
});

test("tables that parameters name are found from jobs and from runs, and are unknown until then", async () => {
  const { lineage, run } = project({
    "copy.transform.yaml": chain(
      [query("SELECT id FROM ${T} WHERE '${DAY}' <> ''"), load("copy_${T}")],
      "parameters: { T: {}, DAY: { default: x } }",
    ),
    "list.transform.yaml": chain([
      "type: data-grid, fields: [{ name: t, type: text }], rows: [[orders], [buyers]]",
      "type: rows-to-result",
    ]),
    "each.job.yaml": jobOf([
      "type: transformation, file: list.transform.yaml",
      "type: transformation, file: copy.transform.yaml, forEachRow: true, atOnce: 2, parameters: [{ name: T, field: t }]",
    ]),
    "fixed.job.yaml": jobOf([
      "type: set-variables, variables: [{ name: T, value: refunds }]",
      "type: transformation, file: copy.transform.yaml",
    ]),
  });
  const before = await lineage();
  expect(arrows(before)).toEqual(["dw.copy_${T}.id ← db.${T}.id", "dw.copy_refunds.id ← db.refunds.id"]);
  expect(before.unknown).toHaveLength(2);
  await run("each.job.yaml");
  const after = await lineage();
  expect(arrows(after)).toEqual(["buyers", "orders", "refunds"].map((table) => `dw.copy_${table}.id ← db.${table}.id`));
  expect(after.unknown).toEqual([]);
  expect(after.uses.filter(({ lastRun }) => lastRun)).toHaveLength(4);
});

test("columns pass through sub-transformations and a job's result rows", async () => {
  const { lineage } = project({
    "tax.transform.yaml": chain([
      "type: rows-from-parent",
      "type: formula, formulas: [{ field: tax, expression: price / 5 }]",
      load("audit"),
      "type: rows-to-parent",
    ]),
    "read.transform.yaml": chain([
      query("SELECT amount FROM orders"),
      "type: sub-transformation, file: tax.transform.yaml, renameIn: [{ field: amount, to: price }], renameOut: [{ field: tax, to: vat }]",
      "type: rows-to-result",
    ]),
    "write.transform.yaml": chain(["type: rows-from-result", load("taxed")]),
    "all.job.yaml": jobOf(["read", "write"].map((name) => `type: transformation, file: ${name}.transform.yaml`)),
  });
  expect(arrows(await lineage())).toEqual([
    "dw.audit.price ← db.orders.amount",
    "dw.audit.tax ← ~db.orders.amount",
    "dw.taxed.amount ← db.orders.amount",
    "dw.taxed.vat ← ~db.orders.amount",
  ]);
});

test("a column that SQL does not place is unknown, until another flow or the database tells", async () => {
  const joined = chain([query("SELECT name, amount FROM orders o JOIN buyers b ON b.id = o.buyer"), load("joined")]);
  const { lineage } = project({
    "join.transform.yaml": joined,
    "other.transform.yaml": chain([query("SELECT name FROM buyers")]),
  });
  const alone = await lineage();
  expect(arrows(alone)).toEqual(["dw.joined.amount ← ?", "dw.joined.name ← db.buyers.name"]);
  expect(around(alone, "joined.amount").unknown[0].maybe).toHaveLength(2);
  expect(around(alone, "orders.amount").uses).toMatchObject([{ columns: [], maybe: ["amount"] }]);
  expect(arrows(await lineage(true))).toEqual([
    "dw.joined.amount ← db.orders.amount",
    "dw.joined.name ← db.buyers.name",
  ]);
});

test("an expression with no name is not taken for a column behind a *", async () => {
  const picked = "type: select-fields, fields: [{ field: abs(amount), rename: size }]";
  const { lineage, run } = project({
    "a.transform.yaml": chain([query("SELECT *, abs(amount) FROM orders"), picked, load("a")]),
  });
  expect(arrows(await lineage())).toEqual(["dw.a.size ← ?"]);
  await run("a.transform.yaml");
  expect(arrows(await lineage())).toEqual(["dw.a.size ← ~db.orders.amount"]);
});

test("a script's fields, and all that pass a step of an unknown type, are unknown", async () => {
  const { lineage } = project({
    "a.transform.yaml": chain([
      query("SELECT id, amount FROM orders"),
      'type: javascript, script: "var x = amount", fields: [{ name: x, type: integer }]',
      load("a"),
    ]),
    "b.transform.yaml": chain([query("SELECT id FROM orders"), "type: of-a-plugin", load("b")]),
    "broken.transform.yaml": "steps: [",
  });
  const found = await lineage();
  expect(arrows(found)).toEqual([
    "dw.a.amount ← db.orders.amount",
    "dw.a.id ← db.orders.id",
    "dw.a.x ← ?",
    "dw.b.* ← ?",
  ]);
  expect(arrows(around(found, "orders.amount"))).toEqual(["dw.a.amount ← db.orders.amount", "dw.a.x ← ?"]);
  expect(found.problems).toEqual([expect.stringContaining("broken.transform.yaml cannot be opened")]);
});

test("a run tells the tables of Replicate, of related records, of rows and of a template", async () => {
  const { lineage, run } = project(
    {
      "copy.job.yaml": jobOf(['type: replicate, from: db, to: dw, tables: [{ name: "buy*" }]']),
      "related.transform.yaml": chain([
        query("SELECT id, name FROM buyers"),
        'type: load-related-records, connection: db, table: shops, legacyId: id, paths: [{ field: id, path: shops.code }, { field: name, path: "shops.staff[0].who" }]',
      ]),
      "split.transform.yaml": chain([
        query("SELECT id, name FROM buyers"),
        "type: table-output, connection: dw, createTable: true, tablePer: value, tableField: name",
      ]),
      "template.transform.yaml": chain([query("SELECT * FROM blank"), load("filled")]),
      "inject.transform.yaml": chain([
        "type: inject-metadata, file: template.transform.yaml, injections: [{ step: S1, setting: sql, value: SELECT * FROM buyers }]",
      ]),
    },
    "CREATE TABLE shops (id INTEGER PRIMARY KEY, code INTEGER); CREATE TABLE staff (shop INTEGER REFERENCES shops, who TEXT);",
  );
  const files = ["copy.job.yaml", "inject.transform.yaml", "related.transform.yaml", "split.transform.yaml"];
  expect(new Set((await lineage()).unknown.map(({ flow }) => flow))).toEqual(new Set(files));
  for (const file of files) await run(file);
  const after = await lineage();
  expect(after.unknown).toEqual([]);
  expect(arrows(around(after, "db.buyers.name"))).toEqual(
    ["db.staff.who", "dw.buyers.name", "dw.filled.name"].map((to) => `${to} ← db.buyers.name`),
  );
  expect(arrows(after)).toContain("dw.Ana.id ← db.buyers.id");
});

test("what is kept of a run holds no password", async () => {
  const { run } = project({
    "a.transform.yaml": chain([query("SELECT id, '${API_TOKEN}${DAY}' AS t FROM orders"), load("a")]),
  });
  await run("a.transform.yaml", { variables: { API_TOKEN: "hunter2-hunter2", DAY: "some-monday" } });
  const entries = readdirSync(join(homeFolder(), "lineage"), { recursive: true, withFileTypes: true });
  const kept = entries
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), "utf8"))
    .join();
  expect(kept).toContain("some-monday");
  expect(kept).not.toContain("hunter2");
});

test("samovar lineage prints text or JSON, and refuses a column that nothing has", () => {
  const { folder } = project(staged);
  expect(samovar(folder, "lineage", "other.transform.yaml").stdout).toBe(
    "db.buyers (table)\n  read by other.transform.yaml › S1: name\n" +
      "dw.names (table)\n  written by other.transform.yaml › S2: name\n  name ← db.buyers.name\n",
  );
  const json = JSON.parse(
    samovar(folder, "lineage", ".", "--column", "sales.net", "--json", "--connect").stdout,
  ) as Lineage;
  expect(arrows(json)).toEqual(["dw.sales.net ← db.orders.amount"]);
  expect(samovar(folder, "lineage", ".", "--column", "names.nothing")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("No flow is known"),
  });
});

test("a file's column is not taken for one with a dot in its name behind a table's *", () => {
  const datasets = [
    { id: "db.orders", kind: "table", columns: ["*"] },
    { id: "data/orders.csv", kind: "file", columns: ["*"] },
  ];
  const called = (text: string, count = 2) => columnsCalled({ datasets: datasets.slice(0, count), uses: [] }, text);
  expect(called("orders.csv.id")).toEqual([{ dataset: "data/orders.csv", column: "id" }]);
  expect(called("orders.id")).toEqual([{ dataset: "db.orders", column: "id" }]);
  expect(called("orders.address.city", 1)).toEqual([{ dataset: "db.orders", column: "address.city" }]);
});

test("a run still counts when a step's settings are saved in another order, but not when they change", async () => {
  const flow = (settings: string) => ({
    "a.transform.yaml": chain([query("SELECT * FROM orders"), `type: table-output, connection: dw, ${settings}`]),
  });
  const { lineage, run, folder } = project(flow("table: sales, createTable: true"));
  const isDated = async () => (await lineage()).uses.some(({ action, lastRun }) => action === "writes" && lastRun);
  await run("a.transform.yaml");
  writeFiles(folder, flow("createTable: true, table: sales"));
  expect(await isDated()).toBe(true);
  writeFiles(folder, flow("createTable: true, table: other"));
  expect(await isDated()).toBe(false);
});

test("a variable's value is followed to the variables that it names, unless one may be a secret", async () => {
  const head = "conventions: { nestedVariables: replace }";
  const folder = project({
    "a.transform.yaml": chain([query("SELECT id FROM orders"), load("${TABLE}"), load("${OTHER}")], head),
  }).folder;
  const given = { TABLE: "sales_${DAY}", DAY: "31", OTHER: "x_${API_KEY}", API_KEY: "hush" };
  const found = JSON.stringify(await projectLineage(openRepository(folder), { inputs: { variables: given } }));
  expect(found).toContain("sales_31");
  expect(found).not.toContain("hush");
});
