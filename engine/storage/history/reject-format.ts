import { join } from "node:path";
import type { Field, FieldType } from "../../../shared/fields.ts";
import type { Cause } from "../../../shared/rejects.ts";
import type { RowSource } from "../../../shared/run.ts";
import type { Column } from "../../data/column.ts";
import { NumberColumn } from "../../data/number-column.ts";
import { joinSlices } from "../../data/slices.ts";
import { TextColumn } from "../../data/text-column.ts";
import { runFolder } from "./folder.ts";
import { asNumbers, asText } from "../../data/column.ts";
import { noSlices } from "../../data/written-text.ts";

export const rejectFiles = (run: string) => {
  const file = (ending: string) => join(runFolder(run), `rejects.${ending}`);
  return {
    rows: file("rows"),
    index: file("index.jsonl"),
    states: file("states"),
    edits: file("edits.jsonl"),
    checked: file("checked.jsonl"),
    attempts: file("attempts.jsonl"),
    loaded: file("loaded"),
    retries: file("retries.jsonl"),
    detected: file("detected"),
    keys: file("keys"),
    lock: file("changing"),
  };
};

/**
 * The rows of one rejection, as columns. For each row: its origin, its cause, its number of failures, then its own
 * values, then their `spellings`. For each failure: its kind and its value. Last, one JSON list of the kinds, which are failures without a value.
 */
export interface Block {
  step: string;
  at: number;
  size: number;
  rows: number;
  /** By cause, its number of rows. */
  counts: Record<number, number>;
  /** The positions of the columns of numbers that remember how they were written. */
  spelt?: number[];
}

/** How the numbers of a column were written, as two columns: the text, and the count of decimals. */
export function spellings({ written, decimals, length }: NumberColumn): Column[] {
  const counts = decimals ? Float64Array.from(decimals) : new Float64Array(length).fill(NaN);
  return [TextColumn.fromSlices(written ?? noSlices(Buffer.alloc(0), length)), new NumberColumn("integer", counts)];
}

/** A line of the index. A block's line is written after its rows and all that it refers to. */
export type IndexLine = { source: RowSource } | { step: string; fields: Field[] } | { cause: Cause } | { block: Block };

const bytesOf = (view: ArrayBufferView) => new Uint8Array(view.buffer, view.byteOffset, view.byteLength);

const padding = (size: number) => -size & 7;

/**
 * Each column is eight bytes a row (a number, or the start and end of some text), then the size of its tail, then the
 * tail up to a multiple of eight: the text, or the numbers that a float cannot hold, as JSON.
 */
export function encodeColumns(columns: readonly Column[]): Buffer {
  const parts = columns.flatMap((column) => {
    const withTail = (head: ArrayBufferView[], tail: Uint8Array) => [
      ...[...head, Float64Array.of(tail.length)].map(bytesOf),
      tail,
      new Uint8Array(padding(tail.length)),
    ];
    if (column instanceof TextColumn) {
      const { starts, ends, bytes } = column.hasSlices ? joinSlices([column.slices]) : column.slices;
      return withTail([starts, ends], bytes);
    }
    const wide = [...(column.wide ?? [])].map(([row, value]) => [row, String(value)]);
    return withTail([column.values], Buffer.from(JSON.stringify(wide)));
  });
  return Buffer.concat(parts);
}

/** The tail of a column of numbers that all fit a float, after its size. */
const EMPTY_TAIL = Buffer.from("[]\0\0\0\0\0\0");

/** Gives one column after another. They are views of `bytes`, which must start at a multiple of eight. */
export class ColumnReader {
  readonly #bytes: Buffer;
  #at = 0;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
  }

  next(type: FieldType, rows: number): Column {
    const bytes = this.#bytes;
    const head = bytes.byteOffset + this.#at;
    const tailStart = this.#at + rows * 8 + 8;
    const size = bytes.readDoubleLE(tailStart - 8);
    const tail = bytes.subarray(tailStart, tailStart + size);
    this.#at = tailStart + size + padding(size);
    if (type === "text" || type === "binary") {
      const [starts, ends] = [head, head + rows * 4].map((offset) => new Int32Array(bytes.buffer, offset, rows));
      return TextColumn.fromSlices({ bytes: tail, starts, ends }, type);
    }
    const column = new NumberColumn(type, new Float64Array(bytes.buffer, head, rows));
    for (const [row, text] of JSON.parse(tail.toString())) column.setWide(row, text);
    return column;
  }

  numbers(rows: number): Float64Array {
    return asNumbers(this.next("integer", rows)).values;
  }

  /** Gives a column the `spellings` that come next. */
  respell(column: NumberColumn): void {
    column.written = asText(this.next("text", column.length)).slices;
    const counts = this.numbers(column.length);
    if (!Number.isNaN(counts[0])) column.decimals = Int8Array.from(counts);
  }

  /**
   * A column of at least `rows` counts. With a row that stopped the run, version 0.1 also stored the failures of the
   * bad rows just after it, so the column may be longer than its block says.
   */
  counts(rows: number): Float64Array {
    const tailStart = this.#bytes.indexOf(EMPTY_TAIL, this.#at + rows * 8 + 8);
    return this.numbers((tailStart - 8 - this.#at) / 8);
  }
}
