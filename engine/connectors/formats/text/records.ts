import type { Slices } from "../../../data/slices.ts";

export const LF = 10;
export const CR = 13;
export const SPACE = 32;
export const TAB = 9;

/** A record whose shape is wrong. `cells` is how many it has. */
export interface Fault {
  row: number;
  kind: "long" | "short" | "quote" | "split";
  cells: number;
  /** The record as it was written. */
  text: string;
}

/** The whole records at the start of some bytes. Cutting them changes no byte, so it can be done on a guess. */
export interface Records {
  count: number;
  /** For each record, how many line ends come before it. */
  lines: Int32Array;
  faults: Fault[];
  /** Where the next record starts, and how many line ends come before it. */
  end: number;
  endLine: number;
  /** Why there are no more: the bytes ran out (`quote`: inside quotes), the table is full, or a stop line came. */
  ending: "bytes" | "quote" | "full" | "stop";
  /** The cells of a column. Escapes are resolved in place at the first call. */
  column(index: number): Slices;
}

/** Cuts from `from` on. Unless `atEnd`, more bytes follow, so a record without its line end is left. */
export type Cutter = (bytes: Buffer, from: number, atEnd: boolean, mostRows: number) => Records;

/** Decides on a line before it is cut into cells. */
export type LineRule = (bytes: Buffer, start: number, end: number) => "keep" | "skip" | "stop";

export interface RowRules {
  /** What becomes of rows without a value: `separators` skips blank lines but keeps `,,,`. */
  emptyRows: "skip" | "separators" | "keep";
  lineRule?: LineRule;
}

/** The position of the first CR or LF from `at` on, or the end of the bytes. */
export function findLineEnd(bytes: Buffer, at: number): number {
  while (at < bytes.length && bytes[at] !== LF && bytes[at] !== CR) at++;
  return at;
}

/** The start of the next line, given the end of one; -1 if more bytes are needed to tell. */
export function afterLineEnd(bytes: Buffer, at: number, atEnd: boolean): number {
  if (at >= bytes.length) return atEnd ? bytes.length : -1;
  if (bytes[at] === LF) return at + 1;
  if (at + 1 === bytes.length) return atEnd ? at + 1 : -1;
  return bytes[at + 1] === LF ? at + 2 : at + 1;
}

/** Bounds the memory of one cut, whatever the file. */
const MOST_CELLS = 2 ** 21;
let scratch = new Int32Array(0);

/**
 * Room for `rows` records, part after part: their lines, then the starts and the ends of each column. It is reused, so
 * fill it and call `toRecords`.
 */
export interface CellTable {
  cells: Int32Array;
  rows: number;
  width: number;
}

export function cellTable(width: number, mostRows: number): CellTable {
  const wanted = Math.max(1, Math.min(mostRows, Math.floor(MOST_CELLS / Math.max(1, width))));
  // Parts that lie a power of two apart would keep pushing each other out of the processor's cache.
  const rows = wanted >= 4096 ? (wanted & ~1023) - 16 : wanted;
  const size = rows * (2 * width + 1);
  if (scratch.length < size) scratch = new Int32Array(size);
  return { cells: scratch, rows, width };
}

/** Copies a filled table. `resolve` is called once, before the first column is used. */
export function toRecords(
  bytes: Buffer,
  { cells, rows, width }: CellTable,
  outcome: Omit<Records, "lines" | "column">,
  resolve?: (column: (index: number) => Slices) => void,
): Records {
  const { count } = outcome;
  const parts = 2 * width + 1;
  const table = new Int32Array(Buffer.allocUnsafeSlow(4 * parts * count).buffer);
  for (let index = 0; index < parts; index++)
    table.set(cells.subarray(index * rows, index * rows + count), index * count);
  const part = (index: number) => table.subarray(index * count, (index + 1) * count);
  const column = (index: number) => ({ bytes, starts: part(2 * index + 1), ends: part(2 * index + 2) });
  return {
    ...outcome,
    lines: part(0),
    column(index) {
      resolve?.(column);
      resolve = undefined;
      return column(index);
    },
  };
}
