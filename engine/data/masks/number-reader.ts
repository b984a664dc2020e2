import type { ConversionRules } from "../../../shared/conversion-rules.ts";
import type { Field } from "../../../shared/fields.ts";
import {
  decimalFromText,
  fitsInteger,
  MOST_DECIMAL_DIGITS,
  narrow,
  placePoint,
  powersOfTen,
  roundDecimal,
} from "../exact.ts";
import type { Exact } from "../exact.ts";
import type { NumberColumn } from "../number-column.ts";
import type { Slices } from "../slices.ts";
import type { NumberMask } from "./number-mask.ts";
import { maskForReading } from "./number-mask.ts";
import type { ByteReader, Fault } from "./reading.ts";
import { hasBytesAt, hasFraction, misspelt } from "./reading.ts";

const tooLarge = (what: string): Fault => ({ reason: `is too large for ${what}`, code: "OVERFLOW" });
const overflow = { integer: tooLarge("an integer"), float: tooLarge("a float") };
const tooManyDigits: Fault = { reason: `has more than ${MOST_DECIMAL_DIGITS} digits`, code: "OVERFLOW" };

function store(column: NumberColumn, row: number, value: Exact): undefined {
  column.set(row, value);
}

/** Stores `digits` × 10^-`scale`, where a number alone could lose something. */
function storeExactly(field: Field, sign: string, digits: string, scale: number, column: NumberColumn, row: number) {
  if (field.type === "float") {
    const value = Number(`${sign}${digits}e${-scale}`);
    if (!Number.isFinite(value)) return overflow.float;
    return store(column, row, value + 0);
  }
  if (Math.max(digits.length, scale, digits.length - scale) > MOST_DECIMAL_DIGITS) return tooManyDigits;
  const plain = sign + placePoint(digits, scale);
  if (field.type === "decimal") return store(column, row, decimalFromText(plain));
  const rounded = scale <= 0 ? plain : roundDecimal(decimalFromText(plain), 0, field.rounding);
  if (scale > 0 && !field.rounding && rounded !== decimalFromText(plain)) return hasFraction;
  const whole = BigInt(rounded);
  return fitsInteger(whole) ? store(column, row, narrow(whole)) : overflow.integer;
}

/** The length of the grouping symbol at a position, or 0. Any kind of space stands for a space, and so with apostrophes. */
function separatorFinder({ group, separator, point }: NumberMask) {
  const alike = [" \u00a0\u202f", "'’"].map((kind) => kind.split("")).find((kind) => kind.includes(separator));
  const texts = group === 0 || separator === point ? [] : (alike ?? [separator]);
  const symbols = texts.map((text) => Buffer.from(text));
  const single = symbols[0]?.length === 1 ? symbols[0][0] : -1;
  return (bytes: Buffer, at: number, end: number) => {
    if (bytes[at] === single) return 1;
    for (const symbol of symbols) if (hasBytesAt(bytes, at, end, symbol)) return symbol.length;
    return 0;
  };
}

function readExponent(bytes: Buffer, at: number, end: number, rules: ConversionRules): number {
  const text = bytes.toString("latin1", at, Math.min(end, at + 10));
  return (rules.numberForms === "mask" ? /^E-?\d{1,6}$/ : /^e[-+]?\d{1,6}$/i).test(text) ? Number(text.slice(1)) : NaN;
}

/** Reads what stands between the prefix and the suffix. */
function digitsReader(field: Field, mask: NumberMask, rules: ConversionRules) {
  const { group, shift } = mask;
  const groupsAnywhere = rules.grouping === "anywhere";
  const point = Buffer.from(mask.point);
  const pointByte = point[0];
  const pointLength = point.length;
  const separatorAt = separatorFinder(mask);
  const whole = field.type === "integer";
  const fault = misspelt[field.type as "integer"];
  return (bytes: Buffer, start: number, end: number, negative: boolean, column: NumberColumn, row: number) => {
    let at = start;
    let units = 0;
    let digits = 0;
    let grouped = -1;
    while (at < end) {
      const digit = bytes[at] - 48;
      if (digit >= 0 && digit <= 9) {
        units = units * 10 + digit;
        digits++;
        at++;
        continue;
      }
      const length = group === 0 ? 0 : separatorAt(bytes, at, end);
      if (length === 0) break;
      const size = grouped < 0 ? digits : digits - grouped;
      if (!groupsAnywhere && (size > group || (grouped < 0 ? units === 0 : size < 2))) return fault;
      grouped = digits;
      at += length;
    }
    if (grouped >= 0 && (groupsAnywhere ? digits === grouped : digits - grouped !== group)) return fault;
    let scale = shift;
    if (at < end && bytes[at] === pointByte && (pointLength === 1 || hasBytesAt(bytes, at, end, point))) {
      const first = (at += pointLength);
      for (; at < end; at++) {
        const digit = bytes[at] - 48;
        if (digit < 0 || digit > 9) break;
        units = units * 10 + digit;
      }
      digits += at - first;
      scale += at - first;
    }
    if (digits === 0) return fault;
    if (at < end) {
      const exponent = (bytes[at] | 32) === 101 ? readExponent(bytes, at, end, rules) : NaN;
      if (Number.isNaN(exponent)) return fault;
      scale -= exponent;
    }
    if (units < 1e15 && scale >= 0 && scale <= 15) {
      const value = scale === 0 ? units : units / powersOfTen[scale];
      if (!whole || scale === 0 || Number.isInteger(value)) {
        column.values[row] = negative ? 0 - value : value;
        return undefined;
      }
      if (!field.rounding) return hasFraction;
    }
    const spelt = bytes.toString("latin1", start, at);
    const bare =
      spelt.length === digits
        ? spelt
        : spelt.replace(spelt.length === digits + 1 && grouped < 0 ? mask.point : /\D/g, "");
    return storeExactly(field, negative ? "-" : "", bare, scale, column, row);
  };
}

