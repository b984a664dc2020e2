import { isUtf8 } from "node:buffer";
import type { Field } from "../../shared/fields.ts";
import { holdsBytes, isNumeric, isTemporal } from "../../shared/fields.ts";
import { defaultConventions } from "../../shared/flow.ts";
import { ValueError } from "../base/errors.ts";
import { pickedCells } from "./as-read.ts";
import type { Column } from "./column.ts";
import { asNumbers, asText, columnOf } from "./column.ts";
import { columnReader, valueWriter, writeColumn } from "./convert-text.ts";
import type { Exact } from "./exact.ts";
import { compareExact, decimalToText, toDecimal, toInteger } from "./exact.ts";
import { hasFraction, misspelt } from "./masks/reading.ts";
import { isNonFinite, nonFiniteOf } from "./non-finite.ts";
import type { NumberType } from "./number-column.ts";
import { asFromFloats } from "./java-decimals.ts";
import { NumberColumn } from "./number-column.ts";
import { allocateSlices, joinSlices, writeText } from "./slices.ts";
import type { SpellingConventions } from "./spelling.ts";
import { byteWriter, spellingOf } from "./spelling.ts";
import { TextColumn } from "./text-column.ts";
import type { Time } from "./time.ts";
import { millisecondsOf, timeFromMilliseconds, truncateTime } from "./time.ts";
import type { Reject, Value } from "./value.ts";
import { zoneOf } from "./zone.ts";
import { rowRange } from "./batch.ts";

export type Converter = (column: Column, reject: Reject) => Column;

/** A value is formatted by its own field's spelling. Whatever the target text field states overrides that. */
const writtenAs = (from: Field, to: Field): Field => ({ ...from, ...spellingOf(to) });

/** If the flow carries masks across conversions, text is parsed by its own mask when the target has none. */
const readAs = (from: Field, to: Field, { carriedMasks }: SpellingConventions): Field =>
  carriedMasks === "always" && !to.mask ? { ...to, ...spellingOf(from), ...spellingOf(to) } : to;

function betweenNumbers(from: Field, to: Field, rules: SpellingConventions): (value: Exact) => Value {
  if (to.type === "decimal") return toDecimal;
  if (to.type === "integer") {
    const usual = from.type === "float" ? "half-up" : "truncate";
    const rounding = to.rounding ?? (rules.fractionToInteger === "allow" ? usual : undefined);
    return (value) => {
      const whole = toInteger(value, rounding);
      if (rounding || compareExact(whole, value) === 0) return whole;
      throw new ValueError({ ...hasFraction, detail: "round it first, or set the field's Rounding" });
    };
  }
  const dropsDigits = rules.extraDigits === "drop";
  return (value) => {
    if (typeof value !== "bigint" || dropsDigits || decimalToText(Number(value)) === String(value))
      return Number(value);
    throw new ValueError({ reason: "has more digits than a float holds", code: "TOO_PRECISE" });
  };
}

/** A time as a number is milliseconds since 1970. */
function betweenFinite(from: Field, to: Field, conventions: SpellingConventions): (value: never) => Value {
  const source = from.type;
  const target = to.type;
  if (isNumeric(source) && isNumeric(target)) return betweenNumbers(from, to, conventions);
  if (source === "boolean" && isNumeric(target)) return Number;
  if (isNumeric(source) && target === "boolean") return (value: Exact) => value !== 0;
  if (source === "boolean" || target === "boolean")
    throw new Error(`${from.name}: a ${source} cannot become a ${target}`);
  if (source === "date" && target === "datetime") return (time: Time) => time;
  if (source === "datetime" && target === "date") return (time: Time) => truncateTime(time, "day");
  const zone = zoneOf(conventions.zone);
  const toInstant = (value: Exact): Time => {
    if (isNumeric(source)) return timeFromMilliseconds(Number(value));
    return source === "instant" ? (value as Time) : zone.toInstant(value as Time);
  };
  return (value: Exact) => {
    const instant = toInstant(value);
    if (!isTemporal(target)) return millisecondsOf(instant);
    if (target === "instant") return instant;
    return target === "date" ? truncateTime(zone.toWall(instant), "day") : zone.toWall(instant);
  };
}

/** Between numbers, times and booleans, for values that are not null. */
function betweenValues(from: Field, to: Field, conventions: SpellingConventions): (value: never) => Value {
  const convert = betweenFinite(from, to, conventions);
  const alike = isTemporal(from.type) === isTemporal(to.type);
  return (value: Exact) => {
    if (value !== Infinity && value !== -Infinity && !isNonFinite(value)) return convert(value as never);
    const kept = alike ? nonFiniteOf(Number(value), to.type) : undefined;
    if (kept === undefined) throw new ValueError(misspelt[to.type as NumberType]);
    return kept;
  };
}

function failureOf({ failure }: ValueError, value: Value, from: Field, to: Field) {
  const plain = { name: from.name, type: from.type };
  const shown = isNumeric(from.type)
    ? decimalToText(value as Exact)
    : valueWriter(plain, defaultConventions)(value as Time);
  return { ...failure, field: to.name, value: shown };
}

