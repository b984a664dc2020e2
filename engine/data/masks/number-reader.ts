import type { ConversionRules } from "../../../shared/conversion-rules.ts";
import type { Field } from "../../../shared/fields.ts";
import {
  decimalFromText,
  fitsInteger,
  MOST_DECIMAL_DIGITS,
  narrow,
  NARROW_DIGITS,
  placePoint,
  powersOfTen,
  roundDecimal,
} from "../exact.ts";
import type { Exact } from "../exact.ts";
import { nearestFloat } from "../float-spelling.ts";
import type { NumberColumn } from "../number-column.ts";
import type { Slices } from "../slices.ts";
import { viewOf } from "../slices.ts";
import {
  formOf,
  formOfLong,
  MOST_LONG_SCALE,
  MOST_BARE_BYTES,
  ODD_FORM,
  scaleOfForm,
  ZERO_BEFORE_POINT,
} from "./number-forms.ts";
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

/** An integer below this is surely within 64 bits. */
const SURE_INTEGER = 9.2e18;

/** As `readBare`, for one of up to 30 digits, as long ids and floats that were spelt in full are. */
function readLong(bytes: Buffer, start: number, end: number, point: number, column: NumberColumn, row: number): number {
  const first = bytes[start] === 45 ? start + 1 : start;
  let high = 0;
  let low = 0;
  let lowDigits = 0;
  let pointAt = end;
  for (let at = first; at < end; at++) {
    const digit = bytes[at] - 48;
    if (digit >>> 0 > 9) {
      if (digit + 48 !== point || pointAt < end || at === first || at + 1 === end) return 0;
      pointAt = at;
    } else if (high < 1e14) high = high * 10 + digit;
    else if (++lowDigits > 15) return 0;
    else low = low * 10 + digit;
  }
  const scale = Math.max(0, end - pointAt - 1);
  const isFraction = bytes[first] === 48;
  if (scale > MOST_LONG_SCALE || high === 0 || (isFraction && pointAt > first + 1)) return 0;
  const size = nearestFloat(high, low, lowDigits, scale);
  const { type } = column;
  if (Number.isNaN(size) || (type === "integer" && size > SURE_INTEGER)) return 0;
  column.values[row] = first > start ? -size : size;
  if (type === "float") return ODD_FORM;

  let last = end;
  while (last > pointAt && (bytes[last - 1] === 48 || last === pointAt + 1)) last--;
  const digits = last - first - (last > pointAt ? 1 : 0) - (isFraction ? 1 : 0);
  if (type === "integer" ? size > Number.MAX_SAFE_INTEGER : digits > NARROW_DIGITS) {
    const wide = column.widened();
    wide.setBytes(row, bytes, start, last);
    if (last > pointAt) wide.bytes[wide.starts[row] + pointAt - start] = 46;
  }
  return formOfLong(scale, bytes[end - 1] === 48) | (isFraction ? ZERO_BEFORE_POINT : 0);
}

/** Most numbers are digits with at most a minus and a point. Gives the form of such a number, or 0 for any other. */
function readBare(bytes: Buffer, start: number, end: number, point: number, column: NumberColumn, row: number): number {
  const first = bytes[start] === 45 ? start + 1 : start;
  if (first >= end) return 0;
  if (end - first > MOST_BARE_BYTES) return readLong(bytes, start, end, point, column, row);
  let units = 0;
  let scale = 0;
  let digit = 0;
  for (let at = first; at < end; at++) {
    digit = bytes[at] - 48;
    if (digit >>> 0 <= 9) units = units * 10 + digit;
    else if (digit + 48 === point && scale === 0 && at + 1 < end) scale = end - at - 1;
    else return 0;
  }
  const size = scale === 0 ? units : units / powersOfTen[scale];
  column.values[row] = first > start ? 0 - size : size;
  const form = scale === 0 ? formOf(0, false) : formOf(scale, digit === 0);
  const lead = bytes[first];
  if (lead !== 48 && lead !== point) return form;
  const wholeDigits = end - first - (scale === 0 ? 0 : scale + 1);
  if (wholeDigits !== 1 || (units === 0 && first > start)) return ODD_FORM;
  return scale === 0 ? form : form | ZERO_BEFORE_POINT;
}

/** By a count of up to four, and then by four more, the bits of so many last bytes of a word. */
const LAST_BYTES = Int32Array.of(0, 0, 0, 0, 0, -1 << 24, -1 << 16, -1 << 8, -1, -1, -1, -1, -1);

/** The value of the last `count` of the four bytes before `end`, or -1 unless they are digits. No branch depends on the count. */
function digitsBefore(view: DataView, end: number, count: number): number {
  const digits = (view.getInt32(end - 4, true) ^ 0x30303030) & LAST_BYTES[count + 4];
  if ((((digits + 0x76767676) | digits) & 0x80808080) !== 0) return -1;
  return Math.imul((Math.imul(digits, 10 * 2 ** 8 + 1) >>> 8) & 0x00ff00ff, 100 * 2 ** 16 + 1) >>> 16;
}

