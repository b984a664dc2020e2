import { isAscii } from "node:buffer";
import type { Field } from "../../../../shared/fields.ts";
import type { Column } from "../../../data/column.ts";
import { asNumbers, asText } from "../../../data/column.ts";
import type { Exact } from "../../../data/exact.ts";
import {
  compareExact,
  decimalFromText,
  decimalToText,
  NARROW_LIMIT,
  placePoint,
  powersOfTen,
  roundDecimal,
} from "../../../data/exact.ts";
import { isNonFinite } from "../../../data/non-finite.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import type { Time } from "../../../data/time.ts";
import { clockOf, DAY } from "../../../data/time.ts";
import type { Reject } from "../../../data/value.ts";
import { encodingNamed } from "../../files/encoding.ts";
import { refusals } from "../drivers/dialect.ts";
import { plainText } from "../drivers/standard.ts";
import type { TableColumn } from "../connections/catalog.ts";

/** Each check rejects the values that a database would change without a word, or refuse only batch by batch. */

export const TOO_LONG = "TOO_LONG";
export const TOO_PRECISE = "TOO_PRECISE";

export type Stage = (column: Column, reject: Reject) => Column;

export interface Destination {
  field: Field;
  target: TableColumn;
}

type Complain = (column: Column, row: number, reject: Reject) => void;

function complaint({ field, target }: Destination, code: string, reason: string): Complain {
  return (column, row, reject) => {
    const value = column.type === "binary" ? undefined : plainText(column.get(row)!, column.type);
    reject(row, { code, reason, field: field.name, value, detail: `${target.name} is ${target.declared}` });
  };
}

function textCheck(complain: Complain, fits: (text: string) => boolean): Stage {
  return (column, reject) => {
    for (const [row, text] of asText(column).strings.entries()) {
      if (text !== null && !fits(text)) complain(column, row, reject);
    }
    return column;
  };
}

/** Asks `fits` only about wide values, and those that are not strictly between `low` and `high`. */
function valueCheck(complain: Complain, low: number, high: number, fits: (value: Exact) => boolean): Stage {
  return (column, reject) => {
    const { values, wide } = asNumbers(column);
    for (let row = 0; row < values.length; row++) {
      if (!(values[row] <= low || values[row] >= high || wide?.has(row))) continue;
      const value = column.get(row) as Exact;
      if (!isNonFinite(value) && !fits(value)) complain(column, row, reject);
    }
    return column;
  };
}

export function finiteCheck(destination: Destination): Stage {
  const complain = complaint(destination, "NOT_FINITE", "is not finite, and its column holds only finite values");
  return (column, reject) => {
    if (!(column instanceof NumberColumn)) return column;
    const { values, wide, type } = column;
    if (!wide && type !== "float") return column;
    for (let row = 0; row < values.length; row++) {
      const isInfinite = values[row] === Infinity || values[row] === -Infinity;
      if (isInfinite && (type === "float" || isNonFinite(column.get(row)))) complain(column, row, reject);
    }
    return column;
  };
}

export function nullCheck({ field, target }: Destination): Stage {
  const failure = {
    code: "NULL_NOT_ALLOWED",
    reason: refusals.NULL_NOT_ALLOWED,
    field: field.name,
    detail: `${target.name} is ${target.declared} NOT NULL: give the field a value, or leave the column out for its default`,
  };
  return (column, reject) => {
    for (let row = 0; row < column.length; row++) if (column.isNull(row)) reject(row, failure);
    return column;
  };
}

export function lengthCheck(destination: Destination, round: boolean): Stage {
  const { length = Infinity, bytes = Infinity } = destination.target;
  const complain = complaint(destination, TOO_LONG, "is too long for its column");
  const fits = (given: string | Uint8Array) => {
    if (typeof given !== "string") return false;
    const text = round ? given.replace(/(?<! ) +$/, "") : given;
    return Buffer.byteLength(text) <= bytes && (text.length <= length || Array.from(text).length <= length);
  };
  const bytesThatAlwaysFit = Math.min(length, bytes);
  return (column, reject) => {
    const { starts, ends } = asText(column).slices;
    for (let row = 0; row < starts.length; row++) {
      if (ends[row] - starts[row] > bytesThatAlwaysFit && !fits(asText(column).get(row)!))
        complain(column, row, reject);
    }
    return column;
  };
}