const isInfinite = (value: number) => Math.abs(value) === Infinity;

function binaryToText(to: Field): Converter {
  return (column, reject) => {
    const rows = Int32Array.from({ length: column.length }, (_, row) => {
      const bytes = column.get(row) as Uint8Array | null;
      if (bytes === null || isUtf8(bytes)) return row;
      reject(row, { field: to.name, reason: "is not UTF-8 text", code: "NOT_TEXT" });
      return -1;
    });
    return TextColumn.fromSlices(asText(column).take(rows).slices);
  };
}

/**
 * Converts columns between any two types, by the fields' spellings. A value that does not fit is rejected and left
 * null. Throws at once if a mask is faulty.
 */
export function converter(from: Field, to: Field, conventions: SpellingConventions): Converter {
  if (from.type === to.type) return (column) => column;
  if (from.type === "binary" && to.type === "text") return binaryToText(to);
  if (from.type === "text" && to.type === "binary")
    return (column) => TextColumn.fromSlices(asText(column).slices, "binary");
  if (holdsBytes(from.type)) {
    const read = columnReader(readAs(from, to, conventions), conventions);
    return (column, reject) => read(asText(column).slices, reject);
  }
  const { type } = to;
  if (type === "text" || type === "binary") {
    const writer = byteWriter(writtenAs(from, to), conventions);
    return (column) => {
      const { asRead } = column;
      const slices = asRead && writer.keeps?.(asRead) ? pickedCells(asRead) : writeColumn(writer, asNumbers(column));
      return TextColumn.fromSlices(slices, type);
    };
  }
  const convert = betweenValues(from, to, conventions);
  const keepsPoint = from.type === "float" && type === "decimal" && conventions.decimalZeros === "keep";
  const keepsNarrow = from.type === "date" ? type === "datetime" : type === "float" && isNumeric(from.type);
  return (column, reject) => {
    const { values, wide } = asNumbers(column);
    if (keepsNarrow && (!wide || (from.type === "decimal" && !values.some(isInfinite))))
      return new NumberColumn(type, values);
    const converted = new NumberColumn(type, new Float64Array(values.length).fill(NaN));
    for (let row = 0; row < values.length; row++) {
      const value = column.get(row);
      try {
        if (value !== null) converted.set(row, convert(value as never));
      } catch (error) {
        if (!(error instanceof ValueError)) throw error;
        reject(row, failureOf(error, value, from, to));
      }
    }
    return keepsPoint ? asFromFloats(converted) : converted;
  };
}

/** Lays the text that a column's values were read from over what `toText` makes of them. */
export const preferringWritten =
  (toText: Converter): Converter =>
  (column, reject) => {
    const spelt = toText(column, reject);
    const written = column instanceof NumberColumn && column.written;
    if (!written) return spelt;
    const rows = rowRange(0, column.length).map((row) => (written.starts[row] < 0 ? row : column.length + row));
    return TextColumn.fromSlices(joinSlices([asText(spelt).slices, written])).take(rows);
  };

/** As `converter`, but a detected value becomes the text that it was read from, unless a spelling is asked for. */
export function keepingConverter(from: Field, to: Field, conventions: SpellingConventions): Converter {
  const convert = converter(from, to, conventions);
  const isSpelt = Object.keys(spellingOf(writtenAs(from, to))).length > 0;
  return to.type === "text" && !isSpelt ? preferringWritten(convert) : convert;
}

export const throwFailure: Reject = (_row, failure) => {
  throw new ValueError(failure);
};

function valueReader(field: Field, conventions: SpellingConventions): (text: string) => Value {
  const read = columnReader(field, conventions);
  const column = new NumberColumn(field.type as NumberType, new Float64Array(1));
  const usual = allocateSlices(1, 300);
  return (text) => {
    const slices = text.length * 3 <= usual.bytes.length ? usual : allocateSlices(1, text.length * 3);
    slices.ends[0] = writeText(text, slices.bytes, 0);
    column.wide = undefined;
    return read(slices, throwFailure, column).get(0);
  };
}

/** As `converter`, for single values. One that does not fit throws `ValueError`. */
export function valueConverter(from: Field, to: Field, conventions: SpellingConventions): (value: Value) => Value {
  const unlessNull = (convert: (value: never) => Value) => (value: Value) =>
    value === null ? null : convert(value as never);
  if (from.type === to.type) return (value) => value;
  if (from.type === "binary" || to.type === "binary") {
    const convert = converter(from, to, conventions);
    return (value) => convert(columnOf(from.type, [value]), throwFailure).get(0);
  }
  if (from.type === "text") return unlessNull(valueReader(readAs(from, to, conventions), conventions));
  if (to.type === "text") return unlessNull(valueWriter(writtenAs(from, to), conventions));
  const convert = betweenValues(from, to, conventions);
  return unlessNull((value) => {
    try {
      return convert(value);
    } catch (error) {
      throw error instanceof ValueError ? new ValueError(failureOf(error, value, from, to)) : error;
    }
  });
}
