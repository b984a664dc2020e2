import { isUtf8 } from "node:buffer";
import type { Column } from "../../../data/column.ts";
import { decimalFromUnits, narrow, NARROW_DIGITS, NARROW_LIMIT, powersOfTen } from "../../../data/exact.ts";
import type { NumberType } from "../../../data/number-column.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import { viewOf } from "../../../data/slices.ts";
import type { TextType } from "../../../data/text-column.ts";
import { TextColumn } from "../../../data/text-column.ts";
import type { Element, Meaning } from "./elements.ts";
import { widthOf } from "./elements.ts";

/** Gives the next values of a page, which are not null. */
export type NextValues = (count: number) => Column;

export const damaged = () => new Error("a page of it is damaged");

/** Fills a range of `numbers` with the groups of `width` bits from the byte `at` on. */
function unpack(bytes: Uint8Array, at: number, width: number, numbers: Int32Array, first: number, end: number): void {
  const mask = 2 ** width - 1;
  let held = 0;
  let bits = 0;
  for (let index = first; index < end; index++) {
    let number = held;
    for (; bits < width; bits += 8) number |= bytes[at++] << bits;
    numbers[index] = number & mask;
    bits -= width;
    held = bits === 0 ? 0 : bytes[at - 1] >> (8 - bits);
  }
}

/** Numbers that are written as runs of one value and runs of `width` bits each. */
export function readRuns(bytes: Uint8Array, width: number, count: number): Int32Array {
  if (width > 32) throw damaged();
  const numbers = new Int32Array(count);
  for (let at = 0, done = 0; done < count;) {
    let header = 0;
    for (let shift = 0; shift === 0 || bytes[at - 1] > 0x7f; shift += 7) header |= (bytes[at++] & 0x7f) << shift;
    const isPacked = (header & 1) === 1;
    const end = Math.min(count, done + (header >>> 1) * (isPacked ? 8 : 1));
    const written = isPacked ? end - done : 1;
    unpack(bytes, at, width, numbers, done, done + written);
    if (!isPacked) numbers.fill(numbers[done], done, end);
    at += Math.ceil((written * width) / 8);
    done = end;
    if (at > bytes.length) throw damaged();
  }
  return numbers;
}

/** Each value has its length before it. Lengths that are not ASCII are wiped, so that all the bytes can be checked as UTF-8 at once. */
function textValues(page: Buffer, type: TextType): NextValues {
  let rest = page;
  return (count) => {
    const view = viewOf(rest);
    const size = rest.length;
    const starts = new Int32Array(count);
    const ends = new Int32Array(count);
    let at = 0;
    for (let row = 0; row < count; row++) {
      if (at + 4 > size) throw damaged();
      const length = view.getUint32(at, true);
      if (length > size) throw damaged();
      if (length > 0x7f) view.setUint32(at, 0);
      starts[row] = at += 4;
      ends[row] = at += length;
    }
    if (at > size) throw damaged();
    const bytes = rest.subarray(0, at);
    rest = rest.subarray(at);
    if (type === "text" && !isUtf8(bytes)) throw new Error("it has a text that is not valid UTF-8");
    return TextColumn.fromSlices({ bytes, starts, ends }, type);
  };
}

export function booleanValues(bits: ArrayLike<number>): NextValues {
  let at = 0;
  return (count) => {
    if (at + count > bits.length) throw damaged();
    const values = new Float64Array(count);
    for (let row = 0; row < count; row++) values[row] = bits[at++];
    return new NumberColumn("boolean", values);
  };
}

function readFloats(view: DataView, column: NumberColumn): void {
  const { values } = column;
  for (let row = 0; row < values.length; row++) {
    values[row] = view.getFloat64(row * 8, true);
    if (Number.isNaN(values[row])) column.set(row, "NaN");
  }
}

