import { roundFloat, scaleOf } from "../../../../data/exact.ts";
import type { Field, FieldType } from "../../../../../shared/fields.ts";
import { contentOf, isNumeric } from "../../../../../shared/fields.ts";
import { errorCode } from "../../../../base/errors.ts";
import { isNonFinite } from "../../../../data/non-finite.ts";
import type { Time } from "../../../../data/time.ts";
import type { ColumnType, Dialect, Refusal } from "../../drivers/dialect.ts";
import { doubleQuoted, nestedComment, singleQuoted, standardQuoting } from "../../drivers/sql-text.ts";
import {
  addColumn,
  decimalType,
  parseDeclared,
  plainText,
  returningClause,
  timeOfDay,
} from "../../drivers/standard.ts";
import { limited, savepoints, signed, valuesList } from "../../drivers/standard.ts";
import { hexOf } from "../../../formats/text/load-text.ts";
import { columnDetails } from "./details.ts";
import { namedEnums } from "./enums.ts";
import { postgresReplication, TABLE } from "./replication.ts";
import { isLent, searchPath, targetCheck } from "./search-path.ts";
import { postgresSessions } from "./sessions.ts";
import { zonedText } from "./zoned-times.ts";

const declarations: Record<FieldType, string> = {
  text: "text",
  integer: "bigint",
  decimal: "numeric",
  float: "double precision",
  boolean: "boolean",
  date: "date",
  datetime: "timestamp",
  instant: "timestamptz",
  binary: "bytea",
};

const plainTypes: Record<string, ColumnType> = {
  smallint: signed(16),
  integer: signed(32),
  bigint: signed(64),
  real: { type: "float", single: true, nonFinite: true },
  "double precision": { type: "float", nonFinite: true },
  boolean: { type: "boolean" },
  date: { type: "date", nonFinite: true },
  bytea: { type: "binary" },
  json: { type: "text", content: "json" },
  jsonb: { type: "text", content: "json", detail: { normalized: true } },
  uuid: { type: "text", content: "uuid" },
  bit: { type: "text", content: "bits" },
  "bit varying": { type: "text", content: "bits" },
  money: decimalType(19, 2),
  name: { type: "text", bytes: 63 },
  '"char"': { type: "text", bytes: 1 },
};

function typeOf(declared: string): ColumnType {
  const { name, size, scale } = parseDeclared(declared);
  // Boxes alone are separated by semicolons.
  if (name.endsWith("[]") && name !== "box[]") {
    const item = typeOf(name.slice(0, -2));
    const { type, content } = item;
    const items = isNumeric(type) ? "number" : type === "boolean" ? type : content === "json" ? content : "text";
    return { type: "text", content: `${items}-array`, detail: { item: { type, ...contentOf(item) } } };
  }
  if (name === "numeric") return { ...decimalType(size, scale), nonFinite: true };
  if (name === "timestamp without time zone") return { type: "datetime", scale: size, nonFinite: true };
  if (name === "timestamp with time zone") return { type: "instant", scale: size, nonFinite: true };
  if (name === "timestamp" || name === "timestamptz")
    return typeOf(`timestamp ${name === "timestamp" ? "without" : "with"} time zone`);
  if (/^time with(out)? time zone$/.test(name)) return timeOfDay(size, !name.includes("without"));
  if (name.startsWith("interval"))
    return { type: "text", scale: size ?? 6, lastField: /(year|month|day|hour|minute)$/.exec(name)?.[1] };
  if (name === "character" || name === "character varying") return { type: "text", length: size };
  return Object.hasOwn(plainTypes, name) ? plainTypes[name] : { type: "text" };
}

const states: Record<string, Refusal> = {
  23505: "DUPLICATE_KEY",
  "23P01": "DUPLICATE_KEY",
  23503: "FOREIGN_KEY",
  23502: "NULL_NOT_ALLOWED",
  23514: "CHECK_FAILED",
  22021: "UNKNOWN_CHARACTER",
  "22P05": "UNKNOWN_CHARACTER",
};

/** Undefined for a content that PostgreSQL has no type for. */
function declareContent({ content, detail = {} }: Field, isKey: boolean): string | undefined {
  if (content === "uuid") return content;
  if (content === "time") return detail.zoned ? "timetz" : "time";
  // Only json keeps a document as it is written, but it cannot be compared.
  if (content === "json") return detail.normalized ? "jsonb" : isKey ? undefined : "json";
  return detail.item && `${declare({ name: "", ...detail.item }, isKey)}[]`;
}

