import type { FieldType } from "../../shared/fields.ts";
import { holdsBytes } from "../../shared/fields.ts";
import { Batch } from "./batch.ts";
import type { Column } from "./column.ts";
import { asNumbers } from "./column.ts";
import { sizesToStarts } from "./keys.ts";
import type { NumberType } from "./number-column.ts";
import { NumberColumn } from "./number-column.ts";
import type { Slices } from "./slices.ts";
import { addLengths, allocateSlices, copyNatively, copyRange, viewOf } from "./slices.ts";
import { TextColumn } from "./text-column.ts";
import { noSlices } from "./written-text.ts";

/*
 * A record is a row and its key in one piece, so that sorting moves it with one copy. It lives only as long as a run:
 *
 *   size (4) | key length (4) | key, with zeros up to a multiple of 4 | origin and numbers (8 each)
 *   | text lengths (4 each, -1 for null) | text
 *   | for each extra of a number: its kind (1), its column (2), its length (4) and its bytes
 *   | zeros up to a multiple of 8
 */
export const KEY_AT = 8;

export const recordSize = (view: DataView, at: number) => view.getInt32(at, true);
export const keyLength = (view: DataView, at: number) => view.getInt32(at + 4, true);
const padded = (length: number) => (length + 3) & ~3;
export const originAt = (view: DataView, at: number) =>
  view.getFloat64(at + KEY_AT + padded(keyLength(view, at)), true);

/** Rows in the order of their keys. */
export interface SortedRows {
  batch: Batch;
  keys: Slices;
}

/** From this length on, a native copy repays the cost of calling it. */
const LONG_RECORD = 256;

/** For copying records, in a buffer that starts at a multiple of eight. */
export const wordsOf = (bytes: Uint8Array) => new BigInt64Array(bytes.buffer, bytes.byteOffset, bytes.length >>> 3);

export function copyRecord(from: BigInt64Array, start: number, size: number, to: BigInt64Array, at: number): void {
  if (size >= LONG_RECORD) return copyNatively(from, start, size, to, at);
  const end = (start + size) >> 3;
  let word = start >> 3;
  let place = at >> 3;
  for (; word + 1 < end; word += 2, place += 2) {
    to[place] = from[word];
    to[place + 1] = from[word + 1];
  }
  if (word < end) to[place] = from[word];
}

/** Compares the keys of two records from their byte `depth`, a multiple of four, on. */
export function compareRecords(one: DataView, at: number, other: DataView, otherAt: number, depth = 0): number {
  const end = KEY_AT + keyLength(one, at);
  for (let offset = KEY_AT + depth; offset < end; offset += 4) {
    const word = one.getUint32(at + offset);
    const otherWord = other.getUint32(otherAt + offset);
    if (word !== otherWord) return word < otherWord ? -1 : 1;
  }
  return 0;
}

/** Each note of written decimals, as a byte. */
function notesAsSlices(notes: Int8Array): Slices {
  const slices = noSlices(Buffer.from(notes.buffer, notes.byteOffset, notes.length), notes.length);
  for (let row = 0; row < notes.length; row++) if (notes[row] !== 0) slices.ends[row] = (slices.starts[row] = row) + 1;
  return slices;
}

function notesFromSlices({ bytes, starts }: Slices): Int8Array {
  const notes = new Int8Array(starts.length);
  for (let row = 0; row < notes.length; row++) if (starts[row] >= 0) notes[row] = bytes[starts[row]];
  return notes;
}

/** What a number may have beside its float. An extra's kind is its place here, from 1. */
const extras: { of(column: NumberColumn): Slices | undefined; keep(column: NumberColumn, kept: Slices): void }[] = [
  { of: ({ written }) => written, keep: (column, kept) => (column.written = kept) },
  { of: ({ wide }) => wide?.slices, keep: (column, kept) => column.keepWide(kept) },
  {
    of: ({ decimals }) => decimals && notesAsSlices(decimals),
    keep: (column, kept) => (column.decimals = notesFromSlices(kept)),
  },
];

const EXTRA_HEAD = 7;

const extrasOf = (column: Column, index: number) =>
  extras.flatMap((extra, at) => {
    const slices = column instanceof NumberColumn && extra.of(column);
    return slices ? { slices, kind: at + 1, column: index } : [];
  });

