import type { Field, FieldType } from "../../../../shared/fields.ts";
import { decimalToText } from "../../../data/exact.ts";
import { toJson } from "../../../data/json.ts";
import type { Value } from "../../../data/value.ts";
import type { CallSignature, ColumnType } from "./dialect.ts";

/** A number with all its digits, or a time as SQL spells it, an instant in UTC with no offset. */
export function plainText(value: NonNullable<Value>, type: FieldType): string {
  if (type === "decimal") return decimalToText(value as number | string);
  if (type === "boolean") return value ? "1" : "0";
  if (type === "date" || type === "datetime" || type === "instant") {
    return String(toJson(value, { type })).replace("T", " ").replace("Z", "");
  }
  return String(value);
}

/** The number with the fewest digits that a float of 32 bits stands for. */
export function shortestSingle(single: number): number {
  // Decimals are found much faster by multiplying than by spelling.
  // Up to 1e12 the product is exact. From 1e7 on, the shortest spelling may end before the units.
  const size = Math.abs(single);
  for (let unit = 1; unit <= 1e12 && size < 1e7; unit *= 10) {
    const short = (Math.sign(single) * Math.round(size * unit)) / unit;
    if (Math.fround(short) === single) return short;
  }
  for (let digits = 6; digits <= 9; digits++) {
    const spelt = Number(single.toPrecision(digits));
    if (Math.fround(spelt) === single) return spelt;
  }
  return single;
}

export const signed = (bits: number): ColumnType => ({
  type: "integer",
  range: [-(2n ** BigInt(bits - 1)), 2n ** BigInt(bits - 1) - 1n],
});

/** The name of a declared type, and the numbers in its brackets: `timestamp(3) with time zone` has the size 3. */
export function parseDeclared(declared: string): { name: string; size?: number; scale?: number } {
  const [brackets, size, scale] = /\(\s*(\d+)[^,)]*(?:,\s*(-?\d+))?\s*\)/.exec(declared) ?? [""];
  const name = declared.replace(brackets, "").replaceAll(/\s+/g, " ").trim().toLowerCase();
  return { name, size: size ? Number(size) : undefined, scale: scale ? Number(scale) : undefined };
}

/** The size of a decimal column for a field. Where the field does not say, it has `usualScale` and all the digits. */
export function decimalSize({ length, scale }: Field, mostDigits: number, usualScale: number): string {
  const known = length !== undefined && scale !== undefined && scale <= length && length <= mostDigits;
  return known ? `(${length},${scale})` : `(${mostDigits},${Math.min(Math.max(scale ?? 0, usualScale), 30)})`;
}

export const valuesList = (rows: string[][]) => rows.map((row) => `(${row.join(",")})`).join(",");

export const unionOfRows = (names: string[], rows: string[][], from = "") =>
  rows
    .map((row, at) => `SELECT ${at === 0 ? row.map((value, index) => `${value} ${names[index]}`).join() : row.join()}`)
    .join(`${from} UNION ALL `) + from;

export const savepoints = {
  mark: "SAVEPOINT",
  undo: "ROLLBACK TO SAVEPOINT",
  release: "RELEASE SAVEPOINT",
};

export const addColumn = (table: string, definition: string) => `ALTER TABLE ${table} ADD ${definition}`;

export const returningClause = (insert: string, column: string) => `${insert} RETURNING ${column}`;

/** A decimal with no size holds any. With a negative scale it holds tens, hundreds… */
export const decimalType = (size?: number, scale = 0): ColumnType =>
  size ? { type: "decimal", length: size, scale } : { type: "decimal" };

export function timeOfDay(scale?: number, zoned = false): ColumnType {
  const detail = zoned ? { zoned } : scale !== undefined && scale < 6 ? { decimals: scale } : undefined;
  return { type: "text", content: "time", scale, detail };
}

export const enumType = (labels: string[]): ColumnType => ({ type: "text", content: "enum", detail: { labels } });

/** Names the arguments of a call: `direction` and `declared` as given, and a variable for those that come out. */
export const callArguments = ({ arguments: given }: CallSignature, prefix: string) =>
  given.map((argument, index) => ({ ...argument, variable: `${prefix}argument${index}` }));

export const limited = (query: string, count: number) => `${query} LIMIT ${count}`;
