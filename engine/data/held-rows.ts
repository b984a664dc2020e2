import { Batch } from "./batch.ts";
import type { Column } from "./column.ts";
import { asNumbers, asText } from "./column.ts";
import { grown } from "./grow.ts";
import { sizesToStarts } from "./keys.ts";
import { MEGABYTE } from "./memory.ts";
import { NumberColumn } from "./number-column.ts";
import type { Slices } from "./slices.ts";
import { addLengths, copyRange, viewOf } from "./slices.ts";
import { TextColumn } from "./text-column.ts";

/** The part of every 64th row is noted. */
const NOTED = 6;
/** Rows with less text than this are not counted against `MOST_TAKEN`. */
const LONG_ROW = 2048;
const MOST_TAKEN = 16 * MEGABYTE;
const BYTES_OF_A_WIDE_VALUE = 100;

/** For each wanted row, its part, or -1 for no row, and its position there. */
interface Places {
  parts: Int32Array;
  rows: Int32Array;
}

const slicesBytes = (slices?: Slices) => (slices ? slices.bytes.length + slices.starts.length * 8 : 0);

function columnBytes(column: Column): number {
  if (column instanceof TextColumn) return slicesBytes(column.slices);
  const { values, wide, decimals, written } = column;
  return values.byteLength + (wide?.size ?? 0) * BYTES_OF_A_WIDE_VALUE + (decimals?.length ?? 0) + slicesBytes(written);
}

/** The memory of a batch that shares none, as one from `Batch.join`. */
const ownBytes = (batch: Batch) =>
  batch.columns.reduce((bytes, column) => bytes + columnBytes(column), batch.origins.byteLength);

/** The size of each row's text, if any row is long. */
function sizesIfLong(batch: Batch): Int32Array | undefined {
  const sizes = new Int32Array(batch.length);
  for (const column of batch.columns) if (column instanceof TextColumn) addLengths(sizes, column.slices);
  for (let row = 0; row < sizes.length; row++) if (sizes[row] >= LONG_ROW) return sizes;
  return undefined;
}

/** A part without slices has only nulls. */
function slicesTaker(all: (Slices | undefined)[]): (places: Places) => Slices {
  const allStarts = all.map((slices) => slices?.starts);
  const allEnds = all.map((slices) => slices?.ends);
  const views = all.map((slices) => slices && viewOf(slices.bytes));
  return ({ parts, rows }) => {
    const sources = new Int32Array(rows.length);
    const ends = new Int32Array(rows.length);
    // Short loops let the processor overlap their cache misses.
    for (let index = 0; index < rows.length; index++) {
      const part = parts[index];
      const isThere = part >= 0 && allStarts[part] !== undefined;
      sources[index] = isThere ? allStarts[part]![rows[index]] : -1;
      ends[index] = isThere ? allEnds[part]![rows[index]] : -1;
    }
    const starts = new Int32Array(rows.length);
    for (let index = 0; index < rows.length; index++) starts[index] = ends[index] -= sources[index];
    const bytes = Buffer.allocUnsafeSlow(sizesToStarts(starts));
    const view = viewOf(bytes);
    // Prefetches, by copying each value's first byte.
    for (let index = 0; index < rows.length; index++) {
      if (ends[index] > 0) bytes[starts[index]] = views[parts[index]]!.getUint8(sources[index]);
    }
    for (let index = 0; index < rows.length; index++) {
      if (sources[index] < 0) starts[index] = ends[index] = -1;
      else {
        copyRange(views[parts[index]]!, sources[index], ends[index], view, starts[index]);
        ends[index] += starts[index];
      }
    }
    return { bytes, starts, ends };
  };
}