/** The nearest number to each whole one, which is exact within the safe integers. */
function readWholes(view: DataView, element: Element, { unsigned }: Meaning, values: Float64Array): void {
  const width = widthOf(element);
  if (element.type === "INT64") {
    for (let row = 0; row < values.length; row++)
      values[row] = view.getInt32(row * 8 + 4, true) * 2 ** 32 + view.getUint32(row * 8, true);
  } else if (element.type === "INT32") {
    for (let row = 0; row < values.length; row++)
      values[row] = unsigned ? view.getUint32(row * 4, true) : view.getInt32(row * 4, true);
  } else {
    for (let row = 0, at = 0; row < values.length; row++) {
      const end = at + width;
      let value = view.getInt8(at++);
      while ((end - at) % 4 !== 0) value = value * 256 + view.getUint8(at++);
      for (; at < end; at += 4) value = value * 2 ** 32 + view.getUint32(at);
      values[row] = value;
    }
  }
}

/** A whole number whose highest byte comes first. */
export const bigEndian = (bytes: Uint8Array) =>
  BigInt.asIntN(bytes.length * 8, BigInt(`0x0${Buffer.from(bytes).toString("hex")}`));

/** Turns whole numbers into decimals and times. A time may then lie outside the years 1 to 9999. */
function applyUnits(bytes: Buffer, element: Element, meaning: Meaning, column: NumberColumn): void {
  const { type, scale = 0, microseconds = 1 } = meaning;
  const { values } = column;
  const width = widthOf(element);
  const limit =
    type === "decimal" ? (scale <= NARROW_DIGITS ? NARROW_LIMIT : 0) : Number.MAX_SAFE_INTEGER / microseconds;
  const divisor = powersOfTen[scale];
  const view = viewOf(bytes);
  // DuckDB keeps the largest number for infinity.
  const infinity = 2n ** BigInt(width * 8 - 1) - 1n;
  for (let row = 0; row < values.length; row++) {
    if (Math.abs(values[row]) < limit) {
      values[row] = (values[row] * microseconds) / divisor;
      continue;
    }
    const whole =
      element.type === "INT32"
        ? BigInt(values[row])
        : element.type === "INT64"
          ? view.getBigInt64(row * width, true)
          : width === 16
            ? (view.getBigInt64(row * width) << 64n) | view.getBigUint64(row * width + 8)
            : bigEndian(bytes.subarray(row * width, (row + 1) * width));
    if (type === "decimal") column.set(row, decimalFromUnits(whole, scale));
    else if (type !== "integer" && (whole === infinity || whole === -infinity))
      column.set(row, whole > 0n ? "Infinity" : "-Infinity");
    else column.set(row, narrow(microseconds === 1 ? whole : whole * BigInt(microseconds)));
  }
}

/** Reads values that are written one after another. */
export function plainValues(page: Buffer, element: Element, meaning: Meaning): NextValues {
  const { type } = meaning;
  if (type === "text" || type === "binary") return textValues(page, type);
  if (type === "boolean") {
    const bits = new Uint8Array(page.length * 8);
    for (let at = 0; at < bits.length; at++) bits[at] = (page[at >> 3] >> (at & 7)) & 1;
    return booleanValues(bits);
  }
  let at = 0;
  return (count) => {
    const bytes = page.subarray(at, (at += count * widthOf(element)));
    if (at > page.length) throw damaged();
    const column = new NumberColumn(type as NumberType, new Float64Array(count));
    if (type === "float") readFloats(viewOf(bytes), column);
    else {
      readWholes(viewOf(bytes), element, meaning, column.values);
      applyUnits(bytes, element, meaning, column);
    }
    return column;
  };
}

/** Reads values that are written as their places in a dictionary. */
export function dictionaryValues(page: Buffer, dictionary: Column, total: number): NextValues {
  const places = readRuns(page.subarray(1), page[0] ?? 0, total);
  for (let at = 0; at < total; at++) if (places[at] >>> 0 >= dictionary.length) throw damaged();
  let at = 0;
  return (count) => dictionary.take(places.subarray(at, (at += count)));
}
