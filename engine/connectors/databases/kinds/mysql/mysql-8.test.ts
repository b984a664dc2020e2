// Where MySQL 8 differs from MariaDB. The server here is MariaDB, given what MySQL would answer.
import { expect, onTestFinished, test, vi } from "vitest";
import { onDatabases, testDatabase } from "../../../../testing/databases.ts";
import { nextValues } from "../../changes/surrogate-keys.ts";
import { Database } from "../../connections/database.ts";
import { defaultOf, mysql } from "./dialect.ts";

onDatabases(() => {
  test("no statement names a temporary table twice, and its collation still says which keys are the same", async () => {
    const made = (collation) =>
      `CREATE TEMPORARY TABLE passing (code varchar(9) COLLATE ${collation}); INSERT INTO passing VALUES ('é')`;
    const query = vi.spyOn(Database.prototype, "query");
    onTestFinished(() => query.mockRestore());
    for (const [collation, inserted] of [
      ["latin1_general_ci", 1],
      ["utf8mb4_bin", 3],
    ]) {
      const db = await testDatabase("mysql", { initialSql: made(collation) });
      const input = { fields: { code: "text" }, rows: [["É"], ["b"], ["B"]] };
      const { error, counts } = await db.step(
        "insert-update",
        { table: "passing", keys: [{ column: "code" }] },
        { input },
      );
      expect([error, counts.output]).toEqual([undefined, inserted]);
    }
    const uses = query.mock.calls.map(([sql]) => (sql.text ?? sql).match(/(FROM|JOIN) passing/g)?.length ?? 0);
    expect(Math.max(...uses)).toBe(1);
  });

  test.for([
    ["uuid()", "DEFAULT_GENERATED", "(uuid())"],
    [String.raw`concat(_utf8mb4\'it\\\'s\',uuid())`, "DEFAULT_GENERATED", String.raw`(concat(_utf8mb4'it\'s',uuid()))`],
    ["uuid()", "", "'uuid()'"],
    [null, "", ""],
  ])("a widened column keeps its default %s %s", async ([stored, extra, restated]) => {
    const db = await testDatabase("mysql");
    const row = `SELECT ${stored === null ? "NULL" : mysql.literal(stored, "text")} column_default, '${extra}' extra`;
    expect(await db.connected((database) => database.value(`SELECT ${defaultOf("FALSE")} FROM (${row}) c`))).toBe(
      restated,
    );
  });

  test("it is said that MySQL has no sequences", async () => {
    const db = await testDatabase("mysql");
    await db.connected(async (database) => {
      await expect(nextValues(database, "missing", 1)).rejects.toThrow(/missing/);
      database.version = async () => "MySQL 8.4.0";
      await expect(nextValues(database, "missing", 1)).rejects.toThrow("is MySQL 8.4.0, which has no sequences");
    });
  });
}, ["mysql"]);
