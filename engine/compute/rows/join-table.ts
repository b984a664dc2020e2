import type { Field } from "../../../shared/fields.ts";
import { Batch } from "../../data/batch.ts";
import { constantColumn } from "../../data/column.ts";
import type { HeldRows } from "../../data/held-rows.ts";
import { keysFromColumns } from "../../data/keys.ts";
import type { Value } from "../../data/value.ts";
import type { GroupedRows } from "./group-index.ts";
import { GroupIndex } from "./group-index.ts";
import { textRanges } from "./pieces.ts";
import type { StepResources } from "./resources.ts";
import { newHeldRows } from "./resources.ts";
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

/** Joined rows, and which row of a batch of one side each is made from. */
export interface Joined {
  batch: Batch;
  side: Batch;
  rows: Int32Array;
}

const keysAfter = (batch: Batch, width: number) => keysFromColumns(batch.column(width), batch.column(width + 1));

/** A pair's right row where the left one matches nothing. */
const BLANK = -1;

/** For each left row, the range of `GroupedRows.rows` that it has yet to be paired with. */
interface Matches {
  starts: Int32Array;
  ends: Int32Array;
  /** The first left row with pairs to come. */
  row: number;
}

/** Right rows in memory, by key. All are added before any left row is joined. */
export class JoinTable {
  readonly #shape: JoinShape;
  /** The right rows and then, once they are `#grouped`, one row that stands for no match. */
  readonly #rows: HeldRows;
  readonly #index = new GroupIndex();
  #grouped: GroupedRows | undefined;
  #matched = new Uint8Array(0);
  #none = 0;

  constructor(resources: StepResources, shape: JoinShape, parts: Iterable<Batch> = []) {
    this.#shape = shape;
    this.#rows = newHeldRows(resources);
    for (const part of parts) this.add(part);
  }

  get bytes(): number {
    return this.#rows.bytes + this.#index.bytes;
  }

  /** The rows that were added, as long as none has been joined. */
  get parts(): Batch[] {
    return this.#rows.parts;
  }

  add(right: Batch): void {
    this.#rows.add(right);
    this.#index.add(keysAfter(right, this.#shape.right.length));
  }

  #complete(): GroupedRows {
    if (this.#grouped) return this.#grouped;
    const { right, otherwise = [], keepsRight } = this.#shape;
    const types = this.parts[0]?.columns.map(({ type }) => type) ?? [
      ...right.map(({ type }) => type),
      "binary",
      "integer",
      "integer",
    ];
    const blank = types.map((type, index) => constantColumn(type, otherwise[index] ?? null, 1));
    this.#none = this.#rows.length;
    this.#rows.add(Batch.of(blank, Float64Array.of(0)));
    if (keepsRight) this.#matched = new Uint8Array(this.#none);
    return (this.#grouped = this.#index.grouped());
  }

  /**
   * Joins left rows, each with its matches in their order. `matched` marks the left rows that have matched in this
   * table or an earlier one. Unmatched left rows come out only if this table `isLast`.
   */
  *join(left: Batch, most: number, matched: Uint8Array, isLast = true): Generator<Joined> {
    const matches = this.#matchesOf(left);
    const addsBlank = this.#shape.keepsLeft && isLast;
    const size = Math.max(most, left.length) + 1;
    while (matches.row < left.length) {
      const lefts = new Int32Array(size);
      const rights = new Int32Array(size);
      const candidates = this.#candidates(matches, addsBlank, lefts, rights);
      for (const [from, to] of this.#rows.ranges([rights.subarray(0, candidates)], candidates)) {
        yield* this.#answer(left, lefts.subarray(from, to), rights.subarray(from, to), matched);
      }
    }
  }

  *#answer(left: Batch, lefts: Int32Array, rights: Int32Array, matched: Uint8Array): Generator<Joined> {
    const count = this.#sift(left, lefts, rights, matched);
    const rows = lefts.subarray(0, count);
    const batch = this.#joined(left, rows, rights.subarray(0, count));
    const repeated = positions(this.#shape.only ? this.#shape.left.length : 0, batch.width - 2);
    for (const [from, to] of textRanges(batch.with(repeated).columns, count)) {
      yield { batch: batch.slice(from, to), side: left, rows: rows.subarray(from, to) };
    }
  }

  #matchesOf(left: Batch): Matches {
    const all = this.#complete().starts;
    const { only } = this.#shape;
    const starts = this.#index.keys.find(keysAfter(left, this.#shape.left.length));
    const ends = new Int32Array(starts.length);
    for (let row = 0; row < starts.length; row++) {
      // Without a match, the range is the empty one at the start.
      const group = starts[row];
      starts[row] = all[Math.max(group, 0)];
      ends[row] = all[group + 1];
    }
    for (let row = 0; only && row < starts.length; row++) {
      if (ends[row] - starts[row] < 2) continue;
      if (only === "first") ends[row] = starts[row] + 1;
      else starts[row] = ends[row] - 1;
    }
    return { starts, ends, row: 0 };
  }

  /** Lists the next pairs with equal keys. A left row that may end up with no match gets a blank one last. */
  #candidates(matches: Matches, addsBlank: boolean, lefts: Int32Array, rights: Int32Array): number {
    const { starts, ends } = matches;
    const room = lefts.length - 1;
    const doubts = this.#shape.condition !== undefined;
    let { row } = matches;
    let count = 0;
    for (; row < starts.length && count < room; row++) {
      for (; starts[row] < ends[row] && count < room; count++) {
        lefts[count] = row;
        rights[count] = starts[row]++;
      }
      if (starts[row] < ends[row]) break;
      if (addsBlank && (doubts || ends[row] === 0)) {
        lefts[count] = row;
        rights[count++] = BLANK;
      }
    }
    matches.row = row;
    const { rows } = this.#complete();
    const none = this.#none;
    for (let pair = 0; pair < count; pair++) rights[pair] = rights[pair] === BLANK ? none : rows[rights[pair]];
    return count;
  }

  /** Moves the pairs that belong in the result to the front, and counts them. */
  #sift(left: Batch, lefts: Int32Array, rights: Int32Array, matched: Uint8Array): number {
    const { condition, only, keepsRight } = this.#shape;
    const none = this.#none;
    const holds = condition?.(this.#joined(left, lefts, rights).filter((pair) => rights[pair] !== none));
    let count = 0;
    for (let pair = 0, tested = 0; pair < lefts.length; pair++) {
      const row = lefts[pair];
      const right = rights[pair];
      if ((right === none || only) && matched[row] === 1) continue;
      if (right !== none) {
        if (holds && holds[tested++] !== 1) continue;
        matched[row] = 1;
        if (keepsRight) this.#matched[right] = 1;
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
    const found = this.#rows.take(rights, positions(0, this.#shape.right.length));
    return (isSame ? left : left.select(lefts)).with([...positions(0, width), ...found, width, width + 1]);
  }

  /** The right rows that nothing has matched, with null left values. */
  *unmatched(most: number): Generator<Joined> {
    const { left, right } = this.#shape;
    this.#complete();
    let first = 0;
    for (const side of this.parts) {
      const length = Math.min(side.length, this.#none - first);
      for (let row = 0; row < length;) {
        const all = new Int32Array(Math.min(most, length));
        let count = 0;
        for (; row < length && count < most; row++) if (this.#matched[first + row] === 0) all[count++] = row;
        const rows = all.subarray(0, count);
        const nulls = left.map(({ type }) => constantColumn(type, null, count));
        yield { batch: side.select(rows).with([...nulls, ...positions(0, right.length + 2)]), side, rows };
      }
      first += side.length;
    }
  }
}