/**
 * Reads rows for as long as they are up to eight digits, with no zero to lead them, and then `scale` decimals, which are at
 * most four. Gives the row that is not, and adds the forms that it met to `met`.
 */
function readAlike(
  cells: Slices,
  view: DataView,
  row: number,
  point: number,
  scale: number,
  values: Float64Array,
  met: { forms: number },
): number {
  const { bytes, starts, ends } = cells;
  const unit = powersOfTen[scale];
  const tail = scale === 0 ? 0 : scale + 1;
  let forms = 0;
  for (; row < starts.length; row++) {
    const start = starts[row];
    const end = ends[row];
    if (start === end) continue;
    const count = end - tail - start;
    if (start < 8 || count < 1 || count > 8 || bytes[start] === 48) break;
    const low = digitsBefore(view, end - tail, count);
    const high = digitsBefore(view, end - tail - 4, count - 4);
    if ((low | high) < 0) break;
    if (scale === 0) {
      values[row] = high * 10_000 + low;
      forms = formOf(0, false);
      continue;
    }
    const decimals = digitsBefore(view, end, scale);
    if (decimals < 0 || bytes[end - tail] !== point) break;
    values[row] = ((high * 10_000 + low) * unit + decimals) / unit;
    forms |= formOf(scale, bytes[end - 1] === 48);
  }
  met.forms |= forms;
  return row;
}

/** Gives the forms that it met, or -1 if it left any values. Most numbers of a column are like the one before. */
function readAllBare(cells: Slices, point: number, column: NumberColumn): number {
  const { bytes, starts, ends } = cells;
  const view = viewOf(bytes);
  const met = { forms: 0 };
  for (let row = 0, last = 0; row < starts.length; row++) {
    if (starts[row] >= ends[row]) continue;
    const form = readBare(bytes, starts[row], ends[row], point, column, row);
    met.forms |= form || -1;
    const scale = scaleOfForm(form);
    if (scale === last && scale >= 0 && scale <= 4)
      row = readAlike(cells, view, row + 1, point, scale, column.values, met) - 1;
    last = scale;
  }
  return met.forms;
}

export function numberReader(field: Field, rules: ConversionRules): ByteReader {
  const mask = maskForReading(field, rules);
  const readDigits = digitsReader(field, mask, rules);
  const fault = misspelt[field.type as "integer"];
  const onlyByMask = rules.numberForms === "mask";
  const plus = onlyByMask ? -1 : 43;
  const point = field.type === "integer" || Buffer.byteLength(mask.point) > 1 ? -1 : mask.point.charCodeAt(0);
  const readPlain: ByteReader = (bytes, start, end, column, row) => {
    if (readBare(bytes, start, end, point, column, row) !== 0) return undefined;
    const first = bytes[start];
    return readDigits(bytes, first === 45 || first === plus ? start + 1 : start, end, first === 45, column, row);
  };
  readPlain.everyday = (cells, column) => {
    const forms = readAllBare(cells, point, column);
    column.spelt = forms < 0 ? undefined : { pattern: mask.point, forms };
    return forms < 0;
  };
  const hasAffixes = [...mask.positive, ...mask.negative].join("|") !== "||-|";
  if (!hasAffixes && field.type !== "float") return readPlain;

  const signs = [mask.negative, mask.positive]
    .map(([prefix, suffix], index) => ({
      prefix: Buffer.from(prefix),
      suffix: Buffer.from(suffix),
      negative: index === 0,
      // The dash of `5,-` stands for no cents, so it is a minus only after a digit.
      needsDigit: !onlyByMask && index === 0 && /^\s*[-−–]/.test(suffix),
    }))
    .toSorted((a, b) => b.prefix.length + b.suffix.length - a.prefix.length - a.suffix.length);
  const currency = !onlyByMask && field.mask?.includes("¤") && (field.currencySymbol ?? "$");
  /** Accounts write an amount of nothing as `$ -`. */
  const isNil = (text: string) =>
    currency && text.includes(currency) && /^\s*[-–—]\s*$/.test(text.replace(currency, ""));
  const readAffixed: ByteReader = (bytes, start, end, column, row) => {
    for (const { prefix, suffix, negative, needsDigit } of signs) {
      const first = start + prefix.length;
      const last = end - suffix.length;
      if (first >= last || !hasBytesAt(bytes, start, end, prefix) || !hasBytesAt(bytes, last, end, suffix)) continue;
      if (needsDigit && bytes.toString("utf8", first, last).endsWith(mask.point)) continue;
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
