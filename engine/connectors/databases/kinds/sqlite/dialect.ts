import type { FieldType } from "../../../../../shared/fields.ts";
import { errorCode } from "../../../../base/errors.ts";
import { isNonFinite } from "../../../../data/non-finite.ts";
import type { Dialect, Refusal } from "../../drivers/dialect.ts";
import { doubleQuoted, singleQuoted, standardQuoting } from "../../drivers/sql-text.ts";
import {
  addColumn,
  limited,
  parseDeclared,
  plainText,
  returningClause,
  savepoints,
  valuesList,
} from "../../drivers/standard.ts";
import { hexOf } from "../../../formats/text/load-text.ts";
import { isArray } from "../../../formats/json/postgres-arrays.ts";
import { compare } from "./comparisons.ts";
import { columnDetails } from "./details.ts";
import { sqliteReplication } from "./replication.ts";
import { sqliteSessions } from "./sessions.ts";
import { checkComparedDecimals } from "./wide-decimals.ts";

/** SQLite takes any words as a type. The first pattern that fits decides. */
const types: [RegExp, FieldType][] = [
  [/^(decimal|numeric|money|number)/, "decimal"],
  [/^bool/, "boolean"],
  [/^timestamptz|with time zone/, "instant"],
  [/^(datetime|timestamp)/, "datetime"],
  [/^date$/, "date"],
  [/int/, "integer"],
  [/char|clob|text/, "text"],
  [/blob|binary/, "binary"],
  [/real|floa|doub/, "float"],
];

const contents = ["json", "time", "uuid"] as const;

const declarations: Record<FieldType, string> = {
  text: "TEXT",
  integer: "INTEGER",
  decimal: "DECIMAL",
  float: "REAL",
  boolean: "BOOLEAN",
  date: "DATE",
  datetime: "DATETIME",
  instant: "TIMESTAMPTZ",
  binary: "BLOB",
};

const constraints: Record<string, Refusal> = {
  PRIMARYKEY: "DUPLICATE_KEY",
  UNIQUE: "DUPLICATE_KEY",
  FOREIGNKEY: "FOREIGN_KEY",
  NOTNULL: "NULL_NOT_ALLOWED",
  CHECK: "CHECK_FAILED",
};

const indexesWhere = (table: string, index: string) =>
  `WITH asked (owner, name) AS (VALUES (?, ?)), given AS (SELECT * FROM asked given WHERE ${table})
  SELECT owner, name FROM (
    SELECT '' AS owner, c.name, c.pk AS place FROM given, pragma_table_info(given.name, given.owner) c WHERE c.pk
    UNION ALL SELECT i.name, c.name, c.seqno
      FROM given, pragma_index_list(given.name, given.owner) i, pragma_index_info(i.name, given.owner) c WHERE ${index}
  ) ORDER BY owner, place`;

const IS_NAMED = `? = format('"%w"."%w"', t.schema, t.name)`;

