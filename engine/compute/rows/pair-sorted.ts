import type { Batch } from "../../data/batch.ts";
import { compareKeys } from "../../data/keys.ts";
import type { SortedRows } from "../../data/records.ts";

/** For each pair, the row of one side's batch, or -1 where only the other side has one. */
export interface Half {
  batch: Batch;
  rows: Int32Array;
}

class Side {
  row = 0;
  current: SortedRows | undefined;
  readonly #source: Iterator<SortedRows, undefined>;

  constructor(source: Iterator<SortedRows, undefined>) {
    this.#source = source;
  }

  get left(): number {
    return (this.current?.batch.length ?? 0) - this.row;
  }

  refill(): void {
    while (this.left === 0) {
      this.current = this.#source.next().value;
      this.row = 0;
      if (!this.current) return;
    }
  }
}

/** Pairs the rows of two sorted streams by key. Where a key is repeated, its rows pair off one by one. */
export function* pairSorted(
  first: Iterator<SortedRows, undefined>,
  second: Iterator<SortedRows, undefined>,
  noRows: Batch,
): Generator<[Half, Half]> {
  const one = new Side(first);
  const other = new Side(second);
  for (one.refill(), other.refill(); one.current || other.current; one.refill(), other.refill()) {
    const ones = new Int32Array(one.left + other.left);
    const others = new Int32Array(one.left + other.left);
    const keys = one.current?.keys;
    const otherKeys = other.current?.keys;
    let count = 0;
    for (; (!keys || one.left > 0) && (!otherKeys || other.left > 0); count++) {
      const order = !keys ? 1 : !otherKeys ? -1 : compareKeys(keys, one.row, otherKeys, other.row);
      ones[count] = order <= 0 ? one.row++ : -1;
      others[count] = order >= 0 ? other.row++ : -1;
    }
    yield [
      { batch: one.current?.batch ?? noRows, rows: ones.subarray(0, count) },
      { batch: other.current?.batch ?? noRows, rows: others.subarray(0, count) },
    ];
  }
}
