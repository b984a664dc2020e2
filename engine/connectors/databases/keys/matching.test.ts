import { expect, test } from "vitest";
import { onDatabases, testDatabase } from "../../../testing/databases.ts";
import { demandTable } from "../connections/catalog.ts";
import { Session } from "../sessions/session.ts";
import { TableKeys } from "./table-keys.ts";

const CASELESS = `CREATE COLLATION IF NOT EXISTS keys_caseless
  (provider = icu, locale = 'und-u-ks-level2', deterministic = false)`;

/** Columns, each with the turns that it keeps of the keys `k`, `K`, `k ` and `k`. */
const columns = {
  postgres: [
    ["varchar(8)", [1, 2, 3]],
    ["char(8)", [1, 3]],
    ["text COLLATE keys_caseless", [2, 3]],
  ],
  mysql: [
    ["varchar(8) COLLATE utf8mb4_nopad_bin", [1, 2, 3]],
    ["varchar(8) COLLATE utf8mb4_bin", [1, 3]],
    ["varchar(8) COLLATE utf8mb4_general_nopad_ci", [2, 3]],
  ],
};

/** The column alone decides which keys are one. */
const byCollation = { similarKeys: "same", shortKeys: "differ" };

onDatabases(
  (type) => {
    test.for(columns[type])("new keys are one where a column of %s says so", async ([declared, turns]) => {
      const db = await testDatabase(type);
      if (declared.includes("keys_caseless")) await db.sql(CASELESS);
      await db.sql(`CREATE TABLE ${db.table} (code ${declared}, turn int)`);
      const rows = ["k", "K", "k ", "k"].map((code, turn) => [code, turn]);
      const settings = { table: db.table, keys: [{ column: "code" }], ...byCollation };
      await db.step("insert-update", settings, { input: { fields: { code: "text", turn: "integer" }, rows } });
      expect((await db.sql(`SELECT turn FROM ${db.table} ORDER BY 1`)).flat()).toEqual(turns);
    });
  },
  ["postgres", "mysql"],
);

onDatabases(
  (type) => {
    const usual = ["bin", "general_ci", "unicode_ci", "unicode_520_ci"].map((each) => `utf8mb4_${each}`);
    const printable = Array.from({ length: 95 }, (_, at) => String.fromCharCode(32 + at).toLowerCase());
    const pairs = [...new Set(printable.flatMap((one) => printable.map((other) => (one + other).trimEnd())))];

    test.for<[string, string[]]>([
      ...[...usual, "latin1_swedish_ci", "utf8mb4_roman_ci"].map((collation): [string, string[]] => [collation, pairs]),
      ...["K", "k ", "ķ", "k\x01"].map((other): [string, string[]] => ["utf8mb4_unicode_ci", ["k", other]]),
    ])("the keys that %s takes for one give one row (%#)", async ([collation, codes]) => {
      const db = await testDatabase(type);
      await db.sql(`CREATE TABLE ${db.table} (code varchar(8) COLLATE ${collation}, KEY (code))`);
      const input = { fields: { code: "text" }, rows: codes.map((code) => [code]) };
      await db.step("insert-update", { table: db.table, keys: [{ column: "code" }], ...byCollation }, { input });
      const [[rows, different]] = await db.sql(`SELECT COUNT(*), COUNT(DISTINCT code) FROM ${db.table}`);
      expect(rows).toBe(different);
      expect(rows === codes.length).toBe(codes === pairs && !collation.includes("roman"));
    });
  },
  ["mysql"],
);

onDatabases(
  (type) => {
    test("many keys are looked up in an index on all of them, and no other index is favoured", async () => {
      const db = await testDatabase(type);
      await db.sql(
        `CREATE TABLE ${db.table} AS SELECT n id, n % 50 part, n other, md5(n::text) FROM generate_series(1, 20000) n`,
        `CREATE INDEX ON ${db.table} (id); CREATE INDEX ON ${db.table} (part); ANALYZE ${db.table}`,
      );
      const planFor = (names: string[]) =>
        db.connected(async (database) => {
          const planned = names.map((name, index) => ({
            column: name,
            comparison: "=",
            operands: [{ index, field: { name, type: "integer" } }],
          }));
          const keys = new TableKeys(planned, await demandTable(database, db.table), new Session(database));
          const rows = Array.from({ length: 500 }, (_, row) => names.map(() => String(row)));
          const listed = await keys.forJoin(database, database.dialect.rowsOf(names, rows), [...names.keys()], 500);
          const join = `(${listed}) k JOIN ${db.table} USING (${names.join()})`;
          expect(await database.value(`SELECT COUNT(*) FROM ${join}`)).toBe(names.length === 1 ? "499" : "49");
          return (await database.texts(`EXPLAIN SELECT * FROM ${join}`, 1)).join();
        });
      expect(await planFor(["id"])).toContain("Index Scan");
      expect(await planFor(["part", "other"])).not.toContain("Index");
    });
  },
  ["postgres"],
);