const MOST_BARE_BYTES = 9;

/** Most numbers are a few digits with at most a point, and fit in 32 bits, where they are read faster. */
function readBare(
  bytes: Buffer,
  start: number,
  end: number,
  point: number,
  values: Float64Array,
  row: number,
): boolean {
  let units = 0;
  let scale = 0;
  for (let at = start; at < end; at++) {
    const digit = bytes[at] - 48;
    if (digit >>> 0 <= 9) units = (units * 10 + digit) | 0;
    else if (digit + 48 === point && scale === 0 && at + 1 < end) scale = end - at - 1;
    else return false;
  }
  values[row] = scale === 0 ? units : units / powersOfTen[scale];
  return true;
}

function readAllBare({ bytes, starts, ends }: Slices, point: number, values: Float64Array): boolean {
  let leftAny = false;
  for (let row = 0; row < starts.length; row++) {
    const start = starts[row];
    const end = ends[row];
    if (start < end && !(end - start <= MOST_BARE_BYTES && readBare(bytes, start, end, point, values, row)))
      leftAny = true;
  }
  return leftAny;
}

export function numberReader(field: Field, rules: ConversionRules): ByteReader {
  const mask = maskForReading(field, rules);
  const readDigits = digitsReader(field, mask, rules);
  const fault = misspelt[field.type as "integer"];
  const onlyByMask = rules.numberForms === "mask";
  const plus = onlyByMask ? -1 : 43;
  const point = field.type === "integer" || Buffer.byteLength(mask.point) > 1 ? -1 : mask.point.charCodeAt(0);
  const readPlain: ByteReader = (bytes, start, end, column, row) => {
    if (end > start && end - start <= MOST_BARE_BYTES && readBare(bytes, start, end, point, column.values, row))
      return undefined;
    const first = bytes[start];
    return readDigits(bytes, first === 45 || first === plus ? start + 1 : start, end, first === 45, column, row);
  };
  readPlain.everyday = (cells, { values }) => readAllBare(cells, point, values);
  const hasAffixes = [...mask.positive, ...mask.negative].join("|") !== "||-|";
  if (!hasAffixes && field.type !== "float") return readPlain;

  const signs = [mask.negative, mask.positive]
    .map(([prefix, suffix], index) => ({
      prefix: Buffer.from(prefix),
      suffix: Buffer.from(suffix),
      negative: index === 0,
    }))
    .toSorted((a, b) => b.prefix.length + b.suffix.length - a.prefix.length - a.suffix.length);
  const currency = !onlyByMask && field.mask?.includes("¤") && (field.currencySymbol ?? "$");
  /** Accounts write an amount of nothing as `$ -`. */
  const isNil = (text: string) =>
    currency && text.includes(currency) && /^\s*[-–—]\s*$/.test(text.replace(currency, ""));
  const readAffixed: ByteReader = (bytes, start, end, column, row) => {
    for (const { prefix, suffix, negative } of signs) {
      const first = start + prefix.length;
      const last = end - suffix.length;
      if (first >= last || !hasBytesAt(bytes, start, end, prefix) || !hasBytesAt(bytes, last, end, suffix)) continue;
      const found = readDigits(bytes, first, last, negative, column, row);
      if (found !== fault || field.type !== "float" || bytes[first] < 73) return found;
      if (!/^(inf(inity)?|∞)$/i.test(bytes.toString("utf8", first, last))) return fault;
      return store(column, row, negative ? -Infinity : Infinity);
    }
    return fault;
  };
  // A bare number among amounts in a currency is safe to read. One among percentages could mean two things.
  const [usual, other] = hasAffixes
    ? [readAffixed, onlyByMask || mask.shift > 0 ? undefined : readPlain]
    : [readPlain, readAffixed];
  const read: ByteReader = (bytes, start, end, column, row) => {
    const found = usual(bytes, start, end, column, row);
    const second = found === fault && other ? other(bytes, start, end, column, row) : found;
    return second === fault && isNil(bytes.toString("utf8", start, end)) ? store(column, row, 0) : second;
  };
  read.everyday = usual.everyday;
  return read;
}
