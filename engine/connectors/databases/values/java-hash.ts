import type { Field, FieldType } from "../../../../shared/fields.ts";
import type { Conventions } from "../../../../shared/flow.ts";
import type { Column } from "../../../data/column.ts";
import { columnOf, valuesOf } from "../../../data/column.ts";
import type { Exact, Integer } from "../../../data/exact.ts";
import { decimalToText } from "../../../data/exact.ts";
import { decimalsIn } from "../../../data/java-decimals.ts";
import { viewOf } from "../../../data/slices.ts";
import type { Time } from "../../../data/time.ts";
import { millisecondsOf } from "../../../data/time.ts";
import type { Value } from "../../../data/value.ts";
import { conversion } from "./fit.ts";

/** The hash that Kettle keeps beside a combination: each value's `hashCode`, as Java's manual defines it, joined by XOR. */

const ofNull: Record<FieldType, number> = {
  boolean: 1,
  date: 2,
  datetime: 2,
  instant: 2,
  float: 4,
  text: 8,
  integer: 16,
  decimal: 32,
  binary: 64,
};

const ofLong = (value: Integer) => Number(BigInt.asIntN(32, BigInt(value) ^ (BigInt(value) >> 32n)));
const polynomial = (items: ArrayLike<number>, start = 0) =>
  Array.from(items).reduce((hash, item) => (Math.imul(hash, 31) + item) | 0, start);

/** Java tells 1.5 from 1.50. */
function ofDecimal(value: Exact, scale: number): number {
  const [, sign, whole, given = ""] = /^(-?)(\d+)(?:\.(\d+))?$/.exec(decimalToText(value))!;
  const fraction = given.padEnd(scale, "0");
  const words: number[] = [];
  for (let rest = BigInt(whole + fraction); rest > 0n; rest >>= 32n) words.unshift(Number(BigInt.asIntN(32, rest)));
  return polynomial([sign ? -polynomial(words) : polynomial(words), fraction.length]);
}

function ofValue(value: NonNullable<Value>, type: FieldType): number {
  if (typeof value === "boolean") return value ? 1231 : 1237;
  if (value instanceof Uint8Array) return polynomial(Int8Array.from(value), 1);
  if (type === "text") return polynomial((value as string).split("").map((unit) => unit.charCodeAt(0)));
  if (type === "float") return ofLong(viewOf(Float64Array.of(value as number)).getBigInt64(0, true));
  return ofLong(type === "integer" ? (value as Integer) : millisecondsOf(value as Time));
}

export function javaHashes(columns: Column[], fields: Field[], conventions: Conventions): Column {
  const hashes = new Array<number>(columns[0].length).fill(0);
  for (const [at, field] of fields.entries()) {
    const { type } = field;
    const convert = conversion(field, type, type === "date" || type === "datetime" ? "instant" : type, conventions);
    const decimalsAt = type === "decimal" && decimalsIn(columns[at], field.scale);
    for (const [row, value] of valuesOf(convert(columns[at], () => {})).entries()) {
      if (value === null) hashes[row] ^= ofNull[type];
      else hashes[row] ^= decimalsAt ? ofDecimal(value as Exact, decimalsAt(row)) : ofValue(value, type);
    }
  }
  return columnOf("integer", hashes);
}