function addExtraLengths(sizes: Int32Array, { starts, ends }: Slices): void {
  for (let row = 0; row < sizes.length; row++) if (starts[row] >= 0) sizes[row] += EXTRA_HEAD + ends[row] - starts[row];
}

function writeExtra({ bytes, starts, ends }: Slices, kind: number, column: number, view: DataView, next: Int32Array) {
  const source = viewOf(bytes);
  for (let row = 0; row < starts.length; row++) {
    if (starts[row] < 0) continue;
    const at = next[row];
    const length = ends[row] - starts[row];
    view.setUint8(at, kind);
    view.setUint16(at + 1, column, true);
    view.setInt32(at + 3, length, true);
    copyRange(source, starts[row], length, view, at + EXTRA_HEAD);
    next[row] += EXTRA_HEAD + length;
  }
}

function writeNumbers(values: Float64Array, view: DataView, bodies: Int32Array, offset: number): void {
  for (let row = 0; row < values.length; row++) view.setFloat64(bodies[row] + offset, values[row], true);
}

function writeTexts(slices: Slices, view: DataView, bodies: Int32Array, offset: number, next: Int32Array): void {
  const { starts, ends } = slices;
  const source = viewOf(slices.bytes);
  for (let row = 0; row < starts.length; row++) {
    const length = ends[row] - starts[row];
    view.setInt32(bodies[row] + offset, starts[row] < 0 ? -1 : length, true);
    copyRange(source, starts[row], length, view, next[row]);
    next[row] += length;
  }
}

/* Each loop has a function of its own, as V8 compiles a function with several long loops again for each of them. */

function keyAndFixedSizes({ starts, ends }: Slices, fixed: number): Int32Array {
  const sizes = new Int32Array(starts.length);
  for (let row = 0; row < sizes.length; row++) sizes[row] = KEY_AT + padded(ends[row] - starts[row]) + fixed;
  return sizes;
}

/** Rounds each size up to a multiple of eight. */
function padSizes(sizes: Int32Array): void {
  for (let row = 0; row < sizes.length; row++) sizes[row] = (sizes[row] + 7) & ~7;
}

/** Gives where each row's record starts if they lie in this order, and the size of all. */
function placeRecords(sizes: Int32Array, order: Int32Array | undefined): { starts: Int32Array; total: number } {
  const starts = sizes.slice();
  const total = sizesToStarts(starts);
  for (let index = 0, at = 0; order !== undefined && index < order.length; at += sizes[order[index++]])
    starts[order[index]] = at;
  return { starts, total };
}

function endsOf(starts: Int32Array, sizes: Int32Array): Int32Array {
  const ends = new Int32Array(starts.length);
  for (let row = 0; row < ends.length; row++) ends[row] = starts[row] + sizes[row];
  return ends;
}

/** Writes all but the values, and notes where each record's body starts. */
function writeHeads(keys: Slices, view: DataView, records: Slices, bodies: Int32Array): void {
  const { starts, ends } = keys;
  const keyView = viewOf(keys.bytes);
  for (let row = 0; row < bodies.length; row++) {
    const at = records.starts[row];
    const end = records.ends[row];
    const length = ends[row] - starts[row];
    bodies[row] = at + KEY_AT + padded(length);
    view.setFloat64(end - 8, 0, true);
    view.setInt32(bodies[row] - 4, 0, true);
    view.setInt32(at, end - at, true);
    view.setInt32(at + 4, length, true);
    copyRange(keyView, starts[row], length, view, at + KEY_AT);
  }
}

function movedBy(positions: Int32Array, bytes: number): Int32Array {
  const moved = new Int32Array(positions.length);
  for (let row = 0; row < moved.length; row++) moved[row] = positions[row] + bytes;
  return moved;
}

