import type { MinMaxType } from "hyparquet/src/types.js";
import type { Column } from "../../../data/column.ts";
import { hasNull } from "../../../data/column.ts";
import type { Exact } from "../../../data/exact.ts";
import { NARROW_LIMIT, unitsOf } from "../../../data/exact.ts";
import { compareBytes } from "../../../data/keys.ts";
import { isNonFinite } from "../../../data/non-finite.ts";
import type { NumberColumn } from "../../../data/number-column.ts";
import type { Slices } from "../../../data/slices.ts";
import { copyOnward, joinedBytes, LONG_WORD, usedBytes, viewOf } from "../../../data/slices.ts";
import { TextColumn } from "../../../data/text-column.ts";
import type { Time } from "../../../data/time.ts";
import { DAY, daysOf } from "../../../data/time.ts";
import type { Element } from "./elements.ts";
import { widthOf } from "./elements.ts";

/** A longer text is no bound of a column, as bounds are held until the file ends. */
const LONGEST_BOUND = 256;
const REUSED_BYTES = 2 ** 20;

/** A whole number is in its column's units. */
type Bound = number | bigint | Buffer;

/** The smallest and the largest of some values. Null if a value has no place in the order. */
export type Bounds = [least: Bound, most: Bound] | null;

/** Values that are not null, as the bytes that stand for them. */
export interface StoredValues {
  slices: Slices;
  /** Asked for only if there is a value. */
  bounds: () => Bounds;
}

function markPresent(column: Column, present: Int32Array): void {
  if (column instanceof TextColumn) {
    const { starts } = column.slices;
    for (let row = 0; row < starts.length; row++) present[row] = ~starts[row] >>> 31;
  } else {
    const { values } = column;
    for (let row = 0; row < values.length; row++) present[row] = Number.isNaN(values[row]) ? 0 : 1;
  }
}

/** Lists the rows that are present, and gives their number. It has no branch, as nulls come at random. */
function listPresent(present: Int32Array, rows: Int32Array): number {
  let count = 0;
  for (let row = 0; row < present.length; count += present[row++]) rows[count] = row;
  return count;
}

/** The column without its nulls and, if it has any, for each row 1 unless it is null. */
export function withoutNulls(column: Column): { present?: Int32Array; values: Column } {
  if (!hasNull(column)) return { values: column };
  const present = new Int32Array(column.length);
  const rows = new Int32Array(column.length);
  markPresent(column, present);
  return { present, values: column.take(rows.subarray(0, listPresent(present, rows))) };
}

export function textBounds({ bytes, starts, ends }: Slices): Bounds {
  const view = viewOf(bytes);
  /** The first eight bytes, rounded. A text whose lead lies between those of two others lies between them too. */
  const leadOf = (row: number) =>
    ends[row] - starts[row] < 8 ? NaN : view.getUint32(starts[row]) * 2 ** 32 + view.getUint32(starts[row] + 4);
  let least = 0;
  let most = 0;
  let low = leadOf(0);
  let high = low;
  for (let row = 1; row < starts.length; row++) {
    const lead = leadOf(row);
    if (lead > low && lead < high) continue;
    if (compareBytes(bytes, starts[row], ends[row], bytes, starts[most], ends[most]) > 0) {
      most = row;
      high = lead;
    } else if (compareBytes(bytes, starts[row], ends[row], bytes, starts[least], ends[least]) < 0) {
      least = row;
      low = lead;
    }
  }
  if (Math.max(ends[least] - starts[least], ends[most] - starts[most]) > LONGEST_BOUND) return null;
  return [
    Buffer.from(bytes.subarray(starts[least], ends[least])),
    Buffer.from(bytes.subarray(starts[most], ends[most])),
  ];
}

/** Gives the same memory each time, unless much is asked for. New buffers for each page would keep the collector busy. */
function reusedRoom(): (size: number) => Buffer {
  let room: Buffer | undefined;
  return (size) =>
    size > REUSED_BYTES
      ? Buffer.allocUnsafeSlow(size)
      : (room ??= Buffer.allocUnsafeSlow(REUSED_BYTES)).subarray(0, size);
}

const valueRoom = reusedRoom();
const pageRoom = reusedRoom();

/** By a width, where values of that width start. */
const multiples: (Int32Array | undefined)[] = [];

function fixedSlices(count: number, width: number): Slices {
  if ((multiples[width]?.length ?? 0) <= count)
    multiples[width] = new Int32Array(2 * count + 1).map((_, at) => at * width);
  const places = multiples[width]!;
  return {
    bytes: valueRoom(count * width),
    starts: places.subarray(0, count),
    ends: places.subarray(1, count + 1),
  };
}

function storeFloats({ values, wide }: NumberColumn, bytes: Buffer): Bounds {
  const view = viewOf(bytes);
  let least = Infinity;
  let most = -Infinity;
  for (let row = 0; row < values.length; row++) {
    const value = wide?.get(row) === "NaN" ? NaN : values[row];
    view.setFloat64(row * 8, value, true);
    least = Math.min(least, value);
    most = Math.max(most, value);
  }
  // Parquet asks for the zero that includes both.
  return Number.isNaN(least) ? null : [least || -0, most || 0];
}

