import { onTestFinished } from "vitest";
import { openDatabase } from "../connectors/databases/connections/connect.ts";
import { testDatabase } from "./databases.ts";
import { flowOf } from "./test-steps.ts";

const wallClocks = { sqlite: "DATETIME", postgres: "timestamp", mysql: "DATETIME(6)" };
const instants = { sqlite: "TIMESTAMPTZ", postgres: "timestamptz", mysql: "TIMESTAMP(6) NULL" };

/** A source table with an `id`, a cursor column `at` and a `note`, and flows that load it into a SQLite file. */
export async function cursorLoad(type: string, { at = "datetime", id = "INTEGER PRIMARY KEY" } = {}) {
  const source = await testDatabase(type);
  const { table, sql, connections } = source;
  const declared = { datetime: wallClocks[type], instant: instants[type] }[at] ?? at;
  await sql(`CREATE TABLE ${table} (id ${id}, at ${declared}, note VARCHAR(20))`);
  Object.assign(connections, { target: { type: "sqlite", file: "target.sqlite" } });
  const insert = (rows: unknown[][]) =>
    `INSERT INTO ${table} VALUES ${rows.map(([key, value, note = "new"]) => `(${[key, value, note].map(literal).join()})`).join()}`;
  const input = (cursor = {}, query = `SELECT * FROM ${table}`) => ({
    type: "table-input",
    settings: { connection: "db", sql: query, cursor: { column: "at", ...cursor } },
  });
  const target = { connection: "target", table: "loaded", createTable: true };
  const adding = { type: "table-output", settings: target };
  const upserting = { type: "insert-update", settings: { ...target, keys: [{ field: "id", column: "id" }] } };
  const run = ({ In = input(), Out = adding, ...options } = {}) => source.run(flowOf({ In, Out }, "In > Out"), options);
  const inTarget = async (query: string) => {
    const step = { type: "table-input", settings: { connection: "target", sql: query } };
    return (await source.run(flowOf({ Query: step }))).rows("Query");
  };
  return {
    ...source,
    input,
    adding,
    upserting,
    inTarget,
    load: run,
    add: (...rows: unknown[][]) => sql(insert(rows)),
    /** Runs the load, and gives the ids that it read. */
    async next(options = {}) {
      const result = await run(options);
      if (result.error) throw new Error(result.error.message);
      return result.rows("In").map(([key]) => key);
    },
    /** Adds rows in a transaction, which the function that it gives commits. */
    async addLate(...rows: unknown[][]) {
      const other = await openDatabase("db", source.environment);
      onTestFinished(() => other.close());
      await other.begin();
      await other.execute(insert(rows));
      return () => other.commit();
    },
  };
}

const literal = (value: unknown) => (typeof value === "string" ? `'${value}'` : JSON.stringify(value));
