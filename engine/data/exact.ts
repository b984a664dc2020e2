import type { Rounding } from "../../shared/fields.ts";
import { ValueError } from "../base/errors.ts";
import { isNonFinite, notFinite } from "./non-finite.ts";

export type Integer = number | bigint;
export type Decimal = number | string;
/** An integer or a decimal. Every decimal operation takes either. */
export type Exact = Integer | Decimal;

export type { Rounding };

export const NARROW_DIGITS = 15;
export const NARROW_LIMIT = 1e15;
export const MOST_DECIMAL_DIGITS = 1000;
const QUOTIENT_DIGITS = 38;

/** The powers of ten that a number holds exactly. */
export const powersOfTen = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** The canonical form of an integer or a time: a number while that is exact, and otherwise a bigint. */
export const narrow = (value: bigint): Integer =>
  value >= Number.MIN_SAFE_INTEGER && value <= Number.MAX_SAFE_INTEGER ? Number(value) : value;

export const fitsInteger = (value: bigint) => BigInt.asIntN(64, value) === value;

export function checkedInteger(value: bigint): Integer {
  if (fitsInteger(value)) return narrow(value);
  throw new ValueError({ reason: "is too large for an integer", code: "OVERFLOW", value: String(value) });
}

/** The canonical form of a decimal that is written plainly, as in `-12.50`. */
export function decimalFromText(plain: string): Decimal {
  const point = plain.indexOf(".");
  const sign = plain[0] === "-" ? 1 : 0;
  let start = sign;
  let end = plain.length;
  while (point >= 0 && end > point && (end === point + 1 || plain[end - 1] === "0")) end--;
  while (plain[start] === "0" && start + 1 < end && start + 1 !== point) start++;
  const digits = end - start - (point >= 0 && end > point ? 1 : 0) - (plain[start] === "0" ? 1 : 0);
  if (digits <= NARROW_DIGITS) return Number(plain) + 0;
  return start === sign ? plain.slice(0, end) : plain.slice(0, sign) + plain.slice(start, end);
}

/** Writes `digits` × 10^-`scale` plainly. */
export function placePoint(digits: string, scale: number): string {
  if (scale <= 0) return digits + "0".repeat(-scale);
  const padded = digits.padStart(scale + 1, "0");
  return `${padded.slice(0, -scale)}.${padded.slice(-scale)}`;
}

/** An integer, decimal or finite float with all its digits and no exponent. */
export function decimalToText(value: Exact): string {
  const text = String(value);
  if (!text.includes("e")) return text;
  const [, sign, whole, fraction = "", exponent] = /^(-?)(\d)(?:\.(\d+))?e([-+]\d+)$/.exec(text) ?? [];
  return exponent ? sign + placePoint(whole + fraction, fraction.length - Number(exponent)) : text;
}

function isNarrow(size: number): boolean {
  let scale = NARROW_DIGITS - 1;
  while (scale > 0 && size >= powersOfTen[NARROW_DIGITS - scale]) scale--;
  return Math.floor(size * powersOfTen[scale] + 0.5) / powersOfTen[scale] === size;
}

/** The decimals that a number needs, or -1 if it is no decimal of 15 digits or fewer. */
export function scaleOf(value: number): number {
  const size = Math.abs(value);
  for (let scale = 0; scale <= NARROW_DIGITS; scale++) {
    const units = Math.floor(size * powersOfTen[scale] + 0.5);
    if (!(units < NARROW_LIMIT)) break;
    if (units / powersOfTen[scale] === size) return scale;
    if (scale === 4 && size >= 1 && !isNarrow(size)) break;
  }
  return -1;
}

/** The decimal for an integer, or for the shortest spelling of a float. */
export function toDecimal(value: Exact): Decimal {
  if (isNonFinite(value)) throw new ValueError(notFinite(value));
  if (typeof value !== "number") return decimalFromText(String(value));
  if (scaleOf(value) >= 0) return value + 0;
  if (Number.isFinite(value)) return decimalFromText(decimalToText(value));
  throw new ValueError({ reason: "is not a decimal", code: "NOT_A_DECIMAL", value: String(value) });
}

