import type { Batch } from "../../data/batch.ts";
import { rowRange } from "../../data/batch.ts";
import { asNumbers, asText } from "../../data/column.ts";
import { NumberColumn } from "../../data/number-column.ts";
import { usedBytes } from "../../data/slices.ts";
import { TextColumn } from "../../data/text-column.ts";
import type { BatchStore } from "../../data/batch-store.ts";
import { MEGABYTE } from "../../data/memory.ts";
import { withPlaces } from "./by-group.ts";
import type { JoinShape, SharedTable } from "./join-table.ts";
import { JoinTable } from "./join-table.ts";
import { rangeReader } from "./neighbours.ts";
import type { StepResources } from "./resources.ts";
import { PAUSE, withoutLast } from "./batches.ts";
import { LARGEST_TABLE, MemoryReservation, newStore } from "./resources.ts";
import { Sorter } from "./sorter.ts";

const MOST_PARTITIONS = 4096;
/** The slots, links and stored key of a row, beside its columns. */
const TABLE_BYTES_OF_A_ROW = 80;

/** The memory that it takes to make a table of these rows. */
function tableBytes(batch: Batch, width: number): number {
  const text = batch.columns.reduce((sum, each) => sum + (each instanceof TextColumn ? usedBytes(each.slices) : 0), 0);
  const keys = usedBytes(asText(batch.column(width)).slices);
  return text + keys * 2 + batch.length * ((batch.width + 1) * 8 + TABLE_BYTES_OF_A_ROW);
}

/**
 * One side's rows, partitioned by the hashes of their keys. A column after the keys holds each row's position in the
 * input.
 */
class Partitions {
  rows = 0;
  readonly #sorter: Sorter;
  readonly #width: number;
  readonly #count: number;
  /** The rows of the partition before this one. Partitions are read in turn. */
  readonly before: (partition: number) => Generator<Batch>;