function exactUnits(column: NumberColumn, row: number, element: Element): bigint {
  const value = column.get(row);
  // DuckDB keeps the largest number for infinity.
  if (isNonFinite(value)) return BigInt(Math.sign(column.values[row])) * (2n ** BigInt(widthOf(element) * 8 - 1) - 1n);
  if (column.type !== "decimal") return BigInt(column.type === "date" ? daysOf(value as Time) : (value as Time));
  return unitsOf(value as Exact, element.scale!);
}

/** Whole numbers have their lowest byte first, but for those of 16 bytes. */
function storeWholes(column: NumberColumn, element: Element, bytes: Buffer): Bounds {
  const { values, wide, type } = column;
  const view = viewOf(bytes);
  const width = widthOf(element);
  const factor = type === "date" ? 1 / DAY : Number(`1e${element.scale ?? 0}`);
  const limit = type === "decimal" ? NARROW_LIMIT : Infinity;
  let least = Infinity;
  let most = -Infinity;
  let exact: [least: bigint, most: bigint] | undefined;
  for (let row = 0, at = 0; row < values.length; row++, at += width) {
    const units = factor === 1 ? values[row] : Math.floor(values[row] * factor + 0.5);
    if (!(Math.abs(units) < limit) || (wide !== undefined && wide.has(row))) {
      const whole = exactUnits(column, row, element);
      exact ??= [whole, whole];
      if (whole < exact[0]) exact[0] = whole;
      if (whole > exact[1]) exact[1] = whole;
      if (width === 4) view.setInt32(at, Number(whole), true);
      else view.setBigInt64(at + width - 8, BigInt.asIntN(64, whole), width === 8);
      if (width === 16) view.setBigInt64(at, whole >> 64n);
      continue;
    }
    if (units < least) least = units;
    if (units > most) most = units;
    const high = Math.floor(units * 2 ** -32);
    if (width === 16) {
      view.setInt32(at, high >> 31);
      view.setInt32(at + 4, high >> 31);
      view.setInt32(at + 8, high);
      view.setInt32(at + 12, units | 0);
    } else {
      view.setInt32(at, units | 0, true);
      if (width === 8) view.setInt32(at + 4, high, true);
    }
  }
  return widerBounds(exact, [least, most]);
}

/** Takes a column without nulls. The result lasts until the next call. */
export function storedValues(column: Column, element: Element): StoredValues {
  if (column instanceof TextColumn) return { slices: column.slices, bounds: () => textBounds(column.slices) };
  const slices = fixedSlices(column.length, widthOf(element));
  if (column.type === "boolean") {
    slices.bytes.set(column.values);
    return { slices, bounds: () => [Number(!slices.bytes.includes(0)), Number(slices.bytes.includes(1))] };
  }
  const bounds =
    column.type === "float" ? storeFloats(column, slices.bytes) : storeWholes(column, element, slices.bytes);
  return { slices, bounds: () => bounds };
}

/** `to` has a long word to spare. */
function putTexts({ bytes, starts, ends }: Slices, to: DataView, at: number): void {
  const from = viewOf(bytes);
  const lastSafe = bytes.length - LONG_WORD;
  for (let row = 0; row < starts.length; row++) {
    to.setUint32(at, ends[row] - starts[row], true);
    at = copyOnward(from, starts[row], ends[row], to, at + 4, ends[row] <= lastSafe);
  }
}

/**
 * Stored values one after another, after `head`. A text has its length before it, and a boolean is a bit.
 * The result lasts until the next call.
 */
export function plainBytes(slices: Slices, element: Element, head: Uint8Array = new Uint8Array()): Buffer {
  const { bytes, starts } = slices;
  const { type } = element;
  const count = starts.length;
  const size =
    type === "BOOLEAN"
      ? Math.ceil(count / 8)
      : type === "BYTE_ARRAY"
        ? usedBytes(slices) + 4 * count
        : count * widthOf(element);
  const plain = pageRoom(head.length + size + LONG_WORD);
  plain.set(head);
  if (type === "BOOLEAN") {
    plain.fill(0, head.length);
    for (let row = 0; row < count; row++) plain[head.length + (row >> 3)] |= bytes[starts[row]] << (row & 7);
  } else if (type === "BYTE_ARRAY") putTexts(slices, viewOf(plain), head.length);
  else plain.set(size === bytes.length ? bytes : joinedBytes(slices), head.length);
  return plain.subarray(0, head.length + size);
}

const isBefore = (one: Bound, other: Bound) =>
  Buffer.isBuffer(one) ? one.compare(other as Buffer) < 0 : one < (other as number);

export function widerBounds(known: Bounds | undefined, more: Bounds): Bounds {
  if (known === undefined) return more;
  return (
    known &&
    more && [isBefore(more[0], known[0]) ? more[0] : known[0], isBefore(known[1], more[1]) ? more[1] : known[1]]
  );
}

/** A bound as the writer of a file's metadata takes it. */
export function statedBound(bound: Bound, { type, converted_type: annotation }: Element): MinMaxType {
  if (Buffer.isBuffer(bound)) return bound;
  return type === "INT64" || annotation === "DECIMAL" ? BigInt(bound) : Number(bound);
}
