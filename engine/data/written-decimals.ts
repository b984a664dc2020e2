/*
 * A decimal that is only moved keeps its digits: `1.10` stays `1.10`, though it equals `1.1`. Where a value was written with
 * other decimals than its field would give it, its column has a note of that, which only writers look at.
 */
import type { NumberColumn } from "./number-column.ts";
import type { Slices } from "./slices.ts";

const ZERO = 48;
const NINE = 57;
export const MOST_DECIMALS = 126;

/** How a value was written is stored as 0 for unknown, n + 1 for at least n decimals, and -(n + 1) for exactly n. */
export function decimalsByNote(note: number, scale: number): number {
  return note < 0 ? -note - 1 : Math.max(scale, note - 1);
}

/** The digits after the point; -1 if there is an exponent or a percent sign, which move the point. */
function countDecimals(bytes: Buffer, start: number, end: number, point: number): number {
  let decimals = 0;
  for (let at = start, afterPoint = false; at < end; at++) {
    const byte = bytes[at];
    const isDigit = byte >= ZERO && byte <= NINE;
    const followsDigit = at > start && bytes[at - 1] >= ZERO && bytes[at - 1] <= NINE;
    if (byte === 37 || (followsDigit && (byte | 32) === 101 && at + 1 < end && bytes[at + 1] <= NINE)) return -1;
    if (afterPoint && isDigit) decimals++;
    else afterPoint = byte === point;
  }
  return decimals;
}

/** Notes in a column of decimals how `cells`, which it was read from, were written. `scale` is its field's. */
export function noteDecimals(column: NumberColumn, cells: Slices, point: number, scale = 0): void {
  const { bytes, starts, ends } = cells;
  for (let row = 0; row < starts.length; row++) {
    const end = ends[row];
    if (starts[row] >= end) continue;
    const last = bytes[end - 1];
    if (scale > 0 ? bytes[end - scale - 1] === point && end - scale > starts[row] : last > ZERO && last <= NINE)
      continue;
    const decimals = countDecimals(bytes, starts[row], end, point);
    if (decimals === scale || decimals < 0 || decimals > MOST_DECIMALS) continue;
    (column.decimals ??= new Int8Array(starts.length))[row] = scale > 0 ? -decimals - 1 : decimals + 1;
  }
}

/** The notes of a column whose field had this scale, for a field that has none. */
export const notesWithoutScale = ({ decimals, length }: NumberColumn, scale: number) =>
  (decimals ?? new Int8Array(length)).map((note) => (note < 0 ? note : Math.max(note, scale + 1)));

/** Gives the plain number that ends at `end` this many decimals, by adding or dropping zeros. Returns its new end. */
export function fitZeros(out: Buffer, start: number, end: number, point: Buffer, decimals: number): number {
  let pointAt = start + 1;
  while (pointAt < end && out[pointAt] >= ZERO && out[pointAt] <= NINE) pointAt++;
  const first = pointAt + point.length;
  if (pointAt === end) end += point.copy(out, end);
  while (end > first && out[end - 1] === ZERO) end--;
  while (end < first + decimals) out[end++] = ZERO;
  return end === first ? pointAt : end;
}

/** Whether a float gives back every digit of this text. */
export function fitsFloat(text: string, value = Number(text)): boolean {
  const digits = (number: string) =>
    number
      .replace(/e.*/i, "")
      .replace(/\D/g, "")
      .replace(/^0+|0+$/g, "");
  const written = digits(text);
  return written === "" || written === digits(value.toExponential(Math.min(written.length, 100) - 1));
}