export const sqlite: Dialect = {
  syntax: {
    opaque: new RegExp(String.raw`${standardQuoting}|\x60[^\x60]*\x60|\[[^\]]*\]`, "g"),
    compound: /^CREATE\s+(TEMP(ORARY)?\s+)?TRIGGER\b/i,
  },
  quote: doubleQuoted,
  literal(value, type) {
    if (type === "binary") return `X'${hexOf(value)}'`;
    const text = plainText(value, type);
    if (type === "text") return text.includes("\0") ? `CAST(X'${hexOf(value)}' AS TEXT)` : singleQuoted(text);
    if (isNonFinite(value)) return singleQuoted(text);
    if (type === "decimal" && typeof value === "string") return `X'${hexOf(value)}'`;
    // Without an exponent, a large float would be read as the integer that its shortest digits spell.
    if (type === "float" && Number.isFinite(value)) return (value as number).toExponential();
    if (type === "float") return text.replace("Infinity", "9e999");
    return type === "date" || type === "datetime" ? `'${text}'` : type === "instant" ? `'${text}Z'` : text;
  },
  typeOf(declared) {
    const { name, size, scale } = parseDeclared(declared);
    const marked = contents.find((each) => name === `${each} text`);
    if (marked) return { type: "text", content: marked, nonFinite: true };
    const type = types.find(([pattern]) => pattern.test(name))?.[1];
    // Any column takes text, and so the words for NaN and the infinities.
    if (type === "text" || type === "decimal") return { type, length: size, scale, nonFinite: true };
    if (type) return { type, nonFinite: true };
    const content = contents.find((each) => name === each);
    return { type: "text", untyped: true, nonFinite: true, readsNumbers: name !== "" && name !== "any", content };
  },
  declare({ type, length, scale, content, detail }) {
    const kept = isArray(content) ? "json" : contents.find((each) => each === content);
    // Without TEXT in its type, a column would store the JSON 1.50 as the number 1.5.
    if (type === "text" && kept && !detail?.zoned) return `${kept.toUpperCase()} TEXT`;
    if (type !== "decimal" || scale === undefined) return declarations[type];
    // A column with TEXT in its type keeps all its digits as they are written.
    return `${(length ?? 0) > 15 ? "DECIMAL TEXT" : "DECIMAL"}(${length ?? 15},${scale})`;
  },
  comment: ({ definition }, text) => ({ definition: `${definition} /* ${text} */` }),
  generatedKey: "INTEGER PRIMARY KEY",
  addColumn,
  indexTakesNoSchema: true,
  locksWholeFile: true,
  readersBlock: true,
  looseTimes: true,
  refusal(error) {
    const [found, kind] = /^SQLITE_(?:CONSTRAINT_?(\w*)|MISMATCH|TOOBIG)/.exec(errorCode(error) ?? "") ?? [];
    return found ? (constraints[kind] ?? "REFUSED") : undefined;
  },
  version: "SELECT 'SQLite ' || sqlite_version()",
  sessions: sqliteSessions,
  replication: sqliteReplication,
  transactions: { begin: "BEGIN IMMEDIATE", readOnly: "PRAGMA query_only = ON", ...savepoints },
  catalog: {
    tables: `SELECT schema AS owner, name, type AS kind, iif(schema IN ('main', 'temp'), 'default', '') AS searched,
      '' AS lasting FROM pragma_table_list WHERE name NOT LIKE 'sqlite!_%' ESCAPE '!'`,
    columns: `WITH given (owner, name) AS (VALUES (?, ?)),
      listed AS (SELECT c.* FROM given, pragma_table_xinfo(given.name, given.owner) c WHERE hidden <> 1)
      SELECT name, type, iif("notnull" AND NOT pk, 'required', iif(upper(dflt_value) <> 'NULL', 'defaulted', '')),
        iif(hidden OR (pk AND upper(type) = 'INTEGER' AND (SELECT max(pk) FROM listed) = 1), 'generated', ''), ''
      FROM listed ORDER BY cid`,
    details: columnDetails,
    relations: {
      foreignKeys: `SELECT t.schema, t.name, k.id, k."from", t.schema, k."table", k."to"
        FROM pragma_table_list t, pragma_foreign_key_list(t.name, t.schema) k
        WHERE t.schema = ? AND t.type = 'table' ORDER BY t.name, k.id DESC, k.seq`,
      primaryKey: `WITH given (owner, name) AS (VALUES (?, ?))
        SELECT c.name FROM given, pragma_table_info(given.name, given.owner) c WHERE pk ORDER BY pk`,
    },
    indexes: indexesWhere("1", "1"),
    uniqueKeys: indexesWhere(
      `given.owner = 'main' AND NOT EXISTS (SELECT 1 FROM sqlite_schema WHERE tbl_name = given.name COLLATE NOCASE
        AND (type = 'trigger' OR sql LIKE '%CONFLICT%' OR sql LIKE '%COLLATE%'))`,
      `i."unique" AND NOT i.partial AND i.origin <> 'pk'`,
    ),
    takesUncounted: `SELECT 1 FROM pragma_table_list t WHERE ${IS_NAMED} AND type <> 'table'`,
    replacesRows: `SELECT 1 FROM pragma_table_list t JOIN sqlite_schema s ON s.name = t.name
      WHERE ${IS_NAMED} AND upper(s.sql) GLOB '*ON*CONFLICT[^A-Z_]*REPLACE*'`,
    cascades: `WITH given (owner, name) AS (VALUES (?, ?))
      SELECT t.schema, t.name FROM given, pragma_table_list t, pragma_foreign_key_list(t.name, t.schema) k
      WHERE t.schema = given.owner AND t.name <> given.name AND k."table" = given.name COLLATE NOCASE
        AND k.on_delete NOT IN ('NO ACTION', 'RESTRICT') AND (SELECT * FROM pragma_foreign_keys)`,
  },
  compare,
  checkSql: checkComparedDecimals,
  rowsOf: (names, rows) =>
    `SELECT ${names.map((name, at) => `column${at + 1} ${name}`).join()} FROM (VALUES ${valuesList(rows)})`,
  firstRows: limited,
  returning: returningClause,
  returnedRows: () => "in-any-order",
};
