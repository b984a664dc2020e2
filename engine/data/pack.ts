import { deserialize, serialize } from "node:v8";
import { Batch } from "./batch.ts";
import type { Column } from "./column.ts";
import type { NumberType } from "./number-column.ts";
import { NumberColumn } from "./number-column.ts";
import type { Slices } from "./slices.ts";
import { copySlices, usedBytes } from "./slices.ts";
import type { TextType } from "./text-column.ts";
import { TextColumn } from "./text-column.ts";
import { asNumbers, asText } from "./column.ts";

type PackedColumn =
  | { type: NumberType; decimals?: Int8Array; wideAt?: number; writtenAt?: number }
  | { type: TextType; at: number; size: number };

/**
 * A buffer is copied whole if its columns use at least this much of it, as that is faster than value by value. A batch
 * that is to be held should waste less.
 */
const DENSE = { passing: 1 / 3, held: 3 / 4 };
const PREFIX = 8;

const isText = (column: Column) => column instanceof TextColumn;

/** Decides where each text column's bytes go: into a shared copy of their buffer, or into a compact one of their own. */
function placeText(columns: readonly TextColumn[], from: number, dense: number) {
  const used = new Map(columns.map((column) => [column, usedBytes(column.slices)]));
  const usedOfBuffer = new Map<Buffer, number>();
  for (const [{ slices }, bytes] of used) usedOfBuffer.set(slices.bytes, (usedOfBuffer.get(slices.bytes) ?? 0) + bytes);
  let end = from;
  const reserve = (size: number) => ({ at: (end += size) - size, size });
  const whole = new Map<Buffer, { at: number; size: number }>();
  for (const [bytes, total] of usedOfBuffer) if (total >= bytes.length * dense) whole.set(bytes, reserve(bytes.length));
  const places = new Map(
    [...used].map(([column, bytes]) => [column, whole.get(column.slices.bytes) ?? reserve(bytes)]),
  );
  return { whole, places, end };
}

function slicesAt(packed: Uint8Array, offset: number, rows: number, bytes: Buffer): Slices {
  const start = packed.byteOffset + offset;
  return {
    bytes,
    starts: new Int32Array(packed.buffer, start, rows),
    ends: new Int32Array(packed.buffer, start + rows * 4, rows),
  };
}

const numbersAt = (packed: Uint8Array, offset: number, rows: number) =>
  new Float64Array(packed.buffer, packed.byteOffset + offset, rows);

/**
 * A batch as one buffer of its own, for another thread or a spill file of this run: a prefix, eight bytes a row for the
 * origins and for each column, the text, and a description. It is not a format to store.
 */
export const packBatch = (batch: Batch) => pack(batch, DENSE.passing);

/** The same for a batch that is to be held for long. */
export const packTightly = (batch: Batch) => pack(batch, DENSE.held);

function pack(batch: Batch, dense: number): Buffer<ArrayBuffer> {
  const { columns, width, length: rows } = batch;
  // Wide values, and the text that numbers were read from, go along as further columns.
  const along = (texts: Slices | undefined) => texts && columns.push(TextColumn.fromSlices(texts)) - 1;
  const further = batch.columns.map((column) =>
    isText(column) ? undefined : { wideAt: along(column.wide?.slices), writtenAt: along(column.written) },
  );
  const offsetOf = (index: number) => PREFIX + (index + 1) * rows * 8;
  const { whole, places, end } = placeText(columns.filter(isText), offsetOf(columns.length), dense);
  const described = columns.map((column, index): PackedColumn =>
    isText(column)
      ? { type: column.type, ...places.get(column)! }
      : { type: column.type, decimals: column.decimals, ...further[index] },
  );
  const description = serialize({ described, width });

  const packed = Buffer.allocUnsafeSlow(end + description.length);
  packed.writeUInt32LE(rows, 0);
  packed.writeUInt32LE(end, 4);
  packed.set(description, end);
  numbersAt(packed, PREFIX, rows).set(batch.origins);
  for (const [bytes, { at }] of whole) packed.set(bytes, at);
  columns.forEach((column, index) => {
    if (!isText(column)) return numbersAt(packed, offsetOf(index), rows).set(column.values);
    const { at, size } = places.get(column)!;
    const to = slicesAt(packed, offsetOf(index), rows, packed.subarray(at, at + size));
    if (!whole.has(column.slices.bytes)) return void copySlices(column.slices, to, 0, 0);
    to.starts.set(column.slices.starts);
    to.ends.set(column.slices.ends);
  });
  return packed;
}

/** The batch is a view of `bytes`, which must start at a multiple of eight. */
export function unpackBatch(bytes: Uint8Array): Batch {
  const packed = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const rows = packed.readUInt32LE(0);
  const { described, width }: { described: PackedColumn[]; width: number } = deserialize(
    packed.subarray(packed.readUInt32LE(4)),
  );
  const buffers = new Map<string, Buffer>();
  const columns = described.map((column, index) => {
    const offset = PREFIX + (index + 1) * rows * 8;
    if (!("at" in column))
      return new NumberColumn(column.type, numbersAt(packed, offset, rows), undefined, column.decimals);
    const place = `${column.at}+${column.size}`;
    if (!buffers.has(place)) buffers.set(place, packed.subarray(column.at, column.at + column.size));
    return TextColumn.fromSlices(slicesAt(packed, offset, rows, buffers.get(place)!), column.type);
  });
  described.forEach((column, index) => {
    if ("at" in column) return;
    const { wideAt, writtenAt } = column;
    if (wideAt !== undefined) asNumbers(columns[index]).keepWide(asText(columns[wideAt]).slices);
    if (writtenAt !== undefined) asNumbers(columns[index]).written = asText(columns[writtenAt]).slices;
  });
  return Batch.of(columns.slice(0, width), numbersAt(packed, PREFIX, rows));
}