export function paddingCheck(destination: Destination): Stage {
  const { bytes = 1 } = destination.target;
  const complain = complaint(destination, "TOO_SHORT", "is shorter than its column, which would fill it up with zeros");
  return (column, reject) => {
    const { starts, ends } = asText(column).slices;
    for (let row = 0; row < starts.length; row++) {
      if (starts[row] >= 0 && ends[row] - starts[row] < bytes) complain(column, row, reject);
    }
    return column;
  };
}

export function characterCheck(destination: Destination, encoding: string): Stage {
  const complain = complaint(destination, "UNKNOWN_CHARACTER", refusals.UNKNOWN_CHARACTER);
  const characters = encodingNamed(encoding);
  return (column, reject) => {
    const { bytes, starts, ends } = asText(column).slices;
    if (isAscii(bytes)) return column;
    for (let row = 0; row < starts.length; row++) {
      if (starts[row] >= 0 && !characters.holds(bytes.subarray(starts[row], ends[row]))) complain(column, row, reject);
    }
    return column;
  };
}

/** MySQL takes a number for a member's place, and another letter case for the member. It refuses other texts itself. */
export function memberCheck(destination: Destination, members: string[]): Stage {
  const fold = (text: string) => text.trimEnd().normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const exact = new Set(members);
  const folded = new Set(members.map(fold));
  const fits = (text: string) => exact.has(text) || !(/^\s*\+?\d+\s*$/.test(text) || folded.has(fold(text)));
  const complain = complaint(destination, "NOT_A_MEMBER", "is not one of its column's values");
  return textCheck(complain, (text) => exact.has(text) || text.split(",").every(fits));
}