/** Rounds a decimal or float to an integer. */
export function toInteger(value: Exact, rounding: Rounding = "truncate"): Integer {
  if (Number.isSafeInteger(value)) return (value as number) + 0;
  const rounded = roundDecimal(
    typeof value === "number" && Number.isFinite(value) ? value : toDecimal(value),
    0,
    rounding,
  );
  return typeof rounded === "number" ? rounded : checkedInteger(BigInt(rounded));
}

const divisionByZero = () => new ValueError({ reason: "cannot be divided by zero", code: "DIVISION_BY_ZERO" });

export function addIntegers(a: Integer, b: Integer): Integer {
  if (typeof a === "number" && typeof b === "number" && Number.isSafeInteger(a + b)) return a + b;
  return checkedInteger(BigInt(a) + BigInt(b));
}

export const subtractIntegers = (a: Integer, b: Integer): Integer => addIntegers(a, -b);

export function multiplyIntegers(a: Integer, b: Integer): Integer {
  if (typeof a === "number" && typeof b === "number" && Number.isSafeInteger(a * b)) return a * b + 0;
  return checkedInteger(BigInt(a) * BigInt(b));
}

/** Cuts towards zero. */
export function divideIntegers(a: Integer, b: Integer): Integer {
  if (b === 0) throw divisionByZero();
  if (typeof a === "number" && typeof b === "number") return (a - (a % b)) / b + 0;
  return checkedInteger(BigInt(a) / BigInt(b));
}

/** Has the sign of `a`. */
export function remainderIntegers(a: Integer, b: Integer): Integer {
  if (b === 0) throw divisionByZero();
  return typeof a === "number" && typeof b === "number" ? (a % b) + 0 : narrow(BigInt(a) % BigInt(b));
}

type Scaled = [units: bigint, scale: number];

const widePowers: bigint[] = [];
const widePower = (power: number) => (widePowers[power] ??= 10n ** BigInt(power));
const sizeOf = (units: bigint) => (units < 0n ? -units : units);

function scaled(value: Exact): Scaled {
  const scale = typeof value === "number" ? scaleOf(value) : -1;
  if (scale >= 0) return [BigInt(Math.round((value as number) * powersOfTen[scale])), scale];
  if (isNonFinite(value)) throw new ValueError(notFinite(value));
  const text = typeof value === "string" ? value : decimalToText(value);
  const point = text.indexOf(".");
  return point < 0
    ? [BigInt(text), 0]
    : [BigInt(text.slice(0, point) + text.slice(point + 1)), text.length - point - 1];
}

/** A decimal in units of 10^-`scale`. It has no more decimals than that. */
export function unitsOf(value: Exact, scale: number): bigint {
  const [units, own] = scaled(value);
  return own === scale ? units : units * widePower(scale - own);
}

function aligned(a: Exact, b: Exact): [a: bigint, b: bigint, scale: number] {
  const [unitsA, scaleA] = scaled(a);
  const [unitsB, scaleB] = scaled(b);
  const scale = Math.max(scaleA, scaleB);
  return [unitsA * widePower(scale - scaleA), unitsB * widePower(scale - scaleB), scale];
}

/** A sum of decimals that is spelt only when it is asked for. */
export class DecimalSum {
  #units = 0n;
  #scale = 0;

  add(value: Exact): void {
    const [units, scale] = scaled(value);
    if (scale > this.#scale) {
      this.#units *= widePower(scale - this.#scale);
      this.#scale = scale;
    }
    this.#units += scale === this.#scale ? units : units * widePower(this.#scale - scale);
  }

