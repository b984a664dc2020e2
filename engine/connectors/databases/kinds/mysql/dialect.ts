import type { Field, FieldType } from "../../../../../shared/fields.ts";
import { isNonFinite } from "../../../../data/non-finite.ts";
import { javaDouble } from "../../../../data/java-text.ts";
import type { AskCatalog, ColumnType, Dialect, Refusal } from "../../drivers/dialect.ts";
import { singleQuoted } from "../../drivers/sql-text.ts";
import {
  addColumn,
  callArguments,
  decimalSize,
  decimalType,
  enumType,
  parseDeclared,
  plainText,
  timeOfDay,
} from "../../drivers/standard.ts";
import { limited, savepoints, signed, unionOfRows } from "../../drivers/standard.ts";
import { hexOf } from "../../../formats/text/load-text.ts";
import { isArray } from "../../../formats/json/postgres-arrays.ts";
import { columnDetails, equalTexts, comment, GROWTH_MARK, UUID_MARK } from "./details.ts";
import { mysqlReplication } from "./replication.ts";
import { mysqlSessions } from "./sessions.ts";

const integerBits: Record<string, number> = { tinyint: 8, smallint: 16, mediumint: 24, int: 32, bigint: 64 };
const largeBytes: Record<string, number> = { tiny: 2 ** 8 - 1, "": 2 ** 16 - 1, medium: 2 ** 24 - 1 };

const declarations: Record<FieldType, string> = {
  text: "LONGTEXT",
  integer: "BIGINT",
  decimal: "DECIMAL",
  float: "DOUBLE",
  boolean: "BOOLEAN",
  date: "DATE",
  datetime: "DATETIME(6)",
  instant: "TIMESTAMP(6) NULL",
  binary: "LONGBLOB",
};

/** Longer text goes outside the row, whose columns may have 65,535 bytes between them. */
const LONGEST_VARCHAR = 1000;

const errorsOf: Record<Refusal, number[]> = {
  DUPLICATE_KEY: [1022, 1062, 1169, 1586],
  FOREIGN_KEY: [1216, 1217, 1451, 1452],
  NULL_NOT_ALLOWED: [1048, 1263, 1364],
  CHECK_FAILED: [1369, 3819, 4025],
  UNKNOWN_CHARACTER: [1267, 1270, 1271],
  REFUSED: [1242, 1264, 1265, 1292, 1365, 1366, 1367, 1406, 1411, 1526, 1644, 1690, 3140],
};

function integerType(bits: number, unsigned: boolean): ColumnType {
  if (!unsigned) return signed(bits);
  return bits === 64 ? decimalType(20) : { type: "integer", range: [0n, 2n ** BigInt(bits) - 1n] };
}

const escapes: Record<string, string> = { 0: "\0", n: "\n", r: "\r" };

const membersOf = (declared: string) =>
  Array.from(declared.matchAll(/'((?:[^']|'')*)'/g), ([, member]) =>
    member.replaceAll("''", "'").replace(/\\(.)/g, (_, letter: string) => escapes[letter] ?? letter),
  );

function typeOf(declared: string, zone: string): ColumnType {
  const { size, scale } = parseDeclared(declared);
  const [name] = /^\w*/.exec(declared.toLowerCase())!;
  if (name === "bit" && size === 1) return { ...integerType(1, true), type: "boolean" };
  if (name === "bit") return { ...integerType(size ?? 1, true), content: "bits", bitCount: size };
  if (Object.hasOwn(integerBits, name)) {
    const integer = integerType(integerBits[name], /unsigned/i.test(declared));
    return name === "tinyint" && size === 1 ? { ...integer, type: "boolean" } : integer;
  }
  if (name === "year") return { type: "integer", range: [1901n, 2155n], detail: { year: true } };
  if (name === "time") return timeOfDay(size ?? 0);
  if (name === "json") return { type: "text", content: "json" };
  if (name === "decimal") return decimalType(size, scale);
  if (name === "float" || name === "double") return { type: "float", single: name === "float", scale };
  if (name === "date") return { type: "date" };
  if (name === "datetime") return { type: "datetime", scale: size ?? 0 };
  if (name === "timestamp") return { type: zone === "local" ? "datetime" : "instant", scale: size ?? 0 };
  if (name === "uuid") return { type: "text", content: "uuid" };
  if (name === "set") return { type: "text", members: membersOf(declared) };
  if (name === "enum") {
    const members = membersOf(declared);
    // The catalog shows a question mark for each character of four bytes, so such labels are not known.
    return { ...(declared.includes("?") ? { type: "text" } : enumType(members)), members };
  }
  if (name === "char" || name === "varchar") return { type: "text", length: size };
  if (name === "binary" || name === "varbinary") return { type: "binary", bytes: size, padded: name === "binary" };
  const [, prefix, kind] = /^(\w*?)(text|blob|geom|point|linestring|polygon)/.exec(name) ?? [];
  return { type: kind && kind !== "text" ? "binary" : "text", bytes: largeBytes[prefix] };
}

