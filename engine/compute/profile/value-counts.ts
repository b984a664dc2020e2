import type { FieldType } from "../../../shared/fields.ts";
import type { Column } from "../../data/column.ts";
import { columnOf, joinColumns } from "../../data/column.ts";
import { usedBytes } from "../../data/slices.ts";
import { TextColumn } from "../../data/text-column.ts";
import { randomNumbers } from "../rows/reservoir.ts";
import { fingerprintsOf } from "./fingerprints.ts";
import { Tally } from "./tally.ts";

/** How much one count of values may hold. */
export interface CountLimits {
  values: number;
  bytes: number;
}

/** A few values are kept whatever their size. */
const LEAST_VALUES = 8;

function bytesOf(column: Column): number {
  if (column instanceof TextColumn) return usedBytes(column.slices);
  return column.wide ? usedBytes(column.wide) : 0;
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
  readonly #tally = new Tally();
  #parts: Column[];
  #bytes = 0;
  #counts: Float64Array | undefined;

  constructor(type: FieldType, limits: CountLimits) {
    this.#limits = limits;
    this.#parts = [columnOf(type, [])];
  }

  get isExact(): boolean {
    return this.rate === 1;
  }

  get isFull(): boolean {
    const { size } = this.#tally;
    return size > this.#limits.values || (size > LEAST_VALUES && this.#bytes > this.#limits.bytes);
  }

  /** Each value once, in the order of `counts`. */
  get values(): Column {
    if (this.#parts.length > 1) this.#parts = [joinColumns(this.#parts)];
    return this.#parts[0];
  }

  get counts(): Float64Array {
    return (this.#counts ??= this.#tally.counts);
  }

  /** `weights` says how many rows each value stands for, and is only for a count that is still exact. */
  add(column: Column, weights?: Float64Array): void {
    this.#count(this.isExact ? column : column.take(this.#sampledRows(column.length)), weights);
  }

  /** Halves the sample until it fits. */
  thin(): void {
    while (this.isFull) {
      const { counts } = this;
      const left: number[] = [];
      const halves: number[] = [];
      for (let number = 0; number < counts.length; number++) {
        let kept = 0;
        for (let row = 0; row < counts[number]; row++) if (this.#random() < 0.5) kept++;
        if (kept === 0) continue;
        left.push(number);
        halves.push(kept);
      }
      const values = this.values.take(new Int32Array(left));
      this.rate /= 2;
      this.#tally.clear();
      this.#parts = [columnOf(values.type, [])];
      this.#bytes = 0;
      this.#count(values, new Float64Array(halves));
    }
  }

  #count(column: Column, weights?: Float64Array): void {
    const fresh = this.#tally.add(fingerprintsOf(column), weights);
    this.#counts = undefined;
    if (fresh.length === 0) return;
    // A copy, so that the batch's buffer is not held on to.
    const part = joinColumns([column.take(new Int32Array(fresh))]);
    this.#parts.push(part);
    this.#bytes += bytesOf(part);
  }

  #sampledRows(length: number): Int32Array {
    const rows: number[] = [];
    const miss = Math.log(1 - this.rate);
    const gap = () => Math.floor(Math.log(1 - this.#random()) / miss);
    for (let row = gap(); row < length; row += gap() + 1) rows.push(row);
    return new Int32Array(rows);
  }
}