  constructor(resources: StepResources, width: number, count: number) {
    this.#sorter = new Sorter(resources);
    this.#width = width;
    this.#count = count;
    this.before = rangeReader(this.#sorter.batches(), width + 3);
  }

  add(batch: Batch): void {
    const hashes = asNumbers(batch.column(this.#width + 1)).values;
    const numbers = hashes.map((hash) => Math.floor(((hash >>> 0) * this.#count) / 2 ** 32));
    const column = new NumberColumn("integer", numbers);
    this.#sorter.addBy(withPlaces(batch, this.rows).append([column]), column);
    this.rows += batch.length;
  }
}

/**
 * Joins left rows to gathered right rows: in the order of the left rows, and then the right rows that matched nothing.
 * If the right rows do not fit in memory, both sides are partitioned and the result is sorted back into that order.
 * A partition that still does not fit, as when one key is very common, is joined a part at a time.
 */
export class Joiner {
  readonly #resources: StepResources;
  readonly #shape: JoinShape;
  readonly #gathered: BatchStore;
  readonly #reservation: MemoryReservation;
  #bytes = 0;
  #table: JoinTable | undefined;
  #spilled: { left: Partitions; count: number; partBytes: number } | undefined;

  constructor(resources: StepResources, shape: JoinShape) {
    this.#resources = resources;
    this.#shape = shape;
    this.#gathered = newStore(resources);
    // Less than half of it is the table of keys.
    this.#reservation = new MemoryReservation(resources, LARGEST_TABLE * 2);
    this.#table = new JoinTable(resources, shape);
  }

  /** Fills the table while the right rows are still being read, and moves them to a store if it outgrows memory. */
  gather(right: Batch): void {
    this.#bytes += tableBytes(right, this.#shape.right.length);
    if (!this.#table) return this.#gathered.push(right);
    this.#table.add(right);
    if (this.#reservation.allows(this.#table.bytes)) return;
    for (const part of this.#table.added(this.#resources.batchRows)) this.#gathered.push(part);
    this.#table = undefined;
    this.#reservation.release();
  }

  #start(): void {
    if (this.#table || this.#spilled) return;
    // The steps that gave the right rows may have freed memory since.
    if (this.#reservation.allows(this.#bytes)) {
      this.#table = new JoinTable(this.#resources, this.#shape, this.#gathered.drain());
      return;
    }
    if (this.#resources.isResumable) {
      throw new Error(
        "The rows to look in do not fit in memory, and a resumable load cannot hold its rows back. Give the run more memory (--memory)",
      );
    }
    const share = Math.min(this.#resources.memory.limit / 4, 128 * MEGABYTE);
    const partBytes = Math.max(this.#reservation.allows(share) ? share : share / 4, 1024);
    const count = Math.min(Math.ceil((this.#bytes * 1.5) / partBytes), MOST_PARTITIONS);
    this.#spilled = { left: new Partitions(this.#resources, this.#shape.left.length, count), count, partBytes };
  }

  /** As `JoinTable.worstCase`, unless the right rows are not in memory. */
  get worstCase() {
    return this.#table?.worstCase;
  }

  /** Nothing, if the right rows are not in memory: left rows are then held back, which no other thread can do. */
  share(): SharedTable | undefined {
    return this.#table?.share();
  }

  adopt(shared: SharedTable): void {
    this.#table!.adopt(shared);
  }

  *join(left: Batch): Generator<Batch> {
    this.#start();
    this.#spilled?.left.add(left);
    if (!this.#table) return;
    const matched = new Uint8Array(left.length);
    for (const { batch } of this.#table.join(left, this.#resources.batchRows, matched)) yield batch;
    this.#dropUnmatched(matched);
  }

  #dropUnmatched(matched: Uint8Array): void {
    if (this.#shape.keepsLeft) return;
    let unmatched = matched.length;
    for (let row = 0; row < matched.length; row++) unmatched -= matched[row];
    this.#resources.dropped(unmatched);
  }

  *finish(): Generator<Batch> {
    if (this.#shape.keepsRight) this.#start();
    if (this.#spilled) yield* this.#joinSpilled(this.#spilled);
    else if (this.#shape.keepsRight) yield* this.#table!.unmatched(this.#resources.batchRows);
    this.#table = undefined;
    this.#reservation.release();
  }

  *#joinSpilled({ left, count, partBytes }: { left: Partitions; count: number; partBytes: number }): Generator<Batch> {
    // An earlier part's match is final, so the last match is found as the first of the rows reversed.
    const reverses = this.#shape.only === "last";
    const shape: JoinShape = reverses ? { ...this.#shape, only: "first" } : this.#shape;
    const right = new Partitions(this.#resources, shape.right.length, count);
    for (let index = 0; index < this.#gathered.length; index++) {
      const batch = this.#gathered.at(reverses ? this.#gathered.length - 1 - index : index);
      right.add(reverses ? batch.select(rowRange(0, batch.length).reverse()) : batch);
      yield PAUSE;
    }
    this.#gathered.clear();

    const results = new Sorter(this.#resources);
    const { batchRows } = this.#resources;
    const lefts = newStore(this.#resources);
    for (let partition = 1; partition <= count; partition++) {
      const matched: Uint8Array<ArrayBuffer>[] = [];
      for (const batch of left.before(partition)) {
        lefts.push(batch);
        matched.push(new Uint8Array(batch.length));
        yield PAUSE;
      }
      for (const { parts, isLast } of inParts(right.before(partition), shape.right.length, partBytes)) {
        if (lefts.length + parts.length === 0) continue;
        const table = new JoinTable(this.#resources, shape, parts, true);
        for (let index = 0; index < lefts.length; index++) {
          const side = lefts.at(index);
          for (const { batch, rows } of table.join(side, batchRows, matched[index], isLast)) {
            results.addBy(batch, side.column(shape.left.length + 2).take(rows));
            yield PAUSE;
          }
        }
        for (const batch of shape.keepsRight ? table.unmatched(batchRows) : []) {
          const places = asNumbers(batch.column(batch.width - 2)).values.map((place) => place + left.rows);
          results.addBy(withoutLast(batch, 2), new NumberColumn("integer", places));
          yield PAUSE;
        }
      }
      for (const each of matched) this.#dropUnmatched(each);
      lefts.clear();
    }
    this.#reservation.release();
    yield* results.batches();
  }
}

/** About how many batches threads hold the results of at once, and the size of a left row. */
const BATCHES_ON_THREADS = 16;
const USUAL_ROW_BYTES = 256;

/** A thread holds all that it makes of a batch, so it may only join if no row can be multiplied beyond memory. */
export function suitsThreads(joiners: Joiner[], { memory, batchRows }: StepResources): boolean {
  let pairs = 1;
  let bytes = USUAL_ROW_BYTES;
  for (const { worstCase } of joiners) {
    if (!worstCase) return false;
    pairs *= worstCase.pairs;
    bytes += worstCase.bytes;
  }
  return pairs * bytes * batchRows * BATCHES_ON_THREADS <= memory.limit / 2;
}

function* inParts(batches: Iterable<Batch>, width: number, mostBytes: number) {
  let parts: Batch[] = [];
  let bytes = 0;
  for (const batch of batches) {
    if (bytes >= mostBytes) {
      yield { parts, isLast: false };
      parts = [];
      bytes = 0;
    }
    parts.push(batch);
    bytes += tableBytes(batch, width);
  }
  yield { parts, isLast: true };
}
