/*
 * Floats from and to the 16 or 17 digits that programs spell them in, with no string in between. Each step keeps what
 * rounding took from it, which gives twice a float's precision. Where even that leaves a doubt, the caller asks JavaScript.
 */
import { powersOfTen } from "./exact.ts";

const SPLITTER = 2 ** 27 + 1;
const DOUBT = 1e-6;
const [MINUS, POINT, ZERO] = Buffer.from("-.0");

/** What `product`, which is `a * b` as a float, lacks of the exact product (Dekker's method). */
function productError(a: number, b: number, product: number): number {
  const aHigh = a * SPLITTER - (a * SPLITTER - a);
  const bHigh = b * SPLITTER - (b * SPLITTER - b);
  return aHigh * bHigh - product + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
}

/**
 * The float that is nearest to the digits of `high` and then the `lowDigits` of `low`, the last `scale` of which are decimals.
 * Each part has at most 15 digits, and the scale is at most 22. It is NaN if the number is about halfway between two floats.
 */
export function nearestFloat(high: number, low: number, lowDigits: number, scale: number): number {
  const shifted = high * powersOfTen[lowDigits];
  const rest = productError(high, powersOfTen[lowDigits], shifted) + low;
  const units = shifted + rest;
  if (scale === 0) return units;
  const unit = powersOfTen[scale];
  const quotient = units / unit;
  const back = quotient * unit;
  const correction = (units - back - productError(quotient, unit, back) + (shifted - units + rest)) / unit;
  const nearest = quotient + correction * (1 + DOUBT);
  return nearest === quotient + correction * (1 - DOUBT) ? nearest : NaN;
}

const bits = new DataView(new ArrayBuffer(8));
/** The room that `putShortest` needs. */
export const SHORTEST_BYTES = 24;

/** The multiple of `step` that is nearest to `exact`, if it is within `reach`. Otherwise -1, or NaN for too close to tell. */
function multipleNear(exact: number, step: number, reach: number): number {
  const multiple = Math.floor(exact / step + 0.5) * step;
  const distance = Math.abs(multiple - exact);
  if (distance > reach + DOUBT) return -1;
  return distance > Math.min(reach, step / 2) - DOUBT ? NaN : multiple;
}

function putDigitsBefore(value: number, count: number, out: Uint8Array, end: number): void {
  for (let at = end - 1, rest = value | 0; at >= end - count; at--) {
    const tens = (rest / 10) | 0;
    out[at] = ZERO + rest - tens * 10;
    rest = tens;
  }
}

/**
 * Writes a positive float plainly, in the digits that `String` gives it, and returns the position after them.
 * Returns -1 for the few that it leaves: the very small and large, powers of two, and those near a tie.
 */
export function putShortest(size: number, out: Uint8Array, at: number): number {
  if (!(size >= 1e-5 && size < 1e15)) return -1;
  bits.setFloat64(0, size);
  const exponentBits = bits.getInt32(0) & 0x7ff00000;
  bits.setInt32(0, exponentBits);
  bits.setInt32(4, 0);
  const powerOfTwo = bits.getFloat64(0);
  // The decimals that give it 17 digits.
  let scale = 16 - Math.floor(((exponentBits >> 20) - 1023) * Math.LOG10E * Math.LN2);
  if (size * powersOfTen[scale] >= 1e17) scale--;
  const units = size * powersOfTen[scale];
  let high = Math.floor(units / 1e8);
  let exact = units - high * 1e8 + productError(size, powersOfTen[scale], units);
  if (exact < 0) {
    high--;
    exact += 1e8;
  }
  // Any number within half the gap to the next float reads as this one.
  const reach = powerOfTwo * 2 ** -53 * powersOfTen[scale];
  let low = multipleNear(exact, 100, reach);
  if (low < 0) low = multipleNear(exact, 10, reach);
  if (low < 0) low = multipleNear(exact, 1, reach);
  if (low >= 1e8) {
    high++;
    low -= 1e8;
  }
  if (!(low >= 0 && high >= 1e8 && high < 1e9) || size === powerOfTwo) return -1;

  const wholeDigits = 17 - scale;
  const point = at + Math.max(1, wholeDigits);
  let end = point + 1 + scale;
  putDigitsBefore(low, 8, out, end);
  putDigitsBefore(high, end - 8 - at, out, end - 8);
  for (let place = at; place < at + wholeDigits; place++) out[place] = out[place + 1];
  out[point] = POINT;
  while (out[end - 1] === ZERO) end--;
  return end === point + 1 ? point : end;
}

const spelling = new Uint8Array(SHORTEST_BYTES);

/** Whether these bytes are surely the shortest plain spelling of a float. */
export function spellsShortest(value: number, bytes: Uint8Array, start: number, end: number): boolean {
  const first = value < 0 && bytes[start] === MINUS ? start + 1 : start;
  if (putShortest(Math.abs(value), spelling, 0) !== end - first) return false;
  for (let at = first; at < end; at++) if (bytes[at] !== spelling[at - first]) return false;
  return true;
}
