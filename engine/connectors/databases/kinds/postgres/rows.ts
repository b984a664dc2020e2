import type { FieldType } from "../../../../../shared/fields.ts";
import type { Column } from "../../../../data/column.ts";
import { powersOfTen, scaleOf } from "../../../../data/exact.ts";
import { copyRange, usedBytes, viewOf } from "../../../../data/slices.ts";
import { TextColumn } from "../../../../data/text-column.ts";
import { DAY, daysFromDate } from "../../../../data/time.ts";
import { parseDeclared } from "../../drivers/standard.ts";
import type { Load } from "../../../formats/text/load-text.ts";

/** Rows in the binary format of `COPY`, which spares the server from parsing them. */

/** The signature, no flags and no extension. */
export const BINARY_HEADER = Buffer.from("PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0", "latin1");
export const BINARY_TRAILER = Buffer.from([0xff, 0xff]);

const EPOCH_DAY = daysFromDate(2000, 1, 1);
const WORD = 2 ** 32;
const EPOCH_HIGH = Math.floor((EPOCH_DAY * DAY) / WORD);
const EPOCH_LOW = EPOCH_DAY * DAY - EPOCH_HIGH * WORD;
const NUMERIC_BASE = 10_000;
const NUMERIC_NEGATIVE = 0x4000;
/** A numeric's four words, and its four digits on each side of the point. */
const MOST_NUMERIC_BYTES = 24;
const LENGTH_BYTES = 4;

/** `shift` is taken off half by half, as the difference may be past what a number holds exactly. */
function putInt64(value: number, shiftHigh: number, shiftLow: number, out: DataView, at: number): void {
  const high = Math.floor(value / WORD);
  const low = value - high * WORD - shiftLow;
  out.setInt32(at, high - shiftHigh - (low < 0 ? 1 : 0));
  out.setUint32(at + 4, low);
}

/** Writes the digits of a whole number, in base 10,000. */
function putDigits(value: number, count: number, out: DataView, at: number): void {
  for (let place = count - 1; place >= 0; place--) {
    const rest = Math.floor(value / NUMERIC_BASE);
    out.setInt16(at + 2 * place, value - rest * NUMERIC_BASE);
    value = rest;
  }
}

/** Gives the length of what it has written. It takes the column, as passing a fraction would allocate. */
function putNumeric(values: Float64Array, row: number, out: DataView, at: number): number {
  const value = values[row];
  const scale = scaleOf(value);
  const size = Math.abs(value);
  const whole = Math.floor(size);
  const fraction = Math.round(size * powersOfTen[scale]) - whole * powersOfTen[scale];
  const before = whole < 1e4 ? 1 : whole < 1e8 ? 2 : 4;
  const after = (scale + 3) >> 2;
  out.setInt16(at, before + after);
  out.setInt16(at + 2, before - 1);
  out.setInt16(at + 4, value < 0 ? NUMERIC_NEGATIVE : 0);
  out.setInt16(at + 6, scale);
  putDigits(whole, before, out, at + 8);
  putDigits(fraction * powersOfTen[4 * after - scale], after, out, at + 8 + 2 * before);
  return 8 + 2 * (before + after);
}

/** The ways in which values are written. They are numbers, as one loop that switches is faster than a call for each value. */
const BYTES = 0;
const INT8 = 1;
const INT16 = 2;
const INT32 = 3;
const INT64 = 4;
const FLOAT32 = 5;
const FLOAT64 = 6;
const NUMERIC = 7;
const DATE = 8;
const TIMESTAMP = 9;

interface Format {
  type: FieldType;
  way: number;
  /** The size of a number, or for a numeric the most. */
  bytes?: number;
  takes?(value: number): boolean;
}

const within = (limit: number) => (value: number) => value >= -limit && value < limit;