/** The records of a batch's rows. They lie back to back, as the rows do or else in `order`. */
export function toRecords(batch: Batch, keys: Slices = allocateSlices(batch.length, 0), order?: Int32Array): Slices {
  const { columns, length: rows } = batch;
  const numbers = [
    batch.origins,
    ...columns.filter((each) => each instanceof NumberColumn).map(({ values }) => values),
  ];
  const texts = columns.filter((each) => each instanceof TextColumn).map(({ slices }) => slices);
  const given = columns.flatMap(extrasOf);
  const fixed = numbers.length * 8 + texts.length * 4;

  const sizes = keyAndFixedSizes(keys, fixed);
  for (const text of texts) addLengths(sizes, text);
  for (const { slices } of given) addExtraLengths(sizes, slices);
  padSizes(sizes);
  const { starts, total } = placeRecords(sizes, order);
  const bytes = Buffer.allocUnsafeSlow(total);
  const records = { bytes, starts, ends: endsOf(starts, sizes) };
  const view = viewOf(bytes);

  const bodies = new Int32Array(rows);
  writeHeads(keys, view, records, bodies);
  const next = movedBy(bodies, fixed);
  numbers.forEach((values, index) => writeNumbers(values, view, bodies, index * 8));
  texts.forEach((text, index) => writeTexts(text, view, bodies, numbers.length * 8 + index * 4, next));
  for (const { slices, kind, column } of given) writeExtra(slices, kind, column, view, next);
  return records;
}

function readNumbers(view: DataView, bodies: Int32Array, offset: number): Float64Array {
  const values = new Float64Array(bodies.length);
  for (let row = 0; row < values.length; row++) values[row] = view.getFloat64(bodies[row] + offset, true);
  return values;
}

function readTexts({ starts, ends }: Slices, view: DataView, bodies: Int32Array, offset: number, next: Int32Array) {
  for (let row = 0; row < starts.length; row++) {
    const length = view.getInt32(bodies[row] + offset, true);
    starts[row] = length < 0 ? -1 : next[row];
    ends[row] = length < 0 ? -1 : (next[row] += length);
  }
}

function readHeads({ starts, ends }: Slices, view: DataView, bodies: Int32Array): void {
  for (let row = 0, at = 0; row < bodies.length; row++, at += recordSize(view, at)) {
    starts[row] = at + KEY_AT;
    ends[row] = at + KEY_AT + keyLength(view, at);
    bodies[row] = at + KEY_AT + padded(keyLength(view, at));
  }
}

/** Reads what follows each record's text, into a list with a place for each kind of extra of each column. */
function readExtras({ bytes, starts }: Slices, view: DataView, next: Int32Array): (Slices | undefined)[] {
  const rows = starts.length;
  const found: (Slices | undefined)[] = [];
  for (let row = 0; row < rows; row++) {
    const end = row + 1 < rows ? starts[row + 1] - KEY_AT : bytes.length;
    for (let at = next[row]; at < end && bytes[at] !== 0;) {
      const slices = (found[view.getUint16(at + 1, true) * extras.length + bytes[at] - 1] ??= noSlices(bytes, rows));
      slices.starts[row] = at + EXTRA_HEAD;
      at = slices.ends[row] = at + EXTRA_HEAD + view.getInt32(at + 3, true);
    }
  }
  return found;
}

/** Reads records that lie back to back. The text of the batch is a view of `bytes`. */
export function fromRecords(bytes: Buffer, rows: number, types: readonly FieldType[]): SortedRows {
  const textCount = types.filter(holdsBytes).length;
  const lengthsAt = (types.length - textCount + 1) * 8;
  const view = viewOf(bytes);
  const newSlices = () => ({ bytes, starts: new Int32Array(rows), ends: new Int32Array(rows) });
  const keys = newSlices();
  const bodies = new Int32Array(rows);
  readHeads(keys, view, bodies);
  const next = movedBy(bodies, lengthsAt + textCount * 4);
  let numbers = 0;
  let texts = 0;
  const columns = types.map((type) => {
    if (!holdsBytes(type)) return new NumberColumn(type as NumberType, readNumbers(view, bodies, ++numbers * 8));
    const slices = newSlices();
    readTexts(slices, view, bodies, lengthsAt + texts++ * 4, next);
    return TextColumn.fromSlices(slices, type);
  });
  readExtras(keys, view, next).forEach((kept, place) =>
    extras[place % extras.length].keep(asNumbers(columns[Math.floor(place / extras.length)]), kept!),
  );
  return { batch: Batch.of(columns, readNumbers(view, bodies, 0)), keys };
}