/** MySQL cuts the spaces off a label's end, reads a backslash by its mode, and lists no character of four bytes. */
const isLabel = (label: string) => label.length <= 255 && !/ $|[\\\0?\u{10000}-\u{10ffff}]/u.test(label);

/** Undefined for a content that MySQL has no type for. */
function declareContent({ content, detail = {} }: Field, isKey: boolean): string | undefined {
  const { labels = [], decimals = 6, zoned } = detail;
  if (content === "uuid") return `CHAR(36)${UUID_MARK}`;
  if (content === "time") return zoned ? "VARCHAR(32)" : `TIME(${decimals})`;
  if (content === "json" || isArray(content)) return isKey ? undefined : "JSON";
  return labels.length > 0 && labels.every(isLabel) ? `ENUM(${labels.map(singleQuoted).join(", ")})` : undefined;
}

function declare(field: Field, isKey: boolean): string {
  const own = field.type === "text" && declareContent(field, isKey);
  if (own) return own;
  const { type, length = isKey ? 255 : Infinity } = field;
  if (type === "decimal") return `DECIMAL${decimalSize(field, 65, 20)}`;
  if (type === "binary" && isKey) return "VARBINARY(255)";
  return type === "text" && length <= LONGEST_VARCHAR ? `VARCHAR(${length})` : declarations[type];
}

const A_YEAR = 31_536_000;
const PERMANENT_ENGINES = "MyISAM|MRG_MyISAM|Aria|MEMORY|ARCHIVE|CSV";

/** Starts a statement that `sql_safe_updates` would take for a slip. MariaDB reads one comment, and MySQL the other. */
const sweeping = (verb: string) =>
  `/*M! SET STATEMENT sql_safe_updates = 0 FOR */ ${verb} /*+ SET_VAR(sql_safe_updates = OFF) */`;

/** No such database or table, or none that the user may know of. */
const MISSING = [1044, 1049, 1059, 1064, 1102, 1103, 1109, 1142, 1146];

async function unlisted(table: string, ask: AskCatalog) {
  const shown = await ask(`SHOW FULL COLUMNS FROM ${table}`, 9).catch((error: Error & { errno: number }) =>
    MISSING.includes(error.errno) ? [] : Promise.reject(error),
  );
  if (shown.length === 0) return { columns: [] };
  const columns = shown.map(([name, declared, collation, nullable, , usual, extra]) => [
    name,
    declared,
    nullable === "NO" ? "required" : usual && "defaulted",
    extra.includes("auto_increment") ? "generated" : "",
    collation && ` COLLATE ${collation}`,
  ]);
  // A view shows more columns, and no engine.
  const [[, definition]] = await ask(`SHOW CREATE TABLE ${table}`, 2).catch(() => [["", ""]]);
  const permanent = new RegExp(`^\\) ENGINE=(${PERMANENT_ENGINES})\\b`, "m").test(definition);
  return { columns, permanent, namedOnce: definition.startsWith("CREATE TEMPORARY") };
}

/** The same in every SQL mode. */
const BACKSLASH = "_utf8mb4 X'5c'";
const APOSTROPHE = "_utf8mb4 X'27'";

/**
 * A column's default as SQL, or null, from its row of `information_schema.columns`. MariaDB keeps it as SQL. MySQL keeps a
 * value bare, and an expression without its brackets and with a backslash before each quote and backslash.
 */
export const defaultOf = (isMariaDb: string) => `CASE WHEN column_default IS NULL OR ${isMariaDb} THEN column_default
  WHEN extra LIKE '%DEFAULT_GENERATED%' THEN CONCAT('(', REPLACE(REPLACE(column_default,
    CONCAT(${BACKSLASH}, ${APOSTROPHE}), ${APOSTROPHE}), REPEAT(${BACKSLASH}, 2), ${BACKSLASH}), ')')
  ELSE QUOTE(column_default) END`;

