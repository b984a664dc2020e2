import { createRequire } from "node:module";
import type * as Mysql from "mysql2";
import type { Column } from "../../../../data/column.ts";
import { asText } from "../../../../data/column.ts";
import { TextColumn } from "../../../../data/text-column.ts";
import { hexOf } from "../../../formats/text/load-text.ts";
import type { ResultColumn } from "../../drivers/driver.ts";
import type { RawCell } from "../../drivers/raw-rows.ts";
import { shortestSingle } from "../../drivers/standard.ts";
import { mysql } from "./dialect.ts";

const { Types } = createRequire(import.meta.url)("mysql2") as typeof Mysql;

const BINARY_CHARACTERS = 63;
const UNSIGNED = 32;
const ENUM = 256;
const SET = 2048;
/** More decimals than this stand for none that are fixed. */
const MOST_FIXED_DECIMALS = 30;
const ZERO = "0".charCodeAt(0);
const ZERO_DATE = "0000-00-00";

const typeNames: Record<number, string> = {
  [Types.SHORT]: "int",
  [Types.INT24]: "int",
  [Types.LONG]: "int",
  [Types.YEAR]: "year",
  [Types.FLOAT]: "float",
  [Types.DOUBLE]: "double",
  [Types.DATE]: "date",
  [Types.NEWDATE]: "date",
  [Types.DATETIME]: "datetime",
  [Types.TIMESTAMP]: "timestamp",
  [Types.JSON]: "json",
  [Types.NULL]: "text",
};

function declaredOf(column: Mysql.FieldPacket): string {
  const { columnType = 0, columnLength = 0, decimals, flags, characterSet, orgName } = column;
  // MariaDB's JSON is a kind of text, which only this tells from the others.
  if (Reflect.get(column, "extendedFormat") === "json") return "json";
  if (Reflect.get(column, "extendedTypeName") === "uuid") return "uuid";
  if (columnType === Types.TIME) return `time(${Math.min(decimals, 6)})`;
  // Their length is that of their longest member today.
  if (Number(flags) & (ENUM | SET)) return "longtext";
  const unsigned = (Number(flags) & UNSIGNED) !== 0;
  if (columnType === Types.TINY) return `tinyint(${columnLength})`;
  if (columnType === Types.BIT) return `bit(${columnLength})`;
  if (columnType === Types.LONGLONG) return unsigned && orgName ? "bigint unsigned" : "bigint";
  if (columnType === Types.NEWDECIMAL || columnType === Types.DECIMAL) {
    // The length counts a sign and a point.
    return `decimal(${columnLength - (unsigned ? 0 : 1) - (decimals > 0 ? 1 : 0)},${decimals})`;
  }
  if (columnType in typeNames) return typeNames[columnType];
  if (characterSet === BINARY_CHARACTERS) return "longblob";
  const isSized = columnType === Types.VAR_STRING || columnType === Types.STRING;
  return isSized ? `varchar(${Math.ceil(columnLength / 4)})` : "longtext";
}

export function resultColumn(column: Mysql.FieldPacket): ResultColumn {
  const { name, schema, orgTable, orgName } = column;
  const { quote } = mysql;
  const origin =
    schema && orgTable && orgName
      ? { table: `${quote(schema)}.${quote(orgTable)}`, column: quote(orgName) }
      : undefined;
  return { name, declared: declaredOf(column), origin };
}

/** Whether only its table tells what it holds: an enum's labels, or that 36 characters are a UUID. */
export const needsCatalog = (column: Mysql.FieldPacket) =>
  (Number(column.flags) & ENUM) !== 0 || (column.columnType === Types.STRING && declaredOf(column) === "varchar(36)");

const isDate = ({ columnType = 0 }: Mysql.FieldPacket) => /^(date|timestamp)/.test(typeNames[columnType] ?? "");
const numberOfBits = (bytes: Uint8Array | string) => String(BigInt(`0x${hexOf(bytes)}`));

/** For the text protocol: bits arrive as bytes, and a zero date is not a date. */
export function respelt(column: Column, field: Mysql.FieldPacket, zeroDatesAreNull = false): Column {
  if (field.columnType === Types.BIT) {
    const bits = TextColumn.fromSlices(asText(column).slices, "binary");
    const numbers = Array.from({ length: bits.length }, (_, row) => bits.get(row));
    return TextColumn.fromStrings(numbers.map((bytes) => bytes && numberOfBits(bytes)));
  }
  if (!zeroDatesAreNull || !isDate(field)) return column;
  const { bytes, starts } = asText(column).slices;
  const isZero = (at: number) => bytes[at] === ZERO && bytes.toString("latin1", at, at + 10) === ZERO_DATE;
  return starts.some(isZero) ? column.take(starts.map((at, row) => (isZero(at) ? -1 : row))) : column;
}

/** The text protocol cuts such a column's values to six digits. Only the binary one gives them whole. */
export const isCutAsText = ({ columnType, decimals }: Mysql.FieldPacket) =>
  columnType === Types.FLOAT && decimals > MOST_FIXED_DECIMALS;

/** Asks the binary protocol for values as near to those of the text one as it has them. */
export function binaryOptions(columns: Mysql.FieldPacket[]) {
  const isParsed = ({ columnType }: Mysql.FieldPacket) => columnType === Types.GEOMETRY || columnType === Types.VECTOR;
  const typeCast: Mysql.TypeCast = (field, next) => (/^(GEOMETRY|VECTOR)$/.test(field.type) ? field.buffer() : next());
  return {
    rowsAsArray: true,
    dateStrings: true,
    jsonStrings: true,
    supportBigNumbers: true,
    bigNumberStrings: true,
    ...(columns.some(isParsed) && { typeCast }),
  };
}

/** What is left to do to a value of the binary protocol that is not null. */
export function binaryRespelling(
  field: Mysql.FieldPacket,
  zeroDatesAreNull = false,
): ((cell: never) => RawCell) | undefined {
  const { columnType, decimals } = field;
  if (isCutAsText(field)) return shortestSingle;
  if (columnType === Types.FLOAT) return (single: number) => single.toFixed(decimals);
  if (columnType === Types.BIT) return numberOfBits;
  if (zeroDatesAreNull && isDate(field)) return (text: string) => (text.startsWith(ZERO_DATE) ? null : text);
  const isWhole = [Types.TINY, Types.SHORT, Types.INT24, Types.LONG, Types.YEAR].includes(columnType ?? -1);
  return isWhole ? BigInt : undefined;
}
