import type { Failure } from "../../../../shared/run.ts";
import { rowRange } from "../../../data/batch.ts";
import { grownBuffer } from "../../../data/grow.ts";
import { writeText } from "../../../data/slices.ts";
import { TextColumn } from "../../../data/text-column.ts";
import type { RawRecord } from "./record.ts";
import { Kind } from "./record.ts";

/** Rows as a reader found them, column by column. */
export interface RawTable {
  /** Each row's line or row in its file. */
  numbers: Float64Array;
  cells: TextColumn[];
  /** None, where the file types no value. */
  kinds: Uint8Array[];
  faults: [row: number, failure: Failure][];
}

export function partOfTable(table: RawTable, start: number, end: number): RawTable {
  if (start === 0 && end === table.numbers.length) return table;
  const rows = rowRange(start, end);
  return {
    numbers: table.numbers.subarray(start, end),
    cells: table.cells.map((column) => column.take(rows)),
    kinds: table.kinds.map((kinds) => kinds.subarray(start, end)),
    faults: table.faults.filter(([row]) => row >= start && row < end).map(([row, fault]) => [row - start, fault]),
  };
}

/** The table without some rows, of which none has a fault. */
export function withoutRows(table: RawTable, isLeftOut: (row: number) => boolean): RawTable {
  const { numbers, cells, kinds, faults } = table;
  const rows = rowRange(0, numbers.length).filter((row) => !isLeftOut(row));
  if (rows.length === numbers.length) return table;
  return {
    numbers: Float64Array.from(rows, (row) => numbers[row]),
    cells: cells.map((column) => column.take(rows)),
    kinds: kinds.map((each) => Uint8Array.from(rows, (row) => each[row])),
    faults: faults.map(([row, fault]) => [rows.indexOf(row), fault]),
  };
}

/** The rows in which some cell is not null, of a table that has no faults. */
export function withoutBlankRows(table: RawTable): RawTable {
  return withoutRows(table, (row) => table.cells.every((column) => column.isNull(row)));
}

/** No power of two, as the cells of a row would then compete for the same few places in the processor's cache. */
const MOST_ROWS = 8192 - 48;
const MOST_CELLS = 2 ** 19;
const MOST_OWN_BYTES = 2 ** 24;

/** How many rows a table should have, of which `most` may come. */
export const roomFor = (width: number, most: number) => Math.min(MOST_ROWS, Math.ceil(MOST_CELLS / width), most);

/** Makes a table whose values stay where they lie in `bytes`, but for the few that need a text of their own. */
export class TableBuilder {
  readonly bytes: Buffer;
  readonly #width: number;
  readonly #room: number;
  readonly #starts: Int32Array;
  readonly #ends: Int32Array;
  readonly #kinds: Uint8Array;
  readonly #numbers: Float64Array;
  readonly #faults: RawTable["faults"] = [];
  #own: Buffer = Buffer.alloc(0);
  #ownBytes = 0;
  #row = 0;

  constructor(bytes: Buffer, width: number, room = roomFor(width, bytes.length + 1)) {
    this.bytes = bytes;
    this.#width = width;
    this.#room = room;
    this.#starts = new Int32Array(room * width).fill(-1);
    this.#ends = new Int32Array(room * width).fill(-1);
    this.#kinds = new Uint8Array(room * width);
    this.#numbers = new Float64Array(room);
  }

  get isFull(): boolean {
    return this.#row === this.#room || this.#ownBytes >= MOST_OWN_BYTES;
  }

  /** Whether all the cells of the row in hand are null, as they are at first. */
  get isBlank(): boolean {
    for (let column = 0; column < this.#width; column++)
      if (this.#starts[column * this.#room + this.#row] >= 0) return false;
    return true;
  }

  place(column: number, start: number, end: number, kind: Kind): void {
    const cell = column * this.#room + this.#row;
    this.#starts[cell] = start;
    this.#ends[cell] = end;
    this.#kinds[cell] = kind;
  }

  put(column: number, text: string | null | undefined, kind: Kind = Kind.text): void {
    if (typeof text !== "string") return this.place(column, -1, -1, Kind.text);
    const start = this.#ownBytes;
    this.#own = grownBuffer(this.#own, start + text.length * 3, start);
    this.#ownBytes = writeText(text, this.#own, start);
    this.place(column, this.bytes.length + start, this.bytes.length + this.#ownBytes, kind);
  }

  /** Lets `change` rewrite a cell of the row in hand that lies in the bytes. It gives the cell's new end. */
  shorten(column: number, change: (bytes: Buffer, start: number, end: number) => number): void {
    const cell = column * this.#room + this.#row;
    const start = this.#starts[cell];
    if (start >= 0 && start < this.bytes.length) this.#ends[cell] = change(this.bytes, start, this.#ends[cell]);
  }

  clearRow(): void {
    for (let column = 0; column < this.#width; column++) this.put(column, null);
  }

  endRow(number: number): void {
    this.#numbers[this.#row++] = number;
  }

  /** Takes the place of the row in hand. */
  addRecord({ number, cells, kinds, fault }: RawRecord): void {
    for (let column = 0; column < this.#width; column++) this.put(column, cells[column], kinds[column]);
    if (fault) this.#faults.push([this.#row, fault]);
    this.endRow(number);
  }

  /** Puts the own texts after the part of the bytes that values lie in. Many tables may share a large document. */
  #joinedBytes(): Buffer {
    const starts = this.#starts;
    const ends = this.#ends;
    const { length } = this.bytes;
    if (length === 0) return this.#own.subarray(0, this.#ownBytes);
    let low = length;
    let high = 0;
    for (let cell = 0; cell < starts.length; cell++) {
      if (starts[cell] < 0 || starts[cell] >= length) continue;
      low = Math.min(low, starts[cell]);
      high = Math.max(high, ends[cell]);
    }
    const used = this.bytes.subarray(low, high);
    for (let cell = 0; cell < starts.length; cell++) {
      if (starts[cell] < 0) continue;
      const shift = starts[cell] < length ? low : length - used.length;
      starts[cell] -= shift;
      ends[cell] -= shift;
    }
    return Buffer.concat([used, this.#own.subarray(0, this.#ownBytes)]);
  }

  finish(): RawTable {
    const bytes = this.#ownBytes ? this.#joinedBytes() : this.bytes;
    const ranges = Array.from({ length: this.#width }, (_, at) => [at * this.#room, at * this.#room + this.#row]);
    return {
      numbers: this.#numbers.subarray(0, this.#row),
      cells: ranges.map(([from, to]) =>
        TextColumn.fromSlices({ bytes, starts: this.#starts.subarray(from, to), ends: this.#ends.subarray(from, to) }),
      ),
      kinds: ranges.map(([from, to]) => this.#kinds.subarray(from, to)),
      faults: this.#faults,
    };
  }
}

export function tableOf(records: readonly RawRecord[], width: number): RawTable {
  const builder = new TableBuilder(Buffer.alloc(0), width, records.length);
  for (const record of records) builder.addRecord(record);
  return builder.finish();
}
