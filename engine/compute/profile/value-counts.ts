import type { FieldType } from "../../../shared/fields.ts";
import { rowRange } from "../../data/batch.ts";
import type { Column } from "../../data/column.ts";
import { columnOf, joinColumns } from "../../data/column.ts";
import { grown } from "../../data/grow.ts";
import { KeyTable } from "../../data/key-table.ts";
import type { Keys } from "../../data/keys.ts";
import { hashesOf } from "../../data/keys.ts";
import type { NumberColumn } from "../../data/number-column.ts";
import type { Slices } from "../../data/slices.ts";
import { TextColumn } from "../../data/text-column.ts";
import { randomNumbers } from "../rows/reservoir.ts";

/** How much one count of values may hold. */
export interface CountLimits {
  values: number;
  bytes: number;
}

/** A few values are kept whatever their size. */
const LEAST_VALUES = 8;

/** A number's own eight bytes. A wide one has its text, which is made longer than that. */
function numberBytes({ type, values, wide }: NumberColumn): Slices {
  // Adding zero makes one value of 0 and -0.
  const plain = type === "float" ? values.map((value) => value + 0) : values;
  const parts = [Buffer.from(plain.buffer, plain.byteOffset, plain.byteLength)];
  const starts = new Int32Array(values.length);
  const ends = new Int32Array(values.length);
  for (let row = 0; row < values.length; row++) {
    starts[row] = Number.isNaN(values[row]) ? -1 : row * 8;
    ends[row] = Number.isNaN(values[row]) ? -1 : row * 8 + 8;
  }
  let at = plain.byteLength;
  for (const [row, value] of wide ?? []) {
    const text = Buffer.from(String(value).padStart(9));
    parts.push(text);
    starts[row] = at;
    ends[row] = at += text.length;
  }
  return { bytes: parts.length > 1 ? Buffer.concat(parts) : parts[0], starts, ends };
}

/** Keys that only tell values apart, which costs far less than those that also sort. Null matches nothing. */
export function identityKeys(column: Column): Keys {
  const slices = column instanceof TextColumn ? column.slices : numberBytes(column);
  const hashes = hashesOf(slices);
  const { starts } = slices;
  for (let row = 0; row < starts.length; row++) if (starts[row] < 0) hashes[row] = NaN;
  return { bytes: slices.bytes, starts, ends: slices.ends, hashes };
}

/**
 * Counts each value of a column, in bounded memory. When there are too many, it forgets a random half of the rows so far
 * and takes half as many of those to come. So the counts are always those of a uniform sample.
 */
export class ValueCounts {
  /** The chance that a row is counted. */
  rate = 1;
  readonly #limits: CountLimits;
  readonly #random = randomNumbers(1);
  #table = new KeyTable();
  #parts: Column[];
  #counts: Float64Array = new Float64Array(16);

  constructor(type: FieldType, limits: CountLimits) {
    this.#limits = limits;
    this.#parts = [columnOf(type, [])];
  }

  get isExact(): boolean {
    return this.rate === 1;
  }

  get isFull(): boolean {
    const { size, bytes } = this.#table;
    return size > this.#limits.values || (size > LEAST_VALUES && bytes > this.#limits.bytes);
  }

  /** Each value once, in the order of `counts`. */
  get values(): Column {
    if (this.#parts.length > 1) this.#parts = [joinColumns(this.#parts)];
    return this.#parts[0];
  }

  get counts(): Float64Array {
    return this.#counts.subarray(0, this.#table.size);
  }

  /** `weights` says how many rows each value stands for, and is only for a count that is still exact. */
  add(column: Column, weights?: Float64Array): void {
    this.#count(this.isExact ? column : column.take(this.#sampledRows(column.length)), weights);
  }

  /** Halves the sample until it fits. */
  thin(): void {
    while (this.isFull) {
      const halves = this.counts.map((count) => {
        let kept = 0;
        for (let row = 0; row < count; row++) if (this.#random() < 0.5) kept++;
        return kept;
      });
      const left = rowRange(0, halves.length).filter((number) => halves[number] > 0);
      const values = this.values.take(left);
      this.rate /= 2;
      this.#table = new KeyTable();
      this.#parts = [columnOf(values.type, [])];
      this.#counts = new Float64Array(16);
      this.#count(
        values,
        halves.filter((count) => count > 0),
      );
    }
  }

  #count(column: Column, weights?: Float64Array): void {
    let known = this.#table.size;
    const numbers = this.#table.add(identityKeys(column));
    const counts = (this.#counts = grown(this.#counts, this.#table.size));
    const fresh = new Int32Array(this.#table.size - known);
    for (let row = 0, found = 0; row < numbers.length; row++) {
      const number = numbers[row];
      if (number < 0) continue;
      counts[number] += weights ? weights[row] : 1;
      if (number < known) continue;
      fresh[found++] = row;
      known++;
    }
    // A copy, so that the batch's buffer is not held on to.
    if (fresh.length > 0) this.#parts.push(joinColumns([column.take(fresh)]));
  }

  #sampledRows(length: number): Int32Array {
    const rows: number[] = [];
    const miss = Math.log(1 - this.rate);
    const gap = () => Math.floor(Math.log(1 - this.#random()) / miss);
    for (let row = gap(); row < length; row += gap() + 1) rows.push(row);
    return Int32Array.from(rows);
  }
}
