import { grown } from "../../../data/grow.ts";
import { BLOCK_ROWS } from "../../../data/key-table.ts";

/** Some numbers for each group, at first 0. Aggregates share one, so that a row touches one place in memory. */
export class Cells {
  /** Group by group. */
  values = new Float64Array(0);
  /** How many each group has. */
  width = 0;
  /** Only there so that `#fetch` has an effect, and is not optimised away. */
  fetched = 0;
  #deferred: ((from: number, to: number) => void)[] = [];

  /** Adds numbers to each group, before any is used, and returns the offset of the first. */
  claim(count: number): number {
    return (this.width += count) - count;
  }

  growTo(groups: number): Float64Array {
    return (this.values = grown(this.values, groups * this.width));
  }

  /** Leaves work on a batch to `settle`, which calls it for one range of rows after another. */
  defer(work: (from: number, to: number) => void): void {
    this.#deferred.push(work);
  }

  /** Does the work of all aggregates a block of rows at a time, so that the cells of a row are fetched only once. */
  settle(groups: Int32Array, count: number): void {
    const deferred = this.#deferred.splice(0);
    this.growTo(count);
    for (let from = 0; deferred.length > 0 && from < groups.length; from += BLOCK_ROWS) {
      const to = Math.min(from + BLOCK_ROWS, groups.length);
      this.#fetch(groups, from, to);
      for (const work of deferred) work(from, to);
    }
  }

  /** Prefetches: a short loop lets the processor overlap the cache misses of many rows. */
  #fetch(groups: Int32Array, from: number, to: number): void {
    const { values, width } = this;
    let sum = 0;
    for (let row = from; row < to; row++) {
      const at = Math.max(groups[row], 0) * width;
      sum += values[at] + values[at + width - 1];
    }
    this.fetched = sum;
  }

  get(group: number, offset: number): number {
    return this.values[group * this.width + offset];
  }

  /** The memory of this many of each group's numbers. */
  bytes(count: number): number {
    return (this.values.byteLength / this.width) * count;
  }
}