const VIEW_SOURCES = `FROM information_schema.views v JOIN information_schema.tables t
  ON LOCATE(CONCAT(t.table_schema, '\`.\`', t.table_name, '\`'), view_definition)
  WHERE v.table_schema = ? AND v.table_name = ?`;

const STRICT_MODE = "CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES')";
/** Nor does the server put the next number in place of a 0, or null in place of empty text. */
const EXACT_MODE = `CONCAT(REPLACE(${STRICT_MODE}, 'EMPTY_STRING_IS_NULL,', ''), ',NO_AUTO_VALUE_ON_ZERO')`;

/** So many columns, with so many characters in all, fit in an index of any engine. */
const STAGE_INDEX = { columns: 3, characters: 240 };

function stageIndex(keys: { as: string; declared: string }[]): string {
  const indexed = keys.slice(0, STAGE_INDEX.columns);
  const most = Math.floor(STAGE_INDEX.characters / indexed.length);
  const parts = indexed.map(({ as, declared }) => {
    const length = /text|blob/.test(declared) ? Infinity : Number(/(?:char|binary)\((\d+)/.exec(declared)?.[1]);
    return length > most ? `${as}(${most})` : as;
  });
  return ` (INDEX (${parts.join()}))`;
}

export const mysql: Dialect = {
  schemasAreDatabases: true,
  // A flow in the machine's zone sees TIMESTAMP columns and NOW() as the server's wall clock, as JDBC does.
  setUp: ({ zone }, { databaseCasts }) => [
    `SET sql_mode = ${databaseCasts === "loose" ? STRICT_MODE : EXACT_MODE}, autocommit = 1,
    sql_select_limit = 18446744073709551615,
    net_write_timeout = ${A_YEAR}, wait_timeout = 2147483${zone === "local" ? "" : ", time_zone = '+00:00'"}`,
  ],
  syntax: {
    opaque: /'(?:[^'\\]|\\[^])*'|"(?:[^"\\]|\\[^])*"|`[^`]*`|(?:--(?=\s|$)|#)[^\n]*|\/\*[^]*?\*\//g,
    compound: /^(CREATE\s[^;(]*?\b(FUNCTION|PROCEDURE|TRIGGER|EVENT)|BEGIN\s+NOT\s+ATOMIC)\b/i,
    delimiter: /^DELIMITER[ \t]+(\S+)/i,
  },
  quote: (name) => `\`${name.replaceAll("`", "``")}\``,
  literal(value, type) {
    if (type === "binary") return `X'${hexOf(value)}'`;
    const text = plainText(value, type);
    // A backslash means one thing or another by the server's mode, so text that has one goes as its bytes.
    if (type === "text") return /[\\\0]/.test(text) ? `_utf8mb4 X'${hexOf(value)}'` : singleQuoted(text);
    if (type === "float") return (value as number).toExponential();
    if (type === "date") return `DATE '${text}'`;
    return type === "datetime" || type === "instant" ? `TIMESTAMP '${text}'` : text;
  },
  typeOf,
  declare,
  growthMark: GROWTH_MARK,
  comment,
  limitLockWait: (seconds) => `SET lock_wait_timeout = ${seconds}`,
  readCommitted: {
    // A server that logs statements and not rows refuses changes at that level. A level that the user has chosen stays.
    ask:
      "SHOW VARIABLES WHERE Variable_name IN ('tx_isolation', 'transaction_isolation') AND Value = 'REPEATABLE-READ' " +
      "AND NOT (@@log_bin AND @@binlog_format = 'STATEMENT')",
    set: "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",
  },
  // The usual collations take `abc`, `ABC`, `abc ` and `ábc` for one text. MariaDB reads one comment, and MySQL the other.
  tableOptions: "DEFAULT CHARSET utf8mb4 /*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */",
  indexLimits: { columns: 16, bytes: 3072 },
  truncatesTimes: true,
  narrowInstants: true,
  explainRefusal(message) {
    const year = Number(/Incorrect datetime value: '(\d{4})-/.exec(message)?.[1]);
    const advice = "A TIMESTAMP column holds only 1970 to 2038. For other years, make the column a DATETIME(6)";
    return year <= 1970 || year >= 2038 ? `${message}. ${advice}` : message;
  },
  isTooLongName: (name) => name.length > 64,
  generatedKey: "BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY",
  generatedKeyRefuses: "zero",
  // Only the start of a long column can be indexed.
  indexed: (quoted, declared) => (/text|blob/.test(declared) ? `${quoted}(100)` : quoted),
  addColumn,
  changeColumn: (table, column, declared, rest) => `ALTER TABLE ${table} MODIFY ${column} ${declared}${rest}`,
  refusal(error) {
    const { errno = 0, isWarning } = error as { errno?: number; isWarning?: boolean };
    const known = Object.entries(errorsOf).find(([, numbers]) => numbers.includes(errno));
    return known ? (known[0] as Refusal) : isWarning ? "REFUSED" : undefined;
  },
  version: "SELECT CONCAT(IF(VERSION() LIKE '%MariaDB%', 'MariaDB ', 'MySQL '), SUBSTRING_INDEX(VERSION(), '-', 1))",
  textHasNoLengthInKettle: true,
  loadStyle: { binaryPrefix: "", utc: "", bare: true, lenient: true },
  sessions: mysqlSessions,
  replication: mysqlReplication(defaultOf("VERSION() LIKE '%MariaDB%'")),
  transactions: {
    implicitCommit:
      /^\s*((CREATE|DROP)\b(?!\s+(OR\s+REPLACE\s+)?TEMPORARY\b|\s+PREPARE\b)|(ALTER|RENAME|TRUNCATE|GRANT|REVOKE|LOCK|ANALYZE|OPTIMIZE|REPAIR|CHECK|FLUSH|RESET|INSTALL|UNINSTALL)\b|SET\s[^]*\bautocommit\s*:?=\s*(1|ON|TRUE)\b)/i,
    callsCommit: true,
    // Unlike START TRANSACTION, this outlasts a statement that commits by itself.
    begin: "SET autocommit = 0",
    commit: "COMMIT; SET autocommit = 1",
    readOnly: "SET SESSION TRANSACTION READ ONLY; START TRANSACTION READ ONLY",
    // A savepoint replaces the one of the same name, so it needs no release.
    ...savepoints,
    release: undefined,
  },
  truncate: (table) => ({
    statements: ["SET lock_wait_timeout = 2", `TRUNCATE TABLE ${table}`],
    after: "SET lock_wait_timeout = DEFAULT",
  }),
  deleteAll: (table) => `${sweeping("DELETE")} FROM ${table}`,
  insertWithKey: (table, columns, values) =>
    `SET @samovar = @@sql_mode, sql_mode = CONCAT(@@sql_mode, ',NO_AUTO_VALUE_ON_ZERO');
    INSERT INTO ${table} (${columns.join()}) VALUES (${values.join()}); SET sql_mode = @samovar`,
  lockToDrop: (table) => ["SET lock_wait_timeout = 1", `LOCK TABLES ${table} WRITE`],
  definitionsCommit: true,
  indexInTable: ({ name, columns, isUnique }) => `${isUnique ? "UNIQUE " : ""}INDEX ${name} (${columns.join(", ")})`,
  isZeroTime: (quoted) => `${quoted} < '0001-01-01'`,
  catalog: {
    tables: `SELECT table_schema AS owner, table_name AS name, IF(table_type = 'VIEW', 'view', '') AS kind,
        IF(table_schema = DATABASE(), 'default', '') AS searched,
        IF(engine REGEXP '^(${PERMANENT_ENGINES})$', 'permanent', '') AS lasting
      FROM information_schema.tables
      WHERE table_schema NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys')`,
    columns: `SELECT column_name, column_type, IF(is_nullable = 'NO', 'required', IF(column_default <> 'NULL', 'defaulted', '')),
        IF(extra REGEXP 'auto_increment|(VIRTUAL|STORED) GENERATED', 'generated', ''),
        CONCAT_WS('', CONCAT(' COLLATE ', collation_name), IF(is_nullable = 'NO', ' NOT NULL', ''),
          CONCAT(' DEFAULT ', ${defaultOf("VERSION() LIKE '%MariaDB%'")}),
          IF(extra LIKE '%on update%', ' ON UPDATE CURRENT_TIMESTAMP(6)', ''),
          IF(column_comment = '', '', CONCAT(' COMMENT ', QUOTE(column_comment))))
      FROM information_schema.columns WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position`,
    details: columnDetails,
    equalTexts,
    indexes: `SELECT index_name, column_name FROM information_schema.statistics
      WHERE table_schema = ? AND table_name = ? ORDER BY index_name, seq_in_index`,
    // Triggers may be hidden from the user, so what these keys foretell is confirmed by a load.
    uniqueKeys: `SELECT index_name, column_name FROM information_schema.statistics
      WHERE table_schema = ? AND table_name = ? AND non_unique = 0 ORDER BY index_name, seq_in_index`,
    relations: {
      foreignKeys: `SELECT table_schema, table_name, constraint_name, column_name,
          referenced_table_schema, referenced_table_name, referenced_column_name
        FROM information_schema.key_column_usage WHERE table_schema = ? AND referenced_table_name IS NOT NULL
        ORDER BY 2, 3, ordinal_position`,
      primaryKey: `SELECT column_name FROM information_schema.statistics
        WHERE table_schema = ? AND table_name = ? AND index_name = 'PRIMARY' ORDER BY seq_in_index`,
    },
    cascades: `SELECT constraint_schema, table_name FROM information_schema.referential_constraints
      WHERE unique_constraint_schema = ? AND referenced_table_name = ?
        AND (BINARY table_name <> referenced_table_name OR BINARY constraint_schema <> unique_constraint_schema)
        AND delete_rule NOT IN ('RESTRICT', 'NO ACTION') AND @@foreign_key_checks`,
    viewSources: `SELECT t.table_schema, t.table_name ${VIEW_SOURCES}`,
    permanentView: `SELECT 1 ${VIEW_SOURCES} AND engine REGEXP '^(${PERMANENT_ENGINES})$'`,
    unlisted,
  },
  rowsOf: unionOfRows,
  // A float with a scale is stored a hair away from its literal. Beside a decimal, it is compared to their decimals only.
  compare: ({ name, operator, value, type, column: { scale } }) =>
    operator === "=" && type === "float" && scale !== undefined
      ? `${name} = CAST(${value()} AS DECIMAL(65,${Math.min(scale + 4, 30)}))`
      : undefined,
  // Left to itself, the server takes any word for 0.
  jdbc: [
    {
      types: ["float"],
      sentAs: "decimal",
      // With an exponent, a number is a float to the server too.
      spell: (value) => /^-?\d+\.\d+$/.exec(javaDouble(value as number))?.[0],
    },
    {
      types: ["datetime"],
      sentAs: "text",
      spell: (time) => (isNonFinite(time) ? undefined : plainText(time, "datetime")),
    },
  ],
  textAsNumber: (text) =>
    `CASE WHEN ${text} REGEXP '^ *[-+]{0,1}[0-9]{0,35}([0-9]|[.][0-9]+) *$' THEN CAST(TRIM(${text}) AS DECIMAL(65,29)) END`,
  respell({ declared }) {
    const members = /^enum\((.*)\)$/is.exec(declared)?.[1];
    if (members) return (literal) => `COALESCE(ELT(FIELD(${literal}, ${members}), ${members}), ${literal})`;
    if (!/^(time|json|uuid|inet[46])(\(\d\))?$/i.test(declared)) return undefined;
    return (literal) => `COALESCE(CAST(CAST(${literal} AS ${declared}) AS CHAR), ${literal})`;
  },
  firstRows: limited,
  returning: (insert) => `${insert}; SELECT LAST_INSERT_ID()`,
  returnedRows: (version) => (/^MariaDB (?!10\.[0-4]\.|5\.)/.test(version) ? "in-order" : undefined),
  readsLatest: "LOCK IN SHARE MODE",
  staging: {
    update: (table, stage, set, where) =>
      `${sweeping("UPDATE")} ${table} t JOIN ${stage} s ON ${where} SET ${set.map((pair) => `t.${pair.join(" = ")}`).join()}`,
    drop: "DROP TEMPORARY TABLE",
    index: stageIndex,
    heedsNaming: (rest) => /ON UPDATE/i.test(rest),
  },
  lacksSequences: (version) => version.startsWith("MySQL"),
  collatedLike(rest) {
    const [, collation, characters] = /COLLATE (([a-z\d]+)\w*)/.exec(rest) ?? [];
    return collation ? `CONVERT('' USING ${characters}) COLLATE ${collation}` : "''";
  },
  nextValues: (sequence, count) => `SELECT NEXTVAL(${sequence}) FROM seq_1_to_${count}`,
  call(routine, signature) {
    const all = callArguments(signature, "@");
    if (signature.result) return `SELECT ${routine}(${all.map(() => "?").join(", ")})`;
    const set = all.map(({ direction, variable }) => `SET ${variable} = ${direction === "out" ? "NULL" : "?"};`);
    const out = all.filter(({ direction }) => direction !== "in").map(({ variable }) => variable);
    const call = `${set.join(" ")} CALL ${routine}(${all.map(({ variable }) => variable).join(", ")})`;
    return out.length > 0 ? `${call}; SELECT ${out.join(", ")}` : call;
  },
};
