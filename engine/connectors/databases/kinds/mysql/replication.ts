import { isTemporal } from "../../../../../shared/fields.ts";
import type { ReplicationDialect } from "../../drivers/replication-dialect.ts";
import { sameKeys, setDefault } from "../../drivers/replication-dialect.ts";
import { parseDeclared } from "../../drivers/standard.ts";

const OF_TABLE = "table_schema = ? AND table_name = ?";

/** `columnDefault` is a column's default as SQL, from its row of `information_schema.columns`. */
export const mysqlReplication = (columnDefault: string): ReplicationDialect => ({
  identity: "SELECT CONCAT_WS(' ', @@hostname, @@port, @@datadir)",
  structure: {
    columns: `SELECT column_name, IF(is_nullable = 'NO', 'required', ''),
        CASE WHEN extra LIKE '%auto_increment%' THEN 'identity' WHEN extra REGEXP '(VIRTUAL|STORED) GENERATED' THEN 'computed' END,
        ${columnDefault}
      FROM information_schema.columns WHERE ${OF_TABLE}`,
    indexes: `SELECT index_name, CASE WHEN index_name = 'PRIMARY' THEN 'primary' WHEN non_unique = 0 THEN 'unique' END,
        IF(column_name IS NULL OR index_type IN ('FULLTEXT', 'SPATIAL'), 'special', ''),
        column_name, IF(collation = 'D', 'descending', '')
      FROM information_schema.statistics WHERE ${OF_TABLE} ORDER BY index_name, seq_in_index`,
    foreignKeys: `SELECT k.constraint_name, column_name, referenced_table_schema, k.referenced_table_name,
        referenced_column_name, delete_rule, update_rule, ''
      FROM information_schema.key_column_usage k
      JOIN information_schema.referential_constraints r ON r.constraint_name = k.constraint_name
      WHERE k.table_schema = ? AND k.table_name = ? AND r.constraint_schema = ? AND r.table_name = ?
        AND referenced_column_name IS NOT NULL ORDER BY 1, ordinal_position`,
    others: `SELECT CONCAT('the check ', constraint_name) FROM information_schema.table_constraints
      WHERE ${OF_TABLE} AND constraint_type = 'CHECK' UNION ALL
      SELECT CONCAT('the ON UPDATE of ', column_name) FROM information_schema.columns
      WHERE ${OF_TABLE} AND extra LIKE '%on update%' UNION ALL
      SELECT CONCAT('the trigger ', trigger_name) FROM information_schema.triggers
      WHERE event_object_schema = ? AND event_object_table = ?`,
    size: `SELECT table_rows FROM information_schema.tables WHERE ${OF_TABLE} AND table_rows > 0`,
  },
  // Connections could share a snapshot only by stopping all writers while they begin.
  snapshot: {
    begin: (tables) => [
      "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ",
      "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY",
      ...tables.map((table) => `SELECT 1 FROM ${table} LIMIT 1`),
    ],
  },
  // A bare TIMESTAMP may get a default and an ON UPDATE from the server, and a YEAR is not given the year 0.
  isBuiltIn: (declared) => !/^timestamp|^year|zerofill/.test(declared),
  mayReadNull: (type, settings) => isTemporal(type) && Reflect.get(settings, "zeroDatesAreNull") === true,
  createSchema: (schema) => `CREATE DATABASE IF NOT EXISTS ${schema}`,
  findSchema: "SELECT schema_name FROM information_schema.schemata WHERE schema_name = ?",
  identityClause: "AUTO_INCREMENT",
  now: (declared) => `CURRENT_TIMESTAMP(${parseDeclared(declared).size ?? 0})`,
  allowNulls: (table, { quoted, declared, rest }) =>
    `ALTER TABLE ${table} MODIFY ${quoted} ${declared}${rest.replace(" NOT NULL", " NULL")}`,
  refuseNulls: (table, { quoted, declared, rest }) =>
    `ALTER TABLE ${table} MODIFY ${quoted} ${declared}${rest.replace(/^( COLLATE \w+)?( DEFAULT NULL)?/, "$1 NOT NULL")}`,
  setDefault,
  dropIndex: (table, _schema, index) => `DROP INDEX ${index} ON ${table}`,
  foreignKeys: {
    add: (table, { name, definition }) => `ALTER TABLE ${table} ADD CONSTRAINT ${name} ${definition}`,
    drop: (table, name) => `ALTER TABLE ${table} DROP FOREIGN KEY ${name}`,
  },
  // MySQL cannot put off the checks of foreign keys until the commit.
  setUp: [
    "SET foreign_key_checks = 0, sql_safe_updates = 0, sql_mode = CONCAT(@@sql_mode, ',NO_AUTO_VALUE_ON_ZERO')",
    // Otherwise connections that write neighbouring ranges lock the gap between them.
    "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",
  ],
  beforeChanges: [],
  staging: {
    update: (table, stage, set, where) =>
      `UPDATE ${stage} s STRAIGHT_JOIN ${table} t ON ${where} SET ${set.map((pair) => `t.${pair.join(" = ")}`).join()}`,
    remove: (table, stage, keys) => `DELETE t FROM ${stage} s STRAIGHT_JOIN ${table} t ON ${sameKeys(keys)}`,
    renew: (stage, query) => [`DROP TEMPORARY TABLE IF EXISTS ${stage}`, `CREATE TEMPORARY TABLE ${stage} AS ${query}`],
  },
});
