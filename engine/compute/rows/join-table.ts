import type { Field } from "../../../shared/fields.ts";
import { Batch } from "../../data/batch.ts";
import { constantColumn } from "../../data/column.ts";
import { KeyTable } from "../../data/key-table.ts";
import { keysFromColumns } from "../../data/keys.ts";
import type { Value } from "../../data/value.ts";
import { textRanges } from "./pieces.ts";
import { positions } from "./batches.ts";

/** Rows of both sides, and joined rows, have two key columns after their fields. Other columns may follow. */
export interface JoinShape {
  left: readonly Field[];
  right: readonly Field[];
  /** Whether rows of a side that match nothing come out too. */
  keepsLeft: boolean;
  keepsRight: boolean;
  /** A left row matches only this one of the right rows with its key. */
  only?: "first" | "last";
  /** The right values of a left row that matches nothing, if not null. */
  otherwise?: Value[];
  /** Which joined rows really match. */
  condition?(joined: Batch): ArrayLike<number>;
}

/** Joined rows, and which row of a side each is made from. */
export interface Joined {
  batch: Batch;
  rows: Int32Array;
}

const keysAfter = (batch: Batch, width: number) => keysFromColumns(batch.column(width), batch.column(width + 1));

/** Right rows in memory, by key. */
export class JoinTable {
  /** The right rows, and then one row that stands for no match. */
  readonly rows: Batch;
  readonly #shape: JoinShape;
  readonly #keys = new KeyTable();
  readonly #firstOfKey: Int32Array;
  readonly #next: Int32Array;
  readonly #matched: Uint8Array;
  readonly #none: number;

  constructor(shape: JoinShape, parts: Batch[]) {
    const { right, otherwise = [], only } = shape;
    const types = parts[0]?.columns.map(({ type }) => type) ?? [
      ...right.map(({ type }) => type),
      "binary",
      "integer",
      "integer",
    ];
    const blank = types.map((type, index) => constantColumn(type, otherwise[index] ?? null, 1));
    this.#shape = shape;
    this.rows = Batch.join([...parts, Batch.of(blank, Float64Array.of(0))]);
    this.#none = this.rows.length - 1;
    const numbers = this.#keys.add(keysAfter(this.rows, right.length));
    this.#firstOfKey = new Int32Array(this.#keys.size).fill(-1);
    this.#next = new Int32Array(this.#none);
    this.#matched = new Uint8Array(this.#none + 1);
    for (let row = this.#none - 1; row >= 0; row--) {
      if (numbers[row] < 0) continue;
      const later = this.#firstOfKey[numbers[row]];
      this.#next[row] = only ? -1 : later;
      if (later < 0 || only !== "last") this.#firstOfKey[numbers[row]] = row;
    }
  }

  /**
   * Joins left rows, each with its matches in their order. `matched` marks the left rows that have matched in this
   * table or an earlier one. Unmatched left rows come out only if this table `isLast`.
   */
  *join(left: Batch, most: number, matched: Uint8Array, isLast = true): Generator<Joined> {
    const numbers = this.#keys.find(keysAfter(left, this.#shape.left.length));
    const addsBlank = this.#shape.keepsLeft && isLast;
    const size = Math.max(most, left.length) + 1;
    const cursor = { row: 0, right: -1 };
    while (cursor.row < left.length) {
      const lefts = new Int32Array(size);
      const rights = new Int32Array(size);
      const candidates = this.#candidates(numbers, cursor, addsBlank, lefts, rights);
      const count = this.#sift(left, lefts.subarray(0, candidates), rights.subarray(0, candidates), matched);
      const rows = lefts.subarray(0, count);
      const batch = this.#joined(left, rows, rights.subarray(0, count));
      const repeated = positions(this.#shape.only ? this.#shape.left.length : 0, batch.width - 2);
      for (const [from, to] of textRanges(batch.with(repeated).columns, count)) {
        yield { batch: batch.slice(from, to), rows: rows.subarray(from, to) };
      }
    }
  }

  /** Lists pairs with equal keys from the cursor on. A left row that may end up with no match gets a blank one last. */
  #candidates(
    numbers: Int32Array,
    cursor: { row: number; right: number },
    addsBlank: boolean,
    lefts: Int32Array,
    rights: Int32Array,
  ): number {
    const first = this.#firstOfKey;
    const next = this.#next;
    const room = lefts.length - 1;
    const doubts = this.#shape.condition !== undefined;
    let { row, right } = cursor;
    let count = 0;
    for (; row < numbers.length && count < room; row++) {
      if (right < 0 && numbers[row] >= 0) right = first[numbers[row]];
      for (; right >= 0 && count < room; right = next[right]) {
        lefts[count] = row;
        rights[count++] = right;
      }
      if (right >= 0) break;
      if (addsBlank && (doubts || numbers[row] < 0)) {
        lefts[count] = row;
        rights[count++] = this.#none;
      }
    }
    Object.assign(cursor, { row, right });
    return count;
  }

  /** Moves the pairs that belong in the result to the front, and counts them. */
  #sift(left: Batch, lefts: Int32Array, rights: Int32Array, matched: Uint8Array): number {
    const { condition, only } = this.#shape;
    const none = this.#none;
    const holds = condition?.(this.#joined(left, lefts, rights).filter((pair) => rights[pair] !== none));
    let count = 0;
    for (let pair = 0, tested = 0; pair < lefts.length; pair++) {
      const row = lefts[pair];
      const right = rights[pair];
      if ((right === none || only) && matched[row] === 1) continue;
      if (right !== none) {
        if (holds && holds[tested++] !== 1) continue;
        matched[row] = this.#matched[right] = 1;
      }
      lefts[count] = row;
      rights[count++] = right;
    }
    return count;
  }

  #joined(left: Batch, lefts: Int32Array, rights: Int32Array): Batch {
    const width = this.#shape.left.length;
    let isSame = lefts.length === left.length;
    for (let row = 0; isSame && row < lefts.length; row++) isSame = lefts[row] === row;
    const found = this.#shape.right.map((_, index) => this.rows.column(index).take(rights));
    return (isSame ? left : left.select(lefts)).with([...positions(0, width), ...found, width, width + 1]);
  }

  /** The right rows that nothing has matched, with null left values. */
  *unmatched(most: number): Generator<Joined> {
    const { left, right } = this.#shape;
    for (let row = 0; row < this.#none;) {
      const all = new Int32Array(most);
      let count = 0;
      for (; row < this.#none && count < most; row++) if (this.#matched[row] === 0) all[count++] = row;
      const rows = all.subarray(0, count);
      const nulls = left.map(({ type }) => constantColumn(type, null, count));
      yield { batch: this.rows.select(rows).with([...nulls, ...positions(0, right.length + 2)]), rows };
    }
  }
}
