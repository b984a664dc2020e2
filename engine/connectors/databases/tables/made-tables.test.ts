import { expect, test } from "vitest";
import { emptyFlow } from "../../../../shared/flow.ts";
import { Logger } from "../../../base/logger.ts";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";
import { heldRun, loading } from "../../../testing/overlapping-runs.ts";
import { writeFiles } from "../../../testing/scratch.ts";
import { describeTable } from "../connections/catalog.ts";
import { makeWhole, patientSignal, removeMadeTable } from "./made-tables.ts";

function copying({ type = "text-file-input", ...settings }, ...writers) {
  const { steps, hops } = loading(writers);
  const source = { name: "Rows", type, settings };
  return { ...emptyFlow("transformation", "test"), steps: [source, ...steps.slice(1)], hops };
}

const upsert = ({ table }) => ({
  type: "insert-update",
  table,
  createTable: true,
  keys: [{ column: "id" }],
});
const exists = (db) => db.connected(async (database) => Boolean(await describeTable(database, db.table)));
const listing = (type) => [
  { name: "id", type: "integer" },
  { name: "line", type },
];

onDatabases(
  (type) => {
    test("a failed run removes the table that it made, so the next one makes it for its own fields", async () => {
      const db = await testDatabase(type);
      writeFiles(db.folder, { "v.csv": "id,line\n1,1.10\n2,2.5\n3,3.7\n" });
      // A table that two connections write is committed at once on every server.
      db.connections.other = { ...db.connections.db, waitSeconds: 30 };
      const writers = ["db", "other"].map((connection) => ({ connection, table: db.table, createTable: true }));
      const failed = await db.run(copying({ file: "v.csv" }, ...writers));
      expect(failed.error.message).toContain("may be a code");
      expect([failed.log, await exists(db)]).toEqual([expect.stringContaining("Removed the empty table"), false]);
      await db.run(copying({ file: "v.csv", fields: listing("text") }, upsert(db)));
      expect(await db.sql(`SELECT line FROM ${db.table} WHERE id = 1`)).toEqual([["1.10"]]);
    });

    test("a table stays if another run has its turn at it, or if it has rows", async () => {
      const db = await testDatabase(type);
      await db.sql(`CREATE TABLE ${db.table} (n integer)`);
      const lines = [];
      const log = new Logger(({ message }) => lines.push(message), "basic", "test");
      db.environment.ownRun = { lineage: ["failed"], log };
      const remove = () => removeMadeTable("db", db.table, db.environment, log);
      const finish = await heldRun(db, loading([{ table: db.table }]));
      expect([await remove(), lines]).toEqual([false, [expect.stringContaining("Another run is using it")]]);
      expect((await finish()).error).toBeUndefined();
      expect([await remove(), await db.sql(`SELECT count(*) FROM ${db.table}`)]).toEqual([false, [[4]]]);
    });

    test("a table whose index cannot be made goes again", async () => {
      const db = await testDatabase(type);
      const statements = [`CREATE TABLE ${db.table} (n integer)`, `CREATE INDEX i ON ${db.table} (absent)`];
      await expect(db.connected((each) => makeWhole(each, db.table, statements, () => {}))).rejects.toThrow("absent");
      expect(await exists(db)).toBe(false);
    });
  },
  ["postgres", "mysql"],
);

test("a run's failure does not at once cut off the making of a table", () => {
  const run = new AbortController();
  const making = patientSignal(run.signal);
  run.abort();
  expect([making.aborted, patientSignal(run.signal).aborted]).toEqual([false, true]);
});

test("what is advised for a code in JSON can be done", async () => {
  const db = await testDatabase("sqlite");
  writeFiles(db.folder, { "v.json": '[{"id":1,"line":1.10},{"id":2,"line":2.5},{"id":3,"line":3.7}]' });
  const load = (more) => db.run(copying({ type: "json-input", file: "v.json", ...more }, upsert(db)));
  expect((await load({})).error.message).toContain("list the field as text, or as a decimal");
  expect((await load({ fields: listing("decimal") })).error).toBeUndefined();
});

test.for([[[]], [[{ name: "n", type: "integer" }]]])(
  "a file of no bytes empties a table only when allowed",
  async ([fields]) => {
    const db = await testDatabase("sqlite");
    await db.sql(`CREATE TABLE ${db.table} (n integer)`, `INSERT INTO ${db.table} VALUES (1)`);
    writeFiles(db.folder, { "none.csv": "" });
    async function load(read, write = {}) {
      const writer = { table: db.table, existingRows: "replace", ...write };
      const { error } = await db.run(copying({ file: "none.csv", fields, ...read }, writer));
      return [error?.message, await db.sql(`SELECT n FROM ${db.table}`)];
    }
    expect(await load({})).toEqual([expect.stringContaining("none.csv has no bytes"), [[1]]]);
    expect(await load({}, { keepIfNoRows: true })).toEqual([undefined, [[1]]]);
    expect(await load({ allowEmptyFiles: true })).toEqual([undefined, []]);
  },
);