export function numberLookalikeCheck(destination: Destination): Stage {
  const reason = "would be stored as a number, as its column is not declared as text";
  const looksLikeNumber = /^\s*[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?\s*$/i;
  const comesBack = (text: string) => /^-?[1-9]\d{0,17}$/.test(text) || String(Number(text)) === text;
  return textCheck(
    complaint(destination, "NOT_TEXT", reason),
    (text) => !looksLikeNumber.test(text) || comesBack(text),
  );
}

/** For text that the database reads as a time or an interval, with `scale` decimals. */
export function decimalsCheck(destination: Destination): Stage {
  const { scale = 6, content } = destination.target;
  const reason =
    content === "time" ? "has a part of a second that its column would drop" : "has more decimals than its column";
  const tooFine = new RegExp(String.raw`\.\d{${scale},}[1-9]\d*(?![\d.,]*,)`);
  return textCheck(complaint(destination, TOO_PRECISE, reason), (text) => !tooFine.test(text));
}

export const intervalCheck = (destination: Destination, fits: (text: string) => boolean): Stage =>
  textCheck(complaint(destination, TOO_PRECISE, "has a part that its column would drop"), fits);

/** Databases drop a date or a zone from the text of a time, and MySQL takes a bare number for seconds. */
export function clockCheck(destination: Destination): Stage {
  const isZoned = /with time zone/i.test(destination.target.declared);
  const clock = String.raw`^\s*-?\d+:\d\d?(:\d\d?(\.\d+)?)?( ?[AP]M)?`;
  const pattern = new RegExp(isZoned ? clock : String.raw`${clock}\s*$`, "i");
  const reason = "is not a time of day alone (expected like 18:30:00)";
  return textCheck(complaint(destination, TOO_PRECISE, reason), (text) => pattern.test(text));
}

export const firstDayCheck = (destination: Destination): Stage =>
  valueCheck(complaint(destination, TOO_PRECISE, "has a date that its column would drop"), -1, DAY, () => false);

function allHavePlaces(values: Float64Array, places: number): boolean {
  if (places < 0) return false;
  const factor = powersOfTen[Math.min(places, 15)];
  for (let row = 0; row < values.length; row++) {
    const scaled = Math.round(values[row] * factor);
    if ((scaled / factor !== values[row] || Math.abs(scaled) >= NARROW_LIMIT) && !Number.isNaN(scaled)) return false;
  }
  return true;
}

/** Floats that are short decimals already need no converting. */
export function floatsAsDecimals(convert: Stage, places: number): Stage {
  return (column, reject) => {
    const { values } = asNumbers(column);
    return allHavePlaces(values, places) ? new NumberColumn("decimal", values) : convert(column, reject);
  };
}

/** Takes decimals, and gives a new column only if it has rounded one. */
export function scaleCheck(destination: Destination, scale: number, round: boolean): Stage {
  const complain = complaint(destination, TOO_PRECISE, "has more decimals than its column");
  return (column, reject) => {
    const { values, wide } = asNumbers(column);
    if (!wide && allHavePlaces(values, scale)) return column;
    let rounded: NumberColumn | undefined;
    for (let row = 0; row < values.length; row++) {
      const value = column.get(row) as Exact | null;
      if (value === null || isNonFinite(value)) continue;
      const fitted = roundDecimal(value, scale);
      if (fitted === value) continue;
      if (!round) complain(column, row, reject);
      else (rounded ??= new NumberColumn("decimal", values.slice(), wide?.copy())).set(row, fitted);
    }
    return rounded ?? column;
  };
}

/** The least and the greatest value of a decimal column that has a size. */
export function decimalRange({ length, scale = 0 }: TableColumn): [Exact, Exact] | undefined {
  if (length === undefined) return undefined;
  const most = placePoint("9".repeat(length), scale);
  return [decimalFromText(`-${most}`), decimalFromText(most)];
}

export function rangeCheck(destination: Destination, low: Exact, high: Exact): Stage {
  const reason = Number(low) > 0 ? `is outside its column's range of ${low} to ${high}` : "is too large for its column";
  // MySQL has the year 0 beside its range.
  const isYear = destination.target.detail?.year === true;
  const fits = (value: Exact) =>
    (compareExact(value, low) >= 0 && compareExact(value, high) <= 0) || (isYear && value === 0);
  return valueCheck(complaint(destination, "OUT_OF_RANGE", reason), Number(low), Number(high), fits);
}

const tooManyDigits = (destination: Destination) =>
  complaint(destination, TOO_PRECISE, "has more digits than its column");

export function floatCheck(destination: Destination): Stage {
  const { single, scale } = destination.target;
  const survives = (value: number) => {
    const stored = Math.fround(value);
    return (
      stored === value || [6, 7, 8, 9, 1, 2, 3, 4, 5].some((digits) => Number(stored.toPrecision(digits)) === value)
    );
  };
  const fits = (value: Exact) =>
    (typeof value === "number" || decimalToText(Number(value)) === decimalToText(value)) &&
    (!single || survives(Number(value))) &&
    (scale === undefined || Number(Number(value).toFixed(scale)) === Number(value));
  const unchecked = single || scale !== undefined ? 0 : Infinity;
  return valueCheck(tooManyDigits(destination), -unchecked, unchecked, fits);
}

/** Any float is spelt in 17 digits, though not always in the fewest. A whole number must come back as it is. */
export function spelledFloatCheck(destination: Destination): Stage {
  return textCheck(tooManyDigits(destination), (text) => {
    if (text.length <= 15 || !/^-?\d+(\.\d+)?$/.test(text)) return true;
    const exact = decimalToText(decimalFromText(text));
    if (exact === decimalToText(Number(text))) return true;
    return exact.includes(".") && exact.replace(/^[-0.]+|\./g, "").length <= 17;
  });
}

export function timeCheck(destination: Destination): Stage {
  const { type, scale = 6, tick } = destination.target;
  const unit = type === "date" ? Infinity : 10 ** (6 - scale);
  const reason =
    type === "date"
      ? "has a time of day that its column would drop"
      : "has a part of a second that its column would drop";
  const fits = (clock: number) =>
    clock % unit === 0 && (!tick || Math.abs(Math.round(clock / tick) * tick - clock) < unit / 2);
  return valueCheck(complaint(destination, TOO_PRECISE, reason), 0, 0, (value) => fits(clockOf(value as Time)));
}
