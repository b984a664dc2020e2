import type { Batch } from "../../data/batch.ts";
import { originRange, rowRange } from "../../data/batch.ts";
import type { BatchStore } from "../../data/batch-store.ts";
import type { Column } from "../../data/column.ts";
import { asNumbers } from "../../data/column.ts";
import { grown } from "../../data/grow.ts";
import { KeyTable } from "../../data/key-table.ts";
import { keysOf } from "../../data/keys.ts";
import { NumberColumn } from "../../data/number-column.ts";
import type { StepResources } from "./resources.ts";
import { lastColumn, mapBatches, withoutLast } from "./batches.ts";
import { newStore } from "./resources.ts";
import { Sorter } from "./sorter.ts";

const SUPERSEDED = 1;
const MERGED = 2;

export interface OrderedRows {
  batch: Batch;
  /** Whether a later input row has the same member and date, and so supersedes this one. */
  isSuperseded: (row: number) => boolean;
  /** Whether it is superseded only because the table cannot tell the two dates apart. */
  isMerged: (row: number) => boolean;
  /** Each row's place in the input. */
  places: Column;
}

/**
 * Holds the rows of members, and gives each member's in the order of their dates, the last of one date first. A member's
 * rows only swap places among themselves, so input that is in order stays as it is and is never sorted. The rows spill;
 * the members' keys and about 35 bytes for each row stay in memory.
 */
export class HistoryOrder {
  readonly #resources: StepResources;
  readonly #store: BatchStore;
  #table = new KeyTable();
  #members = new Int32Array(0);
  #dates = new Float64Array(0);
  #exactDates = new Float64Array(0);
  /** Set once rows are known to leave their order. */
  #results: Sorter | undefined;

  constructor(resources: StepResources) {
    this.#resources = resources;
    this.#store = newStore(resources);
  }

  /** Of rows with the same `dates`, the last is the one with the latest `exactDates`. */
  add(batch: Batch, keys: Column[], dates: Column, exactDates: Column): void {
    const { rows } = this.#store;
    const total = rows + batch.length;
    this.#members = grown(this.#members, total);
    this.#dates = grown(this.#dates, total);
    this.#exactDates = grown(this.#exactDates, total);
    this.#members.set(this.#table.add(keysOf(keys, keys, batch.length)), rows);
    this.#dates.set(asNumbers(dates).values, rows);
    this.#exactDates.set(asNumbers(exactDates).values, rows);
    this.#store.push(batch);
  }

  /** Gives the rows once. Batches without rows are pauses. */
  *ordered(): Generator<OrderedRows> {
    const { turns, superseded } = this.#arrange();
    let batches: Iterable<Batch> = this.#withPlaces();
    if (turns.some((turn, place) => turn !== place)) {
      this.#results = new Sorter(this.#resources);
      batches = this.#sorted(batches, turns);
    }
    for (const batch of batches) {
      if (batch.length === 0) {
        yield {
          batch,
          places: new NumberColumn("integer", batch.origins),
          isSuperseded: () => false,
          isMerged: () => false,
        };
        continue;
      }
      const places = asNumbers(lastColumn(batch));
      yield {
        batch: withoutLast(batch),
        places,
        isSuperseded: (row) => superseded[places.values[row]] > 0,
        isMerged: (row) => superseded[places.values[row]] === MERGED,
      };
    }
  }

  /** Takes results, whose last column holds their places. Gives them back if they need not wait for `rest`. */
  answer(results: Batch): Batch | void {
    if (!this.#results) return withoutLast(results);
    this.#results.addBy(withoutLast(results), lastColumn(results));
  }

  /** The results that had to wait, in the order of the input. */
  rest(): Iterable<Batch> {
    return this.#results?.batches() ?? [];
  }

  *#withPlaces(): Generator<Batch> {
    for (let place = 0, batch; (batch = this.#store.shift()); place += batch.length) {
      yield batch.append([new NumberColumn("integer", originRange(place, batch.length))]);
    }
  }

  *#sorted(batches: Iterable<Batch>, turns: Int32Array): Generator<Batch> {
    const sorter = new Sorter(this.#resources);
    yield* mapBatches(batches, (batch) => {
      const own = asNumbers(lastColumn(batch)).values.map((place) => turns[place]);
      sorter.addBy(batch, new NumberColumn("integer", own));
    });
    yield* sorter.batches();
  }

  /** By each row's place in the input: when its turn is, and whether it is superseded. */
  #arrange(): { turns: Int32Array; superseded: Uint8Array } {
    const count = this.#store.rows;
    const turns = rowRange(0, count);
    const superseded = new Uint8Array(count);
    const firsts = new Int32Array(this.#table.size).fill(-1);
    const nexts = new Int32Array(count);
    this.#table = new KeyTable();
    for (let place = count - 1; place >= 0; place--) {
      nexts[place] = firsts[this.#members[place]];
      firsts[this.#members[place]] = place;
    }
    const dates = this.#dates;
    const exact = this.#exactDates;
    for (const first of firsts) {
      if (nexts[first] < 0) continue;
      const places: number[] = [];
      for (let place = first; place >= 0; place = nexts[place]) places.push(place);
      const inOrder = places.toSorted((a, b) => dates[a] - dates[b] || exact[b] - exact[a] || b - a);
      for (const [at, place] of inOrder.entries()) {
        turns[place] = places[at];
        if (at === 0 || dates[inOrder[at - 1]] !== dates[place]) continue;
        superseded[place] = exact[inOrder[at - 1]] === exact[place] ? SUPERSEDED : MERGED;
      }
    }
    return { turns, superseded };
  }
}
