import type { ReplicationDialect } from "../../drivers/replication-dialect.ts";
import { updateFrom } from "../../drivers/replication-dialect.ts";

const GIVEN = "WITH given (owner, name) AS (VALUES (?, ?))";

export const sqliteReplication: ReplicationDialect = {
  structure: {
    columns: `${GIVEN}, listed AS (SELECT c.* FROM given, pragma_table_xinfo(given.name, given.owner) c)
      SELECT name, iif("notnull", 'required', ''),
        CASE WHEN hidden THEN 'computed'
          WHEN pk AND upper(type) = 'INTEGER' AND (SELECT max(pk) FROM listed) = 1 THEN 'identity' END, dflt_value
      FROM listed`,
    indexes: `${GIVEN} SELECT title, kind, special, name, direction FROM (
        SELECT '' AS title, 'primary' AS kind, '' AS special, c.name, '' AS direction, c.pk AS place
        FROM given, pragma_table_info(given.name, given.owner) c WHERE c.pk UNION ALL
        SELECT i.name, iif(i."unique", 'unique', ''), iif(i.partial OR c.name IS NULL, 'special', ''), c.name,
          iif(c."desc", 'descending', ''), c.seqno
        FROM given, pragma_index_list(given.name, given.owner) i, pragma_index_xinfo(i.name, given.owner) c
        WHERE c."key" AND i.origin <> 'pk'
      ) ORDER BY title, place`,
    foreignKeys: `${GIVEN} SELECT id, "from", given.owner, "table", "to", on_delete, on_update, ''
      FROM given, pragma_foreign_key_list(given.name, given.owner) ORDER BY id, seq`,
    others: String.raw`${GIVEN} SELECT iif(type = 'trigger', 'the trigger ' || s.name, 'its checks')
      FROM given JOIN sqlite_schema s ON tbl_name = given.name
      WHERE type = 'trigger' OR (type = 'table' AND (sql LIKE '%CHECK(%' OR sql LIKE '%CHECK (%'))`,
  },
  partitions: "SELECT schema, name FROM pragma_table_list WHERE type = 'shadow'",
  // A transaction's snapshot begins with its first read.
  snapshot: { begin: () => ["BEGIN", "SELECT count(*) FROM sqlite_schema"] },
  // A column with no known type holds values of every type.
  isBuiltIn: (declared) => /int|char|clob|text|blob|real|floa|doub|date|time|bool|decimal|numeric/i.test(declared),
  findSchema: "SELECT name FROM pragma_database_list WHERE name = ?",
  now: () => "CURRENT_TIMESTAMP",
  dropIndex: (_table, schema, index) => `DROP INDEX ${schema}.${index}`,
  // A foreign key cannot be dropped, so one that the source's rows break would stop every run.
  setUp: ["PRAGMA foreign_keys = OFF"],
  beforeChanges: [],
  staging: {
    update: updateFrom,
    remove: (table, stage, keys) =>
      `DELETE FROM ${table} WHERE (${keys.join()}) IN (SELECT ${keys.join()} FROM ${stage})`,
    renew: (stage, query) => [`CREATE TEMPORARY TABLE IF NOT EXISTS ${stage} AS ${query}`, `DELETE FROM ${stage}`],
  },
};
