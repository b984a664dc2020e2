import { defaultConventions } from "../../../../shared/flow.ts";
import type { Column } from "../../../data/column.ts";
import { columnOf, valuesOf } from "../../../data/column.ts";
import type { NumberType } from "../../../data/number-column.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import type { Slices } from "../../../data/slices.ts";
import { allocateSlices } from "../../../data/slices.ts";
import type { ByteWriter } from "../../../data/spelling.ts";
import { byteWriter } from "../../../data/spelling.ts";
import { TextColumn } from "../../../data/text-column.ts";
import type { Cells } from "./encode-lines.ts";
import { lineEncoder } from "./encode-lines.ts";
import type { Value } from "../../../data/value.ts";

/** How a loader wants what the common ones spell differently. Binary is in hexadecimal after its prefix. */
export interface LoadStyle {
  binaryPrefix: string;
  utc: "" | "Z";
  /** Text is in quotes only where it needs them. */
  bare?: boolean;
  /** It stores what it can of a bad row, which only a transaction can undo. Its errors say how many were `stored`. */
  lenient?: boolean;
}

export interface Load {
  /** The table's name as SQL. */
  table: string;
  targets: { quoted: string; declared: string }[];
  columns: Column[];
  /** Which of their rows, in rising order. */
  rows: Int32Array;
}

export const hexOf = (value: Value) => Buffer.from(value as Uint8Array).toString("hex");

const [SPACE, LETTER_Z] = Buffer.from(" Z");
const DATE_BYTES = 10;

const writers: Partial<Record<NumberType, ByteWriter>> = {};

/** A column of numbers, times or booleans (as 0 and 1), with the way to write its values plainly. */
function plainly(given: NumberColumn, showsUtc = false) {
  const { type: own, values, wide } = given;
  const type = own === "boolean" ? "integer" : own === "instant" && !showsUtc ? "datetime" : own;
  const column = new NumberColumn(type, values, wide);
  return { column, writer: (writers[type] ??= byteWriter({ name: "", type }, defaultConventions)) };
}

/** Times as SQL spells them. An instant is in UTC, and ends with `utc`. */
export function spellTimes(times: NumberColumn, utc: "" | "Z"): readonly (string | null)[] {
  const { column, writer } = plainly(times);
  const slices = allocateSlices(column.length, column.length * (writer.mostBytes(column) + 1));
  const { bytes, starts, ends } = slices;
  for (let row = 0, at = 0; row < column.length; row++) {
    if (column.isNull(row)) starts[row] = ends[row] = -1;
    else {
      starts[row] = at;
      at = writer.write(column, row, bytes, at);
      const hasClock = times.type !== "date" && Number.isFinite(column.values[row]);
      if (hasClock) bytes[starts[row] + DATE_BYTES] = SPACE;
      if (hasClock && times.type === "instant" && utc) bytes[at++] = LETTER_Z;
      ends[row] = at;
    }
  }
  return TextColumn.fromSlices(slices).strings;
}

function asLoadable(column: Column, { binaryPrefix }: LoadStyle): Column {
  if (column.type !== "binary") return column;
  const hex = valuesOf(column).map((value) => value && binaryPrefix + hexOf(value));
  return columnOf("text", hex);
}

const nullText = Buffer.from("NULL");
let encoder: ReturnType<typeof lineEncoder> | undefined;

function spellsNull({ bytes, starts, ends }: Slices): boolean {
  const word = nullText.readInt32LE();
  for (let row = 0; row < starts.length; row++) {
    if (ends[row] - starts[row] === nullText.length && bytes.readInt32LE(starts[row]) === word) return true;
  }
  return false;
}

/** Each row as a line of CSV that `COPY` and `LOAD DATA` read alike. Null is a bare NULL. */
export function encodeLines(given: Column[], style: LoadStyle): Slices {
  encoder ??= lineEncoder({ separator: ",", quote: '"', lineEnd: "\n", quoteEmpty: true });
  const cells = given.map((each): Cells => {
    const column = asLoadable(each, style);
    if (column instanceof TextColumn)
      return { nullText, slices: column.slices, quoted: !style.bare || spellsNull(column.slices) };
    const { column: numbers, writer } = plainly(column, style.utc === "Z");
    return { nullText, numbers, writer };
  });
  return encoder(cells, given[0].length);
}

/** Rows that lie together, as a view of the column where that needs no copy. */
function viewRows(column: Column, rows: Int32Array): Column {
  const start = rows[0];
  const end = rows[0] + rows.length;
  if (column instanceof NumberColumn) {
    return column.wide ? column.take(rows) : new NumberColumn(column.type, column.values.subarray(start, end));
  }
  if (!column.hasSlices) return column.take(rows);
  const { bytes, starts, ends } = column.slices;
  const slices = { bytes, starts: starts.subarray(start, end), ends: ends.subarray(start, end) };
  return TextColumn.fromSlices(slices, column.type);
}

/** The given rows, which are in rising order, of each column. */
export function takeRows(columns: Column[], rows: Int32Array): Column[] {
  const together = rows[rows.length - 1] - rows[0] === rows.length - 1;
  return columns.map((column) =>
    rows.length === column.length ? column : together ? viewRows(column, rows) : column.take(rows),
  );
}

/**
 * The columns of a load, some rows at a time, so that a server works on each part while the next is encoded.
 * The first parts are small, as the server is idle until it has them.
 */
export function* partsOf({ columns, rows }: Load, most = 1024, first = 64): Generator<Column[]> {
  for (let start = 0, size = first; start < rows.length; start += size, size = Math.min(size * 2, most))
    yield takeRows(columns, rows.subarray(start, start + size));
}
