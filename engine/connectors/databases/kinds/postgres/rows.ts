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
const NUMERIC_BASE = 10_000;
const NUMERIC_NEGATIVE = 0x4000;
/** Its length, a numeric's four words, and its four digits on each side of the point. */
const MOST_NUMBER_BYTES = 28;

/** Writes a value, and gives its length. */
type Writer = (value: number, out: DataView, at: number) => number;

/** `shift` is taken off half by half, as the difference may be past what a number holds exactly. */
function int64(shift: number): Writer {
  const shiftHigh = Math.floor(shift / WORD);
  const shiftLow = shift - shiftHigh * WORD;
  return (value, out, at) => {
    const high = Math.floor(value / WORD);
    const low = value - high * WORD - shiftLow;
    out.setInt32(at, high - shiftHigh - (low < 0 ? 1 : 0));
    out.setUint32(at + 4, low);
    return 8;
  };
}

/** Writes the digits of a whole number, in base 10,000. */
function putDigits(value: number, count: number, out: DataView, at: number): void {
  for (let place = count - 1; place >= 0; place--) {
    const rest = Math.floor(value / NUMERIC_BASE);
    out.setInt16(at + 2 * place, value - rest * NUMERIC_BASE);
    value = rest;
  }
}

const numeric: Writer = (value, out, at) => {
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
};

interface Format {
  type: FieldType;
  /** Text and binary go as they are. */
  write?: Writer;
  takes?(value: number): boolean;
}

const within = (bits: number) => (value: number) => value >= -(2 ** (bits - 1)) && value < 2 ** (bits - 1);
const timestamp = int64(EPOCH_DAY * DAY);

const formats: Record<string, Format> = {
  smallint: { type: "integer", takes: within(16), write: (value, out, at) => (out.setInt16(at, value), 2) },
  integer: { type: "integer", takes: within(32), write: (value, out, at) => (out.setInt32(at, value), 4) },
  bigint: { type: "integer", write: int64(0) },
  numeric: { type: "decimal", takes: (value) => scaleOf(value) >= 0, write: numeric },
  "double precision": { type: "float", write: (value, out, at) => (out.setFloat64(at, value), 8) },
  real: {
    type: "float",
    takes: (value) => value === 0 || (Math.abs(value) > 1e-37 && Math.abs(value) < 1e38),
    write: (value, out, at) => (out.setFloat32(at, value), 4),
  },
  boolean: { type: "boolean", write: (value, out, at) => (out.setInt8(at, value), 1) },
  date: { type: "date", write: (value, out, at) => (out.setInt32(at, Math.floor(value / DAY) - EPOCH_DAY), 4) },
  "timestamp without time zone": { type: "datetime", write: timestamp },
  "timestamp with time zone": { type: "instant", write: timestamp },
  text: { type: "text" },
  character: { type: "text" },
  "character varying": { type: "text" },
  bytea: { type: "binary" },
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

function encode(columns: Column[], chosen: Format[]): Buffer {
  const rows = columns[0].length;
  let room = 2 * rows;
  const cells = columns.map((column, index) => {
    const isText = column instanceof TextColumn;
    const { bytes, starts, ends } = isText ? column.slices : NO_TEXT;
    room += isText ? 4 * rows + usedBytes(column.slices) : MOST_NUMBER_BYTES * rows;
    return {
      view: viewOf(bytes),
      starts,
      ends,
      values: isText ? NO_NUMBERS : column.values,
      write: chosen[index].write,
    };
  });
  const bytes = Buffer.allocUnsafeSlow(room);
  const out = viewOf(bytes);
  let at = 0;
  for (let row = 0; row < rows; row++) {
    out.setInt16(at, cells.length);
    at += 2;
    for (let index = 0; index < cells.length; index++) {
      const { view, starts, ends, values, write } = cells[index];
      let length = -1;
      if (write !== undefined) {
        if (!Number.isNaN(values[row])) length = write(values[row], out, at + 4);
      } else if (starts[row] >= 0) {
        length = ends[row] - starts[row];
        copyRange(view, starts[row], length, out, at + 4);
      }
      out.setInt32(at, length);
      at += length < 0 ? 4 : 4 + length;
    }
  }
  return bytes.subarray(0, at);
}

/** Encodes some rows of a load. Undefined if a column's type, or one of its values, must go as text. */
export function binaryEncoder({ targets, columns }: Load): ((part: Column[]) => Buffer) | undefined {
  const chosen = targets.map(({ declared }) => formats[parseDeclared(declared).name]);
  return columns.every((column, at) => suits(column, chosen[at])) ? (part) => encode(part, chosen) : undefined;
}
