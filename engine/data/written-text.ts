/*
 * A type that was only detected must not change what text receives. So a detected number, time or boolean keeps the text
 * that it was read from, wherever that is not its plain spelling: `1.10`, `1,5`, `5%`, `15.03.2024`, `TRUE`.
 */
import type { FieldType } from "../../shared/fields.ts";
import type { Slices } from "./slices.ts";

/** The cells that a column was read from. */
export interface SourceCells {
  cells: Slices;
  /** Whether a cell that was read as null, such as `n/a`, counts too. */
  withNulls: boolean;
}

const [MINUS, POINT, ZERO, NINE, COLON, UPPER_T, UPPER_Z] = Buffer.from("-.09:TZ");

type IsPlain = (bytes: Buffer, start: number, end: number) => boolean;

const isPlainNumber: IsPlain = (bytes, start, end) => {
  const first = bytes[start] === MINUS ? start + 1 : start;
  let point = -1;
  for (let at = first; at < end; at++) {
    const byte = bytes[at];
    if (byte === POINT && point < 0) point = at;
    else if (byte < ZERO || byte > NINE) return false;
  }
  if (point < 0) return bytes[first] !== ZERO || end - start === 1;
  return point > first && bytes[end - 1] > ZERO;
};

function isWord(bytes: Buffer, start: number, end: number, word: string): boolean {
  if (end - start !== word.length) return false;
  for (let at = start; at < end; at++) if (bytes[at] !== word.charCodeAt(at - start)) return false;
  return true;
}

const startsWithDay = (bytes: Buffer, at: number) =>
  bytes[at + 4] === MINUS && bytes[at + 7] === MINUS && bytes[at + 2] !== MINUS;
const startsWithTime = (bytes: Buffer, at: number) =>
  startsWithDay(bytes, at) && bytes[at + 10] === UPPER_T && bytes[at + 16] === COLON;

const plainSpellings: Partial<Record<FieldType, IsPlain>> = {
  integer: isPlainNumber,
  decimal: isPlainNumber,
  boolean: (bytes, start, end) => isWord(bytes, start, end, "true") || isWord(bytes, start, end, "false"),
  date: (bytes, start, end) => end - start === 10 && startsWithDay(bytes, start),
  datetime: (bytes, start, end) => end - start === 19 && startsWithTime(bytes, start),
  instant: (bytes, start, end) => end - start === 20 && startsWithTime(bytes, start) && bytes[end - 1] === UPPER_Z,
};

/** Slices of `bytes` that are all null so far. */
export const noSlices = (bytes: Buffer, rows: number): Slices => ({
  bytes,
  starts: new Int32Array(rows).fill(-1),
  ends: new Int32Array(rows).fill(-1),
});

/** The cells that their values would not give back, with null for the others. Undefined if there are none. */
export function unusualCells({ cells, withNulls }: SourceCells, type: FieldType, values: Float64Array) {
  const { bytes, starts, ends } = cells;
  const isPlain = plainSpellings[type];
  let unusual: Slices | undefined;
  for (let row = 0; row < starts.length; row++) {
    if (starts[row] < 0 || (Number.isNaN(values[row]) ? !withNulls : isPlain?.(bytes, starts[row], ends[row])))
      continue;
    unusual ??= noSlices(bytes, starts.length);
    unusual.starts[row] = starts[row];
    unusual.ends[row] = ends[row];
  }
  return unusual;
}
