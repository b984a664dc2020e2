// Jobs that load the table `t` of a SQLite file, for testing what is done about their commits.
import { join } from "node:path";
import { loadSqlite } from "../base/sqlite-module.ts";
import { fail, project, stage } from "./acted-jobs.mjs";

export const sql = (text, more = {}) => ({ type: "sql", settings: { connection: "db", sql: text }, ...more });
export const flow = (file, settings = {}) => ({ type: "transformation", settings: { file, ...settings } });
export const transformation = (...steps) => `samovar: 1
parameters: { N: { default: "1" } }
steps: [${steps.map((step, at) => `{ name: s${at}, ${step} }`).join(", ")}]
hops: [${steps
  .slice(1)
  .map((_, at) => `{ from: s${at}, to: s${at + 1} }`)
  .join(", ")}]`;
export const oneRow = "type: data-grid, fields: [{ name: n, type: integer }], rows: [[1]]";
export const toTable = "type: table-output, connection: db, table: t";

export function withTable(main, files = {}) {
  const run = project(main, {
    "samovar.yaml": "samovar: 1\nconnections: { db: { type: sqlite, file: db.sqlite } }",
    "load.transform.yaml": transformation(oneRow, toTable),
    ...files,
  });
  const query = (text) => {
    const database = new (loadSqlite())(join(run.folder, "db.sqlite"));
    const statement = database.prepare(text);
    const rows = statement.reader ? statement.pluck().all() : statement.run();
    database.close();
    return rows;
  };
  query("CREATE TABLE t (n INTEGER CHECK (n > 0))");
  return Object.assign(run, { query, rows: () => query("SELECT n FROM t") });
}

export function failOnce(entry, when = () => true) {
  stage.acts[entry] = (context) => {
    if (!when(context)) return undefined;
    delete stage.acts[entry];
    return fail();
  };
}
