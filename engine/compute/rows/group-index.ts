import { grown } from "../../data/grow.ts";
import { KeyTable } from "../../data/key-table.ts";
import type { Keys } from "../../data/keys.ts";
import { sizesToStarts } from "../../data/keys.ts";

/** The rows of group `n` are those in `rows` from `starts[n]` up to `starts[n + 1]`, in the order in which they came. */
export interface GroupedRows {
  starts: Int32Array;
  rows: Int32Array;
}

/** Notes the group of each row, and then lists the rows of each group. Rows and groups are numbered from 0. */
export class GroupIndex {
  readonly keys = new KeyTable();
  #groups = new Int32Array(0);
  #length = 0;

  /** Its memory, with that of the arrays which it has just outgrown, and those that `grouped` will make. */
  get bytes(): number {
    return (this.keys.bytes + this.#groups.byteLength) * 1.5 + this.#length * 4 + this.keys.size * 8;
  }

  /** The group of each row, or -1 if its key is to match nothing. */
  get groups(): Int32Array {
    return this.#groups.subarray(0, this.#length);
  }

  add(keys: Keys): void {
    const groups = this.keys.add(keys);
    this.#groups = grown(this.#groups, this.#length + groups.length);
    this.#groups.set(groups, this.#length);
    this.#length += groups.length;
  }

  grouped(): GroupedRows {
    const { groups } = this;
    // Each group's start is kept one place further on, where filling the group turns it into that of the next.
    const starts = new Int32Array(this.keys.size + 1);
    const next = starts.subarray(1);
    countRows(groups, next);
    const rows = new Int32Array(sizesToStarts(next));
    placeRows(groups, next, rows);
    return { starts, rows };
  }
}

function countRows(groups: Int32Array, counts: Int32Array): void {
  for (let row = 0; row < groups.length; row++) if (groups[row] >= 0) counts[groups[row]]++;
}

function placeRows(groups: Int32Array, next: Int32Array, rows: Int32Array): void {
  for (let row = 0; row < groups.length; row++) if (groups[row] >= 0) rows[next[groups[row]]++] = row;
}
