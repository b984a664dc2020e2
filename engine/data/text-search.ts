import { compareBytes } from "./keys.ts";
import type { Slices } from "./slices.ts";

/** Tests on UTF-8 that is never decoded. Each gives one number a row. */

const startsCharacter = (byte: number) => (byte & 0xc0) !== 0x80;

/** Whether `bytes` holds the range of `part` at `at`. There must be room for it. */
function holdsAt(bytes: Buffer, at: number, part: Buffer, start: number, end: number): boolean {
  while (start < end) if (bytes[at++] !== part[start++]) return false;
  return true;
}

export const startsAt = (bytes: Buffer, at: number, end: number, part: Buffer) =>
  at + part.length <= end && holdsAt(bytes, at, part, 0, part.length);

/** Where the range of `part` first occurs between `at` and `end`; -1 if it does not. */
export function findBytes(
  bytes: Buffer,
  at: number,
  end: number,
  part: Buffer,
  start: number,
  partEnd: number,
): number {
  if (start === partEnd) return at;
  const first = part[start];
  for (const last = end - (partEnd - start); at <= last; at++) {
    if (bytes[at] === first && holdsAt(bytes, at + 1, part, start + 1, partEnd)) return at;
  }
  return -1;
}

export function countCharacters(bytes: Buffer, at: number, end: number): number {
  let count = 0;
  for (; at < end; at++) if (startsCharacter(bytes[at])) count++;
  return count;
}

/** The position `count` characters after `at`, or `end`. */
export function skipCharacters(bytes: Buffer, at: number, end: number, count: number): number {
  for (; count > 0 && at < end; count--) {
    at++;
    while (at < end && !startsCharacter(bytes[at])) at++;
  }
  return at;
}

/** Negative, zero or positive; NaN where either is null. */
export function compareTexts(one: Slices, other: Slices): Float64Array {
  const { bytes, starts, ends } = one;
  const order = new Float64Array(starts.length);
  for (let row = 0; row < order.length; row++) {
    const start = other.starts[row];
    if (starts[row] < 0 || start < 0) order[row] = NaN;
    else order[row] = compareBytes(bytes, starts[row], ends[row], other.bytes, start, other.ends[row]);
  }
  return order;
}

/** 1 or 0. Null equals null. */
export function equalTexts({ bytes, starts, ends }: Slices, other: Slices): Float64Array {
  const equal = new Float64Array(starts.length);
  for (let row = 0; row < equal.length; row++) {
    const start = other.starts[row];
    const end = other.ends[row];
    if (ends[row] - starts[row] !== end - start || starts[row] < 0 !== start < 0) continue;
    if (holdsAt(bytes, starts[row], other.bytes, start, end)) equal[row] = 1;
  }
  return equal;
}

/** 1 or 0. It is 0 if either side is null. */
export function holdTexts({ bytes, starts, ends }: Slices, part: Slices, where: "start" | "end" | "anywhere") {
  const holds = new Float64Array(starts.length);
  for (let row = 0; row < holds.length; row++) {
    const start = part.starts[row];
    const end = part.ends[row];
    const last = ends[row] - (end - start);
    if (starts[row] < 0 || start < 0 || last < starts[row]) continue;
    const found =
      where === "anywhere"
        ? findBytes(bytes, starts[row], ends[row], part.bytes, start, end) >= 0
        : holdsAt(bytes, where === "start" ? starts[row] : last, part.bytes, start, end);
    if (found) holds[row] = 1;
  }
  return holds;
}

/** In characters; NaN for null. */
export function textLengths({ bytes, starts, ends }: Slices): Float64Array {
  const lengths = new Float64Array(starts.length);
  for (let row = 0; row < lengths.length; row++) {
    lengths[row] = starts[row] < 0 ? NaN : countCharacters(bytes, starts[row], ends[row]);
  }
  return lengths;
}
