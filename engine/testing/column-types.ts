/** Column types of each database, with awkward values that they hold. A value is spelt as its kind's `canonical` spells it. */

type Kind = "number" | "time" | "clock" | "text" | "json" | "bits" | "binary";
export type ColumnCase = [kind: Kind, declared: string, ...values: string[]];

const WIDE = "-12345678901234567890.123456789012345678";
const AWKWARD = ' a "b",\\ \r\n<é😀> & NULL ';
const times = ["0001-01-01 00:00:00", "9999-12-31 23:59:59.999999", "2024-02-29 10:00:00.5"];
const shared: ColumnCase[] = [
  ["number", "smallint", "-32768", "24"],
  ["number", "bigint", "9223372036854775807", "16777217"],
  ["number", "decimal(10,3)", "1204.505", "-7"],
  ["number", "boolean", "1", "0"],
  ["time", "date", "0001-01-01", "2024-02-29"],
  ["text", "text", AWKWARD, "NULL", "", "007", "1e3"],
  ["text", "varchar(4)", "new", "NEW"],
];

export const columnTypes: Record<string, ColumnCase[]> = {
  sqlite: [
    ...shared,
    ["number", "real", "0.30000000000000004", "-1.5e300", "Infinity"],
    ["number", "decimal text(38,18)", WIDE],
    ["time", "datetime", ...times],
    ["time", "timestamptz", "2024-03-31 01:30:00.000001"],
    ["clock", "time", "10:00:00.75"],
    ["text", "string", "word"],
    ["text", "", "007"],
    ["json", "json", '{"k": [1, 2]}'],
    ["binary", "blob", "00ff", "c3a9"],
  ],
  postgres: [
    ...shared,
    ["number", "integer", "2147483647"],
    ["number", "numeric", WIDE, "NaN", "-Infinity", "0.000000000000000001"],
    ["number", "numeric(5,-2)", "1200"],
    ["number", "real", "45881.54", "NaN", "1e-20"],
    ["number", "double precision", "0.30000000000000004", "NaN", "-Infinity", "1e-300"],
    ["time", "date", "infinity"],
    ["time", "timestamp", ...times, "-infinity"],
    ["time", "timestamp(0)", "2024-01-31 23:59:59"],
    ["time", "timestamptz", "1900-01-01 00:00:00", "2024-03-31 01:30:00.000001", "infinity"],
    ["clock", "time", "10:00:00.75", "24:00:00"],
    ["clock", "time(0)", "23:59:59"],
    ["clock", "timetz", "10:00:00+02"],
    ["clock", "interval(0)", "838:59:59", "1 day 02:00:00"],
    ["text", "char(3)", "abc"],
    ["text", '"char"', "x"],
    ["text", "name", "n".repeat(63)],
    ["text", "uuid", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"],
    ["text", "inet", "10.0.0.0/8"],
    ["text", "xml", "<a>b</a>"],
    ["text", "int4range", "[1,5)"],
    ["json", "json", '{"n": 12345678901234567890}'],
    ["json", "jsonb", '{"k": [1, 2]}'],
    ["bits", "bit(4)", "1010", "0010"],
    ["bits", "varbit", "0001"],
    ["binary", "bytea", "00ff", "5c00"],
  ],
  mysql: [
    ...shared,
    ["number", "tinyint(1)", "4", "-3", "1"],
    ["number", "int unsigned", "4294967295"],
    ["number", "bigint unsigned", "18446744073709551615"],
    ["number", "year", "2024"],
    ["number", "decimal(65,30)", WIDE, `${"9".repeat(35)}.${"9".repeat(30)}`],
    ["number", "float", "45881.54", "1234567", "52.520008"],
    ["number", "float(7,2)", "12345.67"],
    ["number", "double", "0.30000000000000004", "-1.5e300"],
    ["number", "bit(1)", "1"],
    ["time", "datetime", "2024-01-31 23:59:59"],
    ["time", "datetime(6)", ...times],
    ["time", "timestamp(3) null", "2038-01-19 03:14:07.999"],
    ["clock", "time", "-838:59:59", "08:30:15"],
    ["clock", "time(6)", "10:00:00.000001"],
    ["text", "tinytext", "é".repeat(100)],
    ["text", "varchar(20) character set latin1", "é"],
    ["text", "enum('new','paid')", "paid"],
    ["text", "set('new','paid')", "new,paid"],
    ["json", "json", '{"k": [1, 2]}'],
    ["bits", "bit(4)", "1010", "0001"],
    ["bits", "bit(64)", "1".repeat(64)],
    ["binary", "binary(3)", "00ff00"],
    ["binary", "varbinary(2)", "00ff"],
    ["binary", "longblob", "22002c0a5c"],
  ],
};

export function literalOf(database: string, [kind, declared]: ColumnCase, value: string): string {
  if (kind === "binary") return database === "postgres" ? `'\\x${value}'` : `X'${value}'`;
  if (database === "mysql" && declared.startsWith("bit")) return `b'${value}'`;
  if (database === "sqlite" && value === "Infinity") return "9e999";
  return `'${database === "mysql" ? value.replaceAll("\\", "\\\\") : value}'`;
}

/** SQL in which the server itself spells a column's value with nothing left out. */
export function spellingOf(database: string, [kind, declared]: ColumnCase, column: string): string {
  if (database === "postgres") return kind === "binary" ? `encode(${column}, 'hex')` : `format('%s', ${column})`;
  if (kind === "binary") return `lower(hex(${column}))`;
  if (database === "sqlite") return column;
  if (declared.startsWith("bit")) return `LPAD(BIN(${column}), ${/\d+/.exec(declared)![0]}, '0')`;
  return `CAST(${declared === "float" ? `CAST(${column} AS DOUBLE)` : column} AS CHAR)`;
}