function declare(field: Field, isKey: boolean): string {
  const { type, length, scale } = field;
  const own = type === "text" && declareContent(field, isKey);
  if (own) return own;
  if (type === "text" && length && length <= 10_485_760) return `varchar(${length})`;
  return type === "decimal" && length && scale !== undefined ? `numeric(${length},${scale})` : declarations[type];
}

/** The same whatever `standard_conforming_strings` is. */
function textLiteral(text: string): string {
  if (text.includes("\0")) return String.raw`convert_from('\000'::bytea, 'UTF8')`;
  return text.includes("\\") ? `E${singleQuoted(text.replaceAll("\\", "\\\\"))}` : singleQuoted(text);
}

const NAMED_TABLE = `(SELECT c.oid FROM (SELECT ?::text) given (name), pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE c.oid = to_regclass(name) AND relkind IN ('r', 'p', 'f', 'v', 'm')
    AND NOT (${isLent("nspname")} AND cardinality(parse_ident(name)) = 1))`;

/** A domain stands for its base type, which may be another domain. */
const columnsOf = (table: string) => `SELECT attname, (
    WITH RECURSIVE base (type, modifier, depth) AS (SELECT atttypid, atttypmod, 0 UNION ALL
      SELECT typbasetype, typtypmod, depth + 1 FROM base JOIN pg_type t ON t.oid = type WHERE typtype = 'd')
    SELECT format_type(type, modifier) FROM base ORDER BY depth DESC LIMIT 1),
    CASE WHEN attnotnull THEN 'required' WHEN atthasdef THEN 'defaulted' END,
    CASE WHEN attidentity <> '' OR pg_get_expr(adbin, adrelid) LIKE 'nextval(%' THEN 'generated' END, ''
  FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
  WHERE attrelid = ${table} AND attnum > 0 AND NOT attisdropped ORDER BY attnum`;

/** Before version 12, all collations are, and do not say so. */
const IS_DETERMINISTIC = `SELECT 1 FROM pg_attribute JOIN pg_collation c ON c.oid = attcollation
  WHERE attrelid = ${TABLE} AND attname = ? AND to_jsonb(c) ->> 'collisdeterministic' IS DISTINCT FROM 'false'`;