function numbersTaker(all: NumberColumn[]): (places: Places) => NumberColumn {
  const allValues = all.map(({ values }) => values);
  const hasWide = all.some(({ wide }) => wide);
  const hasDecimals = all.some(({ decimals }) => decimals);
  const takeWritten = all.some(({ written }) => written) && slicesTaker(all.map(({ written }) => written));
  return ({ parts, rows }) => {
    const values = new Float64Array(rows.length);
    for (let index = 0; index < rows.length; index++) {
      values[index] = parts[index] < 0 ? NaN : allValues[parts[index]][rows[index]];
    }
    const taken = new NumberColumn(all[0].type, values, undefined, hasDecimals ? new Int8Array(rows.length) : undefined);
    for (let index = 0; (hasWide || hasDecimals) && index < rows.length; index++) {
      if (parts[index] < 0) continue;
      const { wide, decimals } = all[parts[index]];
      if (decimals) taken.decimals![index] = decimals[rows[index]];
      if (wide?.has(rows[index])) taken.set(index, wide.get(rows[index])!);
    }
    if (takeWritten) taken.written = takeWritten({ parts, rows });
    return taken;
  };
}

function takerOf(all: Column[]): (places: Places) => Column {
  const [first] = all;
  if (first instanceof NumberColumn) return numbersTaker(all.map(asNumbers));
  const take = slicesTaker(all.map((column) => asText(column).slices));
  return (places) => TextColumn.fromSlices(take(places), first.type);
}

/** Rows in memory, numbered from 0, of which any can be taken. They stay in parts, so they are never held twice. */
export class HeldRows {
  length = 0;
  bytes = 0;
  parts: Batch[] = [];
  #partEnds = new Int32Array(0);
  #notedParts = new Int32Array(0);
  readonly #longParts = new Map<number, Int32Array>();
  readonly #takers: ((places: Places) => Column)[] = [];
  readonly #small: number;

  /** Up to `small` bytes the parts become one, whose text can be pointed at instead of copied. */
  constructor(small: number) {
    this.#small = small;
  }

  /** Copies the rows. All are added before any is taken. */
  add(batch: Batch): void {
    const part = Batch.join([batch]);
    const end = this.length + part.length;
    this.#partEnds = grown(this.#partEnds, this.parts.length + 1);
    this.#partEnds[this.parts.length] = end;
    this.#notedParts = grown(this.#notedParts, (end >> NOTED) + 1);
    this.#notedParts.fill(this.parts.length, ((this.length - 1) >> NOTED) + 1, (end >> NOTED) + 1);
    const sizes = sizesIfLong(part);
    if (sizes) this.#longParts.set(this.parts.length, sizes);
    this.parts.push(part);
    this.length = end;
    this.bytes += ownBytes(part);
  }

  /** Cuts equally long lists of rows into ranges, so that taking a range of each copies a bounded amount of text. */
  *ranges(lists: Int32Array[], length: number): Generator<[from: number, to: number]> {
    const places = this.#longParts.size > 0 && this.bytes > this.#small ? lists.map((rows) => this.#placesOf(rows)) : [];
    let from = 0;
    for (let index = 0, bytes = 0; places.length > 0 && index < length - 1; index++) {
      for (const { parts, rows } of places) bytes += this.#longParts.get(parts[index])?.[rows[index]] ?? 0;
      if (bytes < MOST_TAKEN) continue;
      yield [from, index + 1];
      from = index + 1;
      bytes = 0;
    }
    yield [from, length];
  }

  /** These columns of the given rows, in that order. Row -1 gives nulls. */
  take(rows: Int32Array, columns: readonly number[]): Column[] {
    if (this.parts.length > 1 && this.bytes <= this.#small) this.parts = [Batch.join(this.parts)];
    if (this.parts.length === 1) return columns.map((index) => this.parts[0].column(index).take(rows));
    const places = this.#placesOf(rows);
    return columns.map((index) =>
      (this.#takers[index] ??= takerOf(this.parts.map((part) => part.column(index))))(places),
    );
  }

  #placesOf(wanted: Int32Array): Places {
    const ends = this.#partEnds;
    const noted = this.#notedParts;
    const parts = new Int32Array(wanted.length);
    const rows = new Int32Array(wanted.length);
    for (let index = 0; index < wanted.length; index++) {
      const row = wanted[index];
      let part = row < 0 ? -1 : noted[row >> NOTED];
      while (part >= 0 && ends[part] <= row) part++;
      parts[index] = part;
      rows[index] = part > 0 ? row - ends[part - 1] : row;
    }
    return { parts, rows };
  }
}
