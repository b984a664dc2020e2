import type { ConversionRules } from "../../../shared/conversion-rules.ts";
import type { Field, Rounding } from "../../../shared/fields.ts";
import type { Exact } from "../exact.ts";
import {
  decimalToText,
  NARROW_DIGITS,
  multiplyDecimals,
  placePoint,
  powersOfTen,
  roundDecimal,
  scaleOf,
} from "../exact.ts";
import { putShortest, SHORTEST_BYTES } from "../float-spelling.ts";
import { isNonFinite } from "../non-finite.ts";
import type { NumberColumn } from "../number-column.ts";
import { copyBytes, longestOf } from "../slices.ts";
import { decimalsByNote, fitZeros } from "../written-decimals.ts";
import { formsKeeper } from "./number-forms.ts";
import type { NumberMask } from "./number-mask.ts";
import { maskForWriting } from "./number-mask.ts";
import { defaultMasksOf } from "./presets.ts";
import type { ByteWriter } from "./reading.ts";
import { bytesCode, digitPairs, generated, pairCode, putBytes, putDigits, putFewDigits } from "./reading.ts";

const shortest = new Uint8Array(SHORTEST_BYTES);

/** A float that prints as an exact half is rounded up or down by its true binary value. */
function roundedText(value: Exact, places: number, rounding: Rounding, float: boolean): string {
  const text = unsigned(value);
  const point = text.indexOf(".");
  if ((point < 0 ? 0 : text.length - point - 1) <= places) return text;
  const binary = float && rounding.startsWith("half") && places >= 0 && places <= 100;
  const isHalf = Math.abs(Number(value) * 2 ** (places + 1)) % 2 === 1;
  return binary && !isHalf ? Math.abs(Number(value)).toFixed(places) : unsigned(roundDecimal(value, places, rounding));
}

/** Spreads the digits that end at `end` to make room for grouping symbols. */
function groupDigits(out: Buffer, start: number, end: number, size: number, symbol: Buffer): number {
  const groupedEnd = end + (((end - start - 1) / size) | 0) * symbol.length;
  for (let from = end, to = groupedEnd; to > from;) {
    for (let digit = 0; digit < size; digit++) out[--to] = out[--from];
    putBytes(symbol, out, (to -= symbol.length));
  }
  return groupedEnd;
}

function unsigned(value: Exact): string {
  const text = decimalToText(value);
  return text[0] === "-" ? text.slice(1) : text;
}

/** The digits before the point; or, negated, the zeros that follow it. */
function magnitudeOf(text: string): number {
  if (text[0] === "0") return 2 - text.search(/[1-9]/);
  return text.includes(".") ? text.indexOf(".") : text.length;
}

/** The digits of a number as an exponent mask shows them, and the exponent. */
function scientific(
  value: Exact,
  mask: NumberMask,
  rounding: Rounding,
  float: boolean,
): [text: string, exponent: number] {
  if (value === 0) return ["0", 0];
  const { fewestWhole, mostWhole, mostDecimals } = mask;
  const rounded = roundedText(
    value,
    Math.max(1, mostWhole + mostDecimals) - magnitudeOf(unsigned(value)),
    rounding,
    float,
  );
  const magnitude = magnitudeOf(rounded);
  const engineering = mostWhole > 1 && mostWhole > fewestWhole;
  const exponent = engineering ? Math.floor((magnitude - 1) / mostWhole) * mostWhole : magnitude - fewestWhole;
  const digits = rounded.replace(".", "").replace(/^0+/, "");
  return [placePoint(digits, digits.length - magnitude + exponent), exponent];
}

const keepsDecimals = ({ type, mask }: Field, { defaultMasks }: ConversionRules) =>
  type === "decimal" && !mask && defaultMasks === "plain";

/**
 * Writes everyday values, of up to nine digits, with code made for the mask. That is three times as fast as `general`,
 * which takes the rest.
 */