export const postgres: Dialect = {
  setUp: ({ zone, schema }) => [
    `SET DateStyle = ISO; SET bytea_output = hex; SET extra_float_digits = 3; SET standard_conforming_strings = on;
    SET idle_in_transaction_session_timeout = 0; SET tcp_keepalives_idle = 60;
    SET TimeZone = ${textLiteral(zone === "local" ? Intl.DateTimeFormat().resolvedOptions().timeZone : zone)}`,
    ...(schema ? [`SET search_path = ${searchPath(schema)}`] : []),
  ],
  targetCheck: ({ schema }, ask) => (schema ? targetCheck(schema, postgres.syntax, ask) : undefined),
  syntax: {
    opaque: new RegExp(
      String.raw`\b[eE]'(?:[^'\\]|\\[^]|'')*'|(?<![\w$])(\$(?:[A-Za-z_]\w*)?\$)[^]*?\1|${nestedComment}|${standardQuoting}`,
      "g",
    ),
    compound: /^CREATE\s+(OR\s+REPLACE\s+)?(FUNCTION|PROCEDURE)\b/i,
  },
  quote: doubleQuoted,
  foldsToLowerCase: true,
  literal(value, type) {
    if (type === "text") return textLiteral(value as string);
    if (type === "binary") return `decode('${hexOf(value)}', 'hex')`;
    if (type === "boolean") return String(value);
    if (isNonFinite(value)) return `'${value}'::${declarations[type]}`;
    const text = plainText(value, type);
    if (type === "integer" || type === "decimal") return text.startsWith("-") ? `(${text})` : text;
    return `'${text}${type === "instant" ? "Z" : ""}'::${declarations[type]}`;
  },
  typeOf,
  declare,
  namedEnums: namedEnums(textLiteral),
  limitLockWait: (seconds) => `SET lock_timeout = '${seconds}s'`,
  indexLimits: { columns: 32 },
  isTooLongName: (name) => Buffer.byteLength(name) > 63,
  generatedKey: "bigint GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY",
  addColumn,
  changeColumn: (table, column, declared) => `ALTER TABLE ${table} ALTER COLUMN ${column} TYPE ${declared}`,
  refusal(error) {
    const state = errorCode(error) ?? "";
    return /^(2[123]...|44000|P0001|54000)$/.test(state) ? (states[state] ?? "REFUSED") : undefined;
  },
  version: "SELECT 'PostgreSQL ' || current_setting('server_version')",
  loadStyle: { binaryPrefix: "\\x", utc: "Z" },
  sessions: postgresSessions,
  replication: postgresReplication,
  transactions: { begin: "BEGIN", readOnly: "SET default_transaction_read_only = on; BEGIN READ ONLY", ...savepoints },
  comment: ({ table, name, definition }, text) => ({
    definition,
    after: `COMMENT ON COLUMN ${table}.${name} IS '${text}'`,
  }),
  lockToDrop: (table) => [`LOCK TABLE ${table} NOWAIT`],
  truncate: (table) => ({ statements: [`LOCK TABLE ${table} NOWAIT`, `TRUNCATE ${table}`] }),
  insertWithKey: (table, columns, values) =>
    `INSERT INTO ${table} (${columns.join()}) OVERRIDING SYSTEM VALUE VALUES (${values.join()})`,
  catalog: {
    tables: `SELECT nspname AS owner, relname AS name, CASE WHEN relkind IN ('v', 'm') THEN 'view' END AS kind,
        CASE WHEN pg_table_is_visible(c.oid) AND NOT ${isLent("nspname")} THEN 'default' END AS searched, '' AS lasting
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
      WHERE relkind IN ('r', 'p', 'f', 'v', 'm') AND nspname NOT IN ('pg_catalog', 'information_schema')
        AND NOT pg_is_other_temp_schema(n.oid)`,
    columns: columnsOf(TABLE),
    details: columnDetails(TABLE, typeOf),
    async equalTexts({ schema, name }, column, ask) {
      if (!/^(text|character varying(\(\d+\))?)$/.test(column.declared)) return undefined;
      return (await ask(IS_DETERMINISTIC, 1, [schema, name, column.name])).length > 0 ? "identical" : undefined;
    },
    indexes: `SELECT indexrelid::text, attname FROM pg_index CROSS JOIN unnest(indkey) WITH ORDINALITY k (number, place)
      LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = k.number WHERE indrelid = ${TABLE} ORDER BY 1, place`,
    relations: {
      foreignKeys: `SELECT cs.nspname, child.relname, conname, own.attname, ps.nspname, parent.relname, other.attname
        FROM pg_constraint CROSS JOIN unnest(conkey, confkey) WITH ORDINALITY k (number, parent_number, place)
        JOIN pg_attribute own ON own.attrelid = conrelid AND own.attnum = k.number
        JOIN pg_attribute other ON other.attrelid = confrelid AND other.attnum = parent_number
        JOIN pg_class child ON child.oid = conrelid JOIN pg_namespace cs ON cs.oid = child.relnamespace
        JOIN pg_class parent ON parent.oid = confrelid JOIN pg_namespace ps ON ps.oid = parent.relnamespace
        WHERE contype = 'f' AND conparentid = 0 AND ? IN (cs.nspname, ps.nspname) ORDER BY 1, 2, 3, place`,
      primaryKey: `SELECT attname FROM pg_constraint CROSS JOIN unnest(conkey) WITH ORDINALITY k (number, place)
        JOIN pg_attribute ON attrelid = conrelid AND attnum = k.number WHERE contype = 'p' AND conrelid = ${TABLE} ORDER BY place`,
    },
    uniqueKeys: `SELECT indexrelid::text, attname FROM pg_index JOIN pg_class c ON c.oid = indrelid
      CROSS JOIN unnest(indkey::int2[], indcollation::oid[]) WITH ORDINALITY k (number, collated, place)
      LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = k.number AND attcollation = collated
      WHERE indrelid = ${TABLE} AND place <= indnkeyatts AND indisunique AND indisvalid AND indimmediate
        AND indpred IS NULL AND NOT relhasrules AND (relkind = 'p' OR NOT relhassubclass) AND NOT EXISTS (
          SELECT FROM pg_trigger WHERE NOT tgisinternal
            AND (tgrelid = indrelid OR tgrelid IN (SELECT relid FROM pg_partition_tree(indrelid))))
      ORDER BY 1, place`,
    // COPY refuses a view and a table with row security, and passes over rules without a word.
    // It reads money by the server's locale, in which a point may group thousands.
    needsInserts: `SELECT 1 FROM pg_class WHERE oid = ?::regclass AND (relkind = 'v' OR relhasrules OR row_security_active(oid)
      OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = pg_class.oid AND atttypid = 'money'::regtype))`,
    // The triggers and rules of a table with heirs send its rows on to those.
    takesUncounted: `SELECT 1 FROM pg_class c WHERE oid = ?::regclass AND (relkind IN ('v', 'f') OR (relkind = 'r' AND relhassubclass)
      OR EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgfoid = 'suppress_redundant_updates_trigger'::regproc))`,
    functions: "SELECT proname FROM pg_proc WHERE prokind = 'f' AND lower(proname) = lower(?)",
    // A DELETE reaches the table's partitions and heirs.
    cascades: `WITH RECURSIVE reached (id) AS (
        SELECT ${TABLE} UNION SELECT inhrelid FROM pg_inherits JOIN reached ON inhparent = id)
      SELECT nspname, relname FROM pg_constraint JOIN pg_class c ON c.oid = conrelid
      JOIN pg_namespace n ON n.oid = relnamespace
      WHERE confrelid IN (SELECT id FROM reached) AND NOT EXISTS (SELECT FROM reached WHERE id = conrelid)
        AND confdeltype IN ('c', 'n', 'd') AND current_setting('session_replication_role') <> 'replica'`,
    viewSources: `SELECT DISTINCT nspname, relname FROM pg_rewrite r
      JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = r.oid AND refclassid = 'pg_class'::regclass
      JOIN pg_class c ON c.oid = refobjid JOIN pg_namespace n ON n.oid = relnamespace WHERE ev_class = ${TABLE}`,
    unlisted: async (table, ask) => ({ columns: await ask(columnsOf(NAMED_TABLE), 5, [table]) }),
  },
  rowsOf: (names, rows) => `SELECT * FROM (VALUES ${valuesList(rows)}) given (${names.join()})`,
  // The planner prices a probe as a read from disk, some ten times too high. A limit that it cannot know makes it expect a
  // tenth of the rows, and this one is none.
  asProbes: (query) => `${query} LIMIT (SELECT NULL::bigint)`,
  floatCast(type) {
    if (type === "integer") return (value) => roundFloat(value, 0, "half-even");
    return type === "decimal"
      ? (value) => (scaleOf(value) >= 0 ? value + 0 : Number(value.toPrecision(15)))
      : undefined;
  },
  keepsZeros: "numeric",
  jdbc: [
    {
      types: ["datetime", "instant"],
      sentAs: "text",
      spell: (time, type, zone) => zonedText(time as Time, type === "instant", zone),
      isUntyped: true,
    },
  ],
  // No operator compares money with a number.
  asCompared: (column, type) => (type === "decimal" ? `${column}::numeric` : column),
  comparable(literal, type, { declared }) {
    if (type !== "text") return declared === "money" ? `${literal}::numeric::money` : literal;
    // A cast to a type with a size would cut the value short.
    const unsized = declared.replace(/^character\(/, "bpchar(").replace(/^bit\(/, "varbit(");
    return `${literal}::${unsized.replace(/\(\d+\)/, "")}`;
  },
  // A cast would cut characters and bits short, where an insert refuses them.
  respell: ({ declared }) =>
    /^(text|citext|character|bit)\b/.test(declared) ? undefined : (literal) => `${literal}::${declared}`,
  firstRows: limited,
  returning: returningClause,
  returnedRows: () => "in-order",
  staging: {
    update: (table, stage, set, where) =>
      `UPDATE ${table} t SET ${set.map((pair) => pair.join(" = ")).join()} FROM ${stage} s WHERE ${where}`,
    drop: "DROP TABLE",
  },
  nextValues: (sequence, count) => `SELECT nextval(${textLiteral(sequence)}) FROM generate_series(1, ${count})`,
  call(routine, { result, arguments: given, isFunction }) {
    const passed = given.filter(({ direction }) => !isFunction || direction !== "out");
    const list = passed.map(({ direction }) => (direction === "out" ? "NULL" : "?")).join(", ");
    return isFunction || result ? `SELECT * FROM ${routine}(${list})` : `CALL ${routine}(${list})`;
  },
};