  get value(): Decimal {
    return decimalFromUnits(this.#units, this.#scale);
  }
}

/** The decimal `units` × 10^-`scale`. */
export function decimalFromUnits(units: bigint, scale: number): Decimal {
  const plain = placePoint(String(sizeOf(units)), scale);
  if (plain.length <= 2 * MOST_DECIMAL_DIGITS) return decimalFromText(units < 0n ? `-${plain}` : plain);
  throw new ValueError({ reason: "has too many digits for a decimal", code: "OVERFLOW" });
}

/** Whether rounding moves a truncated quotient one away from zero. `past` is the sign of (dropped fraction − ½). */
function movesAway(rounding: Rounding, negative: boolean, odd: boolean, past: number): boolean {
  if (rounding === "truncate" || rounding === "away") return rounding === "away";
  if (rounding === "floor" || rounding === "ceiling") return negative === (rounding === "floor");
  if (past !== 0) return past > 0;
  return rounding === "half-even" ? odd : rounding === "half-away" || (rounding === "half-up" && !negative);
}

function roundedQuotient(a: bigint, b: bigint, rounding: Rounding): bigint {
  const quotient = a / b;
  const rest = sizeOf(a % b);
  const negative = a < 0n !== b < 0n;
  if (rest === 0n || !movesAway(rounding, negative, quotient % 2n !== 0n, Number(2n * rest - sizeOf(b))))
    return quotient;
  return negative ? quotient - 1n : quotient + 1n;
}

/** The power of ten that makes both narrow decimals whole, or 0. */
function commonUnit(a: number, b: number): number {
  const scaleA = scaleOf(a);
  const scaleB = scaleOf(b);
  const unit = scaleA < 0 || scaleB < 0 ? 0 : powersOfTen[Math.max(scaleA, scaleB)];
  return (Math.abs(a) + Math.abs(b)) * unit < NARROW_LIMIT - 1 ? unit : 0;
}

export function addDecimals(a: Exact, b: Exact): Decimal {
  if (typeof a === "number" && typeof b === "number") {
    // Nearly all sums are of money, which needs no search for its scale.
    const unitsA = Math.floor(a * 1e4 + 0.5);
    const unitsB = Math.floor(b * 1e4 + 0.5);
    const small = Math.abs(unitsA) + Math.abs(unitsB) < NARROW_LIMIT;
    if (small && unitsA / 1e4 === a && unitsB / 1e4 === b) return (unitsA + unitsB) / 1e4;
    const unit = commonUnit(a, b);
    if (unit > 0) return (Math.round(a * unit) + Math.round(b * unit)) / unit + 0;
  }
  const [unitsA, unitsB, scale] = aligned(a, b);
  return decimalFromUnits(unitsA + unitsB, scale);
}

export function negateDecimal(value: Decimal): Decimal {
  if (typeof value === "number") return 0 - value;
  return value.startsWith("-") ? value.slice(1) : `-${value}`;
}

export const subtractDecimals = (a: Exact, b: Exact): Decimal =>
  addDecimals(a, typeof b === "bigint" ? -b : negateDecimal(b));

export function multiplyDecimals(a: Exact, b: Exact): Decimal {
  if (typeof a === "number" && typeof b === "number") {
    const scaleA = scaleOf(a);
    const scaleB = scaleOf(b);
    if (scaleA >= 0 && scaleB >= 0 && scaleA + scaleB <= NARROW_DIGITS) {
      const units = Math.floor(a * powersOfTen[scaleA] + 0.5) * Math.floor(b * powersOfTen[scaleB] + 0.5);
      if (Math.abs(units) < NARROW_LIMIT) return units / powersOfTen[scaleA + scaleB] + 0;
    }
  }
  const [unitsA, scaleA] = scaled(a);
  const [unitsB, scaleB] = scaled(b);
  return decimalFromUnits(unitsA * unitsB, scaleA + scaleB);
}

/** Rounds a float whose last bits may be inexact. Gives NaN if that error could change the result. */
function roundNearly(value: number, places: number, rounding: Rounding): number {
  const size = Math.abs(value) * powersOfTen[places];
  const whole = Math.floor(size);
  const rest = size - whole;
  const doubt = size * 1e-15;
  const edge = rounding[0] !== "h" ? Math.min(rest, 1 - rest) : Math.abs(rest - 0.5);
  if (!(size < 1e14 && places <= NARROW_DIGITS && edge > doubt)) return NaN;
  const units = movesAway(rounding, value < 0, false, rest - 0.5) ? whole + 1 : whole;
  return (value < 0 ? 0 - units : units) / powersOfTen[places];
}

/** The quotient to `places` decimals, or without them to at least 38 digits. */
export function divideDecimals(a: Exact, b: Exact, places?: number, rounding: Rounding = "half-away"): Decimal {
  if (b === 0) throw divisionByZero();
  if (typeof a === "number" && typeof b === "number") {
    const unit = commonUnit(a, b);
    const quotient = Math.round(a * unit) / Math.round(b * unit) + 0;
    const near = places === undefined ? NaN : roundNearly(quotient, places, rounding);
    if (!Number.isNaN(near)) return near;
    if (scaleOf(quotient) >= 0 && multiplyDecimals(quotient, b) === a) {
      return places === undefined ? quotient : roundDecimal(quotient, places, rounding);
    }
  }
  const [unitsA, unitsB] = aligned(a, b);
  const scale = places ?? Math.max(6, QUOTIENT_DIGITS - String(sizeOf(unitsA)).length + String(sizeOf(unitsB)).length);
  const up = widePower(Math.max(scale, 0));
  const down = widePower(Math.max(-scale, 0));
  return decimalFromUnits(roundedQuotient(unitsA * up, unitsB * down, rounding), scale);
}

const DECIMAL128_DIGITS = 34;

/** A quotient of 34 significant digits at most, with halves rounded to even. */
function divideAsDecimal128(a: Exact, b: Exact): Decimal {
  const full = divideDecimals(a, b);
  if (typeof full === "number") return full;
  const [whole, fraction = ""] = full.replace("-", "").split(".");
  const leadingDigit = whole === "0" ? -fraction.search(/[1-9]/) : whole.length;
  return divideDecimals(a, b, DECIMAL128_DIGITS - leadingDigit, "half-even");
}

/** By the rule `quotientDigits`. */
export const decimalDividers = {
  full: (a: Exact, b: Exact) => divideDecimals(a, b),
  decimal128: divideAsDecimal128,
};

/** Has the sign of `a`. */
export function remainderDecimals(a: Exact, b: Exact): Decimal {
  if (b === 0) throw divisionByZero();
  const unit = typeof a === "number" && typeof b === "number" ? commonUnit(a, b) : 0;
  if (unit > 0) return (Math.round(Number(a) * unit) % Math.round(Number(b) * unit)) / unit + 0;
  const [unitsA, unitsB, scale] = aligned(a, b);
  return decimalFromUnits(unitsA % unitsB, scale);
}

/** Rounds an integer, a decimal, or a finite float as it is spelt. Negative `places` round to tens, hundreds… */
export function roundDecimal(value: Exact, places = 0, rounding: Rounding = "half-away"): Decimal {
  if (typeof value === "number" && places >= 0) {
    const near = roundNearly(value, places, rounding);
    if (!Number.isNaN(near)) return near;
    const scale = scaleOf(value);
    if (scale >= 0 && scale <= places) return value + 0;
    if (scale >= 0) {
      const units = Math.round(Math.abs(value) * powersOfTen[scale]);
      const step = powersOfTen[scale - places];
      const whole = Math.floor(units / step);
      const size = movesAway(rounding, value < 0, whole % 2 === 1, 2 * (units - whole * step) - step)
        ? whole + 1
        : whole;
      return (value < 0 ? 0 - size : size) / powersOfTen[places];
    }
  }
  const [units, scale] = scaled(value);
  if (scale <= places) return decimalFromUnits(units, scale);
  const kept = Math.max(places, -MOST_DECIMAL_DIGITS);
  return decimalFromUnits(roundedQuotient(units, widePower(scale - kept), rounding), kept);
}

export const roundInteger = (value: Integer, places = 0, rounding?: Rounding): Integer =>
  places >= 0 ? value : toInteger(roundDecimal(value, places, rounding));

/** Goes by the decimal spelling, so 1.005 to two places is 1.01. */
export const roundFloat = (value: number, places = 0, rounding?: Rounding): number =>
  Number.isFinite(value) ? Number(roundDecimal(value, places, rounding)) : value;

const nonFiniteRanks: Record<string, number> = { "-Infinity": -1, Infinity: 1, NaN: 2 };
const rankOf = (value: Exact) => nonFiniteRanks[String(value)] ?? 0;

/** Negative, zero or positive, for any two integers, decimals or times. */
export function compareExact(a: Exact, b: Exact): number {
  if (a === b) return 0;
  const nearA = Number(a);
  const nearB = Number(b);
  if (nearA < nearB) return -1;
  if (nearA > nearB) return 1;
  if (isNonFinite(a) || isNonFinite(b)) return Math.sign(rankOf(a) - rankOf(b));
  const [unitsA, unitsB] = aligned(a, b);
  return Math.sign(Number(unitsA - unitsB));
}