function everydayWriter(
  field: Field,
  mask: NumberMask,
  rules: ConversionRules,
  general: ByteWriter["write"],
): ByteWriter["write"] {
  const { positive, negative, group, fewestWhole, fewestDecimals, mostDecimals } = mask;
  const scale =
    field.type === "integer" ? fewestDecimals : mostDecimals <= 4 ? mostDecimals : Math.max(2, fewestDecimals);
  if (scale > 6 || mask.exponentDigits > 0 || mask.alwaysPoint) return general;
  const unit = 10 ** scale;
  const rounds = scale === mostDecimals && (field.rounding ?? "half-even").startsWith("half");
  if (!rounds && mask.shift > 0) return general;
  const bySign = (at: 0 | 1) => `if (value < 0) { ${bytesCode(negative[at])} } else { ${bytesCode(positive[at])} }`;
  const decimals = `${bytesCode(mask.point)} ${scale === 2 ? pairCode("rest") : `at = putFewDigits(rest, ${scale}, out, at);`}
    ${"if (out[at - 1] === 48) at--;".repeat(scale - fewestDecimals)}`;
  return generated(
    { general, digitPairs, putFewDigits, groupDigits, separator: Buffer.from(mask.separator) },
    `(column, row, out, at) => {
      const value = column.values[row], size = Math.abs(value), scaled = size * ${unit * 10 ** mask.shift};
      if (!(scaled < 2e9) || (column.wide !== undefined && column.wide.has(row))) return general(column, row, out, at);
      ${keepsDecimals(field, rules) ? "if (column.decimals !== undefined && column.decimals[row] !== 0) return general(column, row, out, at);" : ""}
      const units = (scaled + 0.5) | 0;
      if (${rounds ? "Math.abs(scaled - units) > 0.4999" : `units / ${unit} !== size`}) return general(column, row, out, at);
      const whole = (units / ${unit}) | 0, rest = units - whole * ${unit};
      ${bySign(0)}
      let start = at, pair = 0;
      at = putFewDigits(whole, ${fewestWhole + fewestDecimals === 0 ? "units === 0 ? 1 : 0" : fewestWhole}, out, at);
      ${group > 0 ? `at = groupDigits(out, start, at, ${group}, separator);` : ""}
      ${scale === 0 ? "" : fewestDecimals > 0 ? decimals : `if (rest !== 0) { ${decimals} }`}
      ${bySign(1)}
      return at;
    }`,
  );
}

