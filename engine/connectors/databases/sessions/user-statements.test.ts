import { expect, test } from "vitest";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";
import { loading, runEntries, saveFlow } from "../../../testing/overlapping-runs.ts";

const retry = { attempts: 2, delaySeconds: 0 };

/** Runs a script that fails at its end, in an entry and in a step. `@` stands for the table. */
async function failing(type, script, { engine = "", kept = 1 } = {}) {
  const db = await testDatabase(type);
  await db.sql(`CREATE TABLE ${db.table} (n integer) ${engine}`);
  const sql = `${script}; INSERT INTO nowhere VALUES (1)`.replaceAll("@", db.table);
  const file = saveFlow(db, "script.transform.yaml", loading([{ type: "execute-sql", sql }]));
  for (const entry of [{ type: "sql", connection: "db", transaction: true, sql }, { file }]) {
    await db.sql(`DELETE FROM ${db.table}`);
    const { log } = await runEntries(db, [{ ...entry, retry }]);
    expect(await db.sql(`SELECT count(*) FROM ${db.table}`)).toEqual([[kept]]);
    expect(/was undone|Nothing was committed/.test(log), log).toBe(kept === 0);
    expect(log).toContain(kept === 0 ? "Trying again" : "Not tried again");
  }
}

const INSERT = "INSERT INTO @ VALUES (1)";

onDatabases(
  (type) => {
    test("a script's own commit is not repeated", () => failing(type, `${INSERT}; COMMIT`));
    test("a script that commits nothing is undone and retried", () => failing(type, INSERT, { kept: 0 }));
  },
  ["sqlite", "postgres", "mysql"],
);

onDatabases(
  (type) => {
    test("what follows a script's commit is committed too", () => failing(type, `COMMIT; ${INSERT}`));
    test("unless it begins again", () => failing(type, `COMMIT; BEGIN; ${INSERT}`, { kept: 0 }));
  },
  ["postgres"],
);

onDatabases(
  (type) => {
    test("DDL commits what came before", () => failing(type, `${INSERT}; DROP TABLE IF EXISTS @_other`));
    test("even if it fails", () => failing(type, `${INSERT}; TRUNCATE TABLE @_other`));
    test("a table without transactions keeps its row", () => failing(type, INSERT, { engine: "ENGINE = MyISAM" }));
    test("a call may commit", () => failing(type, `${INSERT}; EXECUTE IMMEDIATE 'COMMIT'`));
  },
  ["mysql"],
);
