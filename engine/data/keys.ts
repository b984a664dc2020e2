import type { Field, FieldType } from "../../shared/fields.ts";
import { isNumeric, isTemporal } from "../../shared/fields.ts";
import { valueKeys } from "./by-value.ts";
import type { Column } from "./column.ts";
import { asNumbers, asText } from "./column.ts";
import type { KeyWriter } from "./key-writers.ts";
import { fractionWriter, textWriter, wholeWriter } from "./key-writers.ts";
import { NumberColumn } from "./number-column.ts";
import type { Slices } from "./slices.ts";
import { hasEmpty, viewOf } from "./slices.ts";
import { noSlices } from "./written-text.ts";
import { TextColumn } from "./text-column.ts";

/** How one column counts in a key. A field will do. */
export interface KeyPart extends Pick<Field, "type" | "ignoreCase"> {
  descending?: boolean;
  /** Null is otherwise the smallest value. */
  nullIsLargest?: boolean;
  emptyIsNull?: boolean;
  /** Equal numbers differ if they were written differently, as `1.1` and `1.10`. */
  asWritten?: boolean;
  /** Whole numbers in text are ordered by value. */
  byValue?: boolean;
}

/** Key bytes with the hash of each, or NaN for a key that is to match nothing. */
export interface Keys extends Slices {
  readonly hashes: Float64Array;
}

/** The type of a key part that columns of both types can fill as they are, if there is one. */
export function commonKeyType(one: FieldType, other: FieldType): FieldType | undefined {
  if (one === other) return one;
  if (isNumeric(one) && isNumeric(other)) return "decimal";
  const isWallClock = (type: FieldType) => isTemporal(type) && type !== "instant";
  return isWallClock(one) && isWallClock(other) ? "datetime" : undefined;
}

function writerOf(column: Column, part: KeyPart): KeyWriter {
  const nullByte = part.nullIsLargest ? 0xff : 0;
  if (column instanceof TextColumn) return textWriter(part.byValue ? valueKeys(column) : column, nullByte, part);
  if (part.asWritten) {
    const both = [fractionWriter(column, nullByte), textWriter(spellings(column), 0, {})];
    return {
      measure: (sizes) => both.forEach((writer) => writer.measure(sizes)),
      write: (bytes, view, ends) => both.forEach((writer) => writer.write(bytes, view, ends)),
    };
  }
  return part.type === "decimal" || part.type === "float"
    ? fractionWriter(column, nullByte)
    : wholeWriter(column, nullByte);
}

/** How each number was written, or null if that is its plain spelling or it is null itself. */
function spellings({ written, values }: NumberColumn): TextColumn {
  if (!written) return TextColumn.fromSlices(noSlices(Buffer.alloc(0), values.length));
  const unlessNull = (places: Int32Array) => places.map((place, row) => (Number.isNaN(values[row]) ? -1 : place));
  return TextColumn.fromSlices({
    bytes: written.bytes,
    starts: unlessNull(written.starts),
    ends: unlessNull(written.ends),
  });
}

/**
 * For each row, bytes that compare as its values do, part by part. Equal values give equal bytes, and no key is the
 * start of another.
 */
export function keyBytes(columns: readonly Column[], parts: readonly KeyPart[], rows: number): Slices {
  const writers = columns.map((column, index) => writerOf(column, parts[index]));
  const starts = new Int32Array(rows);
  for (const writer of writers) writer.measure(starts);
  const bytes = Buffer.allocUnsafeSlow(sizesToStarts(starts));
  const ends = starts.slice();
  writers.forEach((writer, index) => {
    const before = parts[index].descending && ends.slice();
    writer.write(bytes, viewOf(bytes), ends);
    if (before) invert(bytes, before, ends);
  });
  return { bytes, starts, ends };
}

/** Replaces each size with the sum of those before it, and returns the sum of all. */
export function sizesToStarts(sizes: Int32Array): number {
  let total = 0;
  for (let row = 0; row < sizes.length; row++) {
    const size = sizes[row];
    sizes[row] = total;
    total += size;
  }
  if (total >= 2 ** 31) throw new Error("One batch of rows is larger than the limit of 2 GB");
  return total;
}

function invert(bytes: Buffer, starts: Int32Array, ends: Int32Array): void {
  for (let row = 0; row < starts.length; row++) {
    for (let at = starts[row]; at < ends[row]; at++) bytes[at] = ~bytes[at];
  }
}

export function hashesOf({ bytes, starts, ends }: Slices): Float64Array {
  const view = viewOf(bytes);
  const hashes = new Float64Array(starts.length);
  for (let row = 0; row < starts.length; row++) {
    const end = ends[row];
    let at = starts[row];
    let hash = end - at;
    for (; at + 4 <= end; at += 4) {
      hash = Math.imul(hash ^ view.getInt32(at, true), 0x9e3779b1);
      hash ^= hash >>> 15;
      hash = Math.imul(hash, 0x2c1b3c6d);
    }
    let rest = 0;
    for (; at < end; at++) rest = (rest << 8) | bytes[at];
    hash = Math.imul(hash ^ (hash >>> 16) ^ rest, 0x85ebca6b);
    hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
    hashes[row] = hash ^ (hash >>> 16);
  }
  return hashes;
}

/** Keys for a `KeyTable`. Unless `nullsMatch`, a key with a null in it matches nothing, as in SQL. */
export function keysOf(columns: readonly Column[], parts: readonly KeyPart[], rows: number, nullsMatch = true): Keys {
  const slices = keyBytes(columns, parts, rows);
  const hashes = hashesOf(slices);
  for (const [index, given] of nullsMatch ? [] : columns.entries()) {
    const column = parts[index].emptyIsNull ? withEmptyAsNull(given) : given;
    for (let row = 0; row < rows; row++) if (column.isNull(row)) hashes[row] = NaN;
  }
  return { ...slices, hashes };
}

export function withEmptyAsNull(column: Column): Column {
  if (column.type !== "text") return column;
  const { starts, ends } = asText(column).slices;
  if (!hasEmpty(starts, ends)) return column;
  const rows = new Int32Array(starts.length);
  for (let row = 0; row < rows.length; row++) rows[row] = starts[row] === ends[row] ? -1 : row;
  return column.take(rows);
}

/** Keys as two columns, so that they can travel with a batch. */
export const keyColumns = ({ hashes, ...slices }: Keys): Column[] => [
  TextColumn.fromSlices(slices, "binary"),
  new NumberColumn("integer", hashes),
];

export const keysFromColumns = (bytes: Column, hashes: Column): Keys => ({
  ...asText(bytes).slices,
  hashes: asNumbers(hashes).values,
});

/** Compares two ranges of bytes: negative if the first is smaller. */
export function compareBytes(one: Buffer, at: number, end: number, other: Buffer, otherAt: number, otherEnd: number) {
  const shared = Math.min(end - at, otherEnd - otherAt);
  for (let offset = 0; offset < shared; offset++) {
    const difference = one[at + offset] - other[otherAt + offset];
    if (difference !== 0) return difference;
  }
  return end - at - (otherEnd - otherAt);
}

export const compareKeys = (one: Slices, row: number, other: Slices, otherRow: number) =>
  compareBytes(one.bytes, one.starts[row], one.ends[row], other.bytes, other.starts[otherRow], other.ends[otherRow]);