export function numberWriter(field: Field, rules: ConversionRules): ByteWriter {
  const mask = maskForWriting(field, rules);
  const { fewestDecimals, mostDecimals, alwaysPoint, exponentDigits, shift } = mask;
  const [prefix, suffix, minusPrefix, minusSuffix, point, separator] = [
    ...mask.positive,
    ...mask.negative,
    mask.point,
    mask.separator,
  ].map((text) => Buffer.from(text));
  const group = exponentDigits > 0 ? 0 : mask.group;
  const fewestWhole =
    exponentDigits > 0 && mask.mostWhole > mask.fewestWhole ? Math.min(1, mask.fewestWhole) : mask.fewestWhole;
  const { infinity, notANumber } = defaultMasksOf(rules);
  const float = field.type === "float";
  const rounding = field.rounding ?? "half-even";
  const factor = powersOfTen[shift];

  function putDecimals(units: number, scale: number, out: Buffer, at: number): number {
    if (units === 0 && fewestDecimals === 0) return alwaysPoint ? putBytes(point, out, at) : at;
    const first = putBytes(point, out, at);
    let end = putDigits(units, scale, out, first);
    while (end - first > fewestDecimals && out[end - 1] === 48) end--;
    while (end - first < fewestDecimals) out[end++] = 48;
    return end;
  }

  /** Writes `units` × 10^-`scale`. */
  function putUnits(units: number, scale: number, out: Buffer, at: number): number {
    const whole = scale === 0 ? units : Math.floor(units / powersOfTen[scale]);
    let end = putDigits(whole, fewestWhole === 0 && units === 0 && fewestDecimals === 0 ? 1 : fewestWhole, out, at);
    if (group > 0) end = groupDigits(out, at, end, group, separator);
    return putDecimals(units - whole * powersOfTen[scale], scale, out, end);
  }

  /** Writes a number that is spelt plainly and has no sign. */
  function putPlain(from: Uint8Array, start: number, stop: number, out: Buffer, at: number): number {
    let wholeEnd = start;
    while (wholeEnd < stop && from[wholeEnd] !== 46) wholeEnd++;
    let last = stop;
    while (last > wholeEnd && (last === wholeEnd + 1 || from[last - 1] === 48)) last--;
    if (last === start + 1 && from[start] === 48) return putUnits(0, 0, out, at);
    const first = from[start] === 48 ? start + 1 : start;
    let end = at;
    for (let count = wholeEnd - first; count < fewestWhole; count++) out[end++] = 48;
    end = copyBytes(from, first, wholeEnd, out, end);
    if (group > 0) end = groupDigits(out, at, end, group, separator);
    if (last === wholeEnd) return putDecimals(0, 0, out, end);
    end = copyBytes(from, wholeEnd + 1, last, out, putBytes(point, out, end));
    for (let count = last - wholeEnd - 1; count < fewestDecimals; count++) out[end++] = 48;
    return end;
  }

  const putText = (text: string, out: Buffer, at: number) => putPlain(Buffer.from(text), 0, text.length, out, at);

  function putAny(given: Exact, out: Buffer, at: number): number {
    if (given === "NaN") return at + out.write(notANumber, at);
    if (isNonFinite(given)) return at + out.write(infinity, at);
    const value = shift === 0 ? given : float ? (given as number) * factor : multiplyDecimals(given, factor);
    if (typeof value === "number" && !Number.isFinite(value)) return at + out.write(infinity, at);
    if (exponentDigits === 0) return putText(roundedText(value, mostDecimals, rounding, float), out, at);
    const [text, exponent] = scientific(value, mask, rounding, float);
    let end = putText(text, out, at);
    out[end++] = 69;
    if (exponent < 0) out[end++] = 45;
    return putDigits(Math.abs(exponent), exponentDigits, out, end);
  }

  // Fast path: most values are exact at the previous value's scale, or are far from a tie at the mask's scale.
  const plain = shift === 0 && exponentDigits === 0;
  const roundsToNearest = mostDecimals <= 15 && rounding.startsWith("half");
  let usualScale = field.type === "integer" ? 0 : Math.min(2, mostDecimals);

  /** Whether a plain spelling of so many bytes surely needs no rounding. */
  const fits = (bytes: number) => plain && (field.type === "integer" || bytes - 2 <= mostDecimals);

  function putSize(column: NumberColumn, row: number, size: number, out: Buffer, at: number): number {
    const { wide } = column;
    if (wide !== undefined && wide.has(row)) {
      const start = wide.firstDigitOf(row);
      if (size < Infinity && fits(wide.ends[row] - start)) return putPlain(wide.bytes, start, wide.ends[row], out, at);
    } else if (plain && size < 1e15) {
      const unit = powersOfTen[usualScale];
      const units = Math.floor(size * unit + 0.5);
      if (units / unit === size && units < 1e15) return putUnits(units, usualScale, out, at);
      const scaled = roundsToNearest ? size * powersOfTen[mostDecimals] : Infinity;
      const nearest = Math.floor(scaled + 0.5);
      if (0.5 - Math.abs(scaled - nearest) > scaled * 1e-15) return putUnits(nearest, mostDecimals, out, at);
      const length = float ? putShortest(size, shortest, 0) : -1;
      if (length > NARROW_DIGITS + 1 && fits(length)) return putPlain(shortest, 0, length, out, at);
      const scale = scaleOf(size);
      if (scale >= 0 && scale <= mostDecimals) {
        usualScale = scale;
        return putUnits(Math.round(size * powersOfTen[scale]), scale, out, at);
      }
    }
    return putAny(column.get(row) as Exact, out, at);
  }

  const around = Math.max(prefix.length + suffix.length, minusPrefix.length + minusSuffix.length) + point.length;
  return {
    keeps: formsKeeper(mask, keepsDecimals(field, rules)),
    mostBytes({ values, wide, decimals }) {
      let digits = decimals ? 150 : 24;
      for (let row = 0; float && row < values.length; row++) {
        const size = Math.abs(values[row]);
        if (size >= 1e21 || (size < 1e-5 && size > 0)) digits = 345;
      }
      if (wide) digits = Math.max(digits, longestOf(wide));
      const whole = Math.max(digits + shift, mask.fewestWhole);
      const exponent = exponentDigits > 0 ? exponentDigits + mask.mostWhole + 6 : 0;
      return (
        around + whole + (group > 0 ? Math.ceil(whole / group) * separator.length : 0) + fewestDecimals + exponent + 16
      );
    },
    write: everydayWriter(field, mask, rules, (column, row, out, at) => {
      const value = column.values[row];
      const note = column.decimals?.[row];
      if (note && keepsDecimals(field, rules) && plain && prefix.length === 0) {
        const end = putSize(column, row, Math.abs(value), out, value < 0 ? putBytes(minusPrefix, out, at) : at);
        return fitZeros(out, at, end, point, decimalsByNote(note, fewestDecimals));
      }
      if (value < 0)
        return putBytes(minusSuffix, out, putSize(column, row, -value, out, putBytes(minusPrefix, out, at)));
      return putBytes(suffix, out, putSize(column, row, value, out, putBytes(prefix, out, at)));
    }),
  };
}