const formats: Record<string, Format> = {
  smallint: { type: "integer", way: INT16, bytes: 2, takes: within(2 ** 15) },
  integer: { type: "integer", way: INT32, bytes: 4, takes: within(2 ** 31) },
  bigint: { type: "integer", way: INT64, bytes: 8 },
  numeric: { type: "decimal", way: NUMERIC, bytes: MOST_NUMERIC_BYTES, takes: (value) => scaleOf(value) >= 0 },
  "double precision": { type: "float", way: FLOAT64, bytes: 8 },
  real: {
    type: "float",
    way: FLOAT32,
    bytes: 4,
    takes: (value) => value === 0 || (Math.abs(value) > 1e-37 && Math.abs(value) < 1e38),
  },
  boolean: { type: "boolean", way: INT8, bytes: 1 },
  date: { type: "date", way: DATE, bytes: 4 },
  "timestamp without time zone": { type: "datetime", way: TIMESTAMP, bytes: 8 },
  "timestamp with time zone": { type: "instant", way: TIMESTAMP, bytes: 8 },
  text: { type: "text", way: BYTES },
  character: { type: "text", way: BYTES },
  "character varying": { type: "text", way: BYTES },
  bytea: { type: "binary", way: BYTES },
};

/** Columns never change, and one is often loaded in several pieces. */
const checked = new WeakMap<Column, Format>();

function suits(column: Column, format: Format | undefined): boolean {
  if (column.type !== format?.type) return false;
  if (column instanceof TextColumn || checked.get(column) === format) return true;
  const { values, wide } = column;
  const { takes } = format;
  if (wide?.size) return false;
  for (let row = 0; takes && row < values.length; row++) {
    if (!Number.isNaN(values[row]) && !takes(values[row])) return false;
  }
  checked.set(column, format);
  return true;
}

const NO_PLACES = new Int32Array(0);
const NO_TEXT = { bytes: Buffer.alloc(0), starts: NO_PLACES, ends: NO_PLACES };
const NO_NUMBERS = new Float64Array(0);

function cellsOf(column: Column, { way, bytes: size = 0 }: Format) {
  const isText = column instanceof TextColumn;
  const { bytes, starts, ends } = isText ? column.slices : NO_TEXT;
  const room = (LENGTH_BYTES + size) * column.length + (isText ? usedBytes(column.slices) : 0);
  return { way, size, room, view: viewOf(bytes), starts, ends, values: isText ? NO_NUMBERS : column.values };
}

/** Gives the position after the rows. */
function putRows(columns: ReturnType<typeof cellsOf>[], rows: number, out: DataView): number {
  let at = 0;
  for (let row = 0; row < rows; row++) {
    out.setInt16(at, columns.length);
    at += 2;
    for (let index = 0; index < columns.length; index++) {
      const cells = columns[index];
      const { way } = cells;
      const to = at + LENGTH_BYTES;
      let length = cells.size;
      if (way === BYTES) {
        const start = cells.starts[row];
        length = start < 0 ? -1 : cells.ends[row] - start;
        copyRange(cells.view, start, length, out, to);
      } else {
        const value = cells.values[row];
        if (Number.isNaN(value)) length = -1;
        else if (way === INT64) putInt64(value, 0, 0, out, to);
        else if (way === INT32) out.setInt32(to, value);
        else if (way === TIMESTAMP) putInt64(value, EPOCH_HIGH, EPOCH_LOW, out, to);
        else if (way === NUMERIC) length = putNumeric(cells.values, row, out, to);
        else if (way === FLOAT64) out.setFloat64(to, value);
        else if (way === DATE) out.setInt32(to, Math.floor(value / DAY) - EPOCH_DAY);
        else if (way === INT16) out.setInt16(to, value);
        else if (way === FLOAT32) out.setFloat32(to, value);
        else out.setInt8(to, value);
      }
      out.setInt32(at, length);
      at = length < 0 ? to : to + length;
    }
  }
  return at;
}

function encode(columns: Column[], chosen: Format[]): Buffer {
  const rows = columns[0].length;
  const cells = columns.map((column, index) => cellsOf(column, chosen[index]));
  const bytes = Buffer.allocUnsafeSlow(cells.reduce((sum, { room }) => sum + room, 2 * rows));
  return bytes.subarray(0, putRows(cells, rows, viewOf(bytes)));
}

/** Encodes some rows of a load. Undefined if a column's type, or one of its values, must go as text. */
export function binaryEncoder({ targets, columns }: Load): ((part: Column[]) => Buffer) | undefined {
  const chosen = targets.map(({ declared }) => formats[parseDeclared(declared).name]);
  return columns.every((column, at) => suits(column, chosen[at])) ? (part) => encode(part, chosen) : undefined;
}
