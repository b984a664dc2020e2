import type { Batch } from "../../data/batch.ts";
import { originRange } from "../../data/batch.ts";
import type { Column } from "../../data/column.ts";
import { asText } from "../../data/column.ts";
import { KeyTable } from "../../data/key-table.ts";
import type { Keys } from "../../data/keys.ts";
import { NumberColumn } from "../../data/number-column.ts";
import type { Slices } from "../../data/slices.ts";
import { TextColumn } from "../../data/text-column.ts";
import { keyChanges } from "./neighbours.ts";
import type { StepResources } from "./resources.ts";
import { lastColumn, mapBatches, PAUSE, positions, withoutLast } from "./batches.ts";
import { MemoryReservation } from "./resources.ts";
import { Sorter } from "./sorter.ts";

/**
 * Work on some whole groups, whose rows come in their order. The last column of a batch is each row's place in the
 * input. What the work gives must end with that column too, and be in its order.
 */
export interface GroupWork {
  /** Groups are numbered from 0 as they first appear, and `count` have so far. */
  add(batch: Batch, groups: Int32Array, count: number): Iterable<Batch> | void;
  finish?(): Iterable<Batch>;
  /** The memory that it holds and cannot spill. */
  bytes?(): number;
}

export interface Grouping {
  add(batch: Batch, keys: Keys): Iterable<Batch>;
  finish(): Iterable<Batch>;
}

/**
 * - `neighbours`: a group ends where the key changes.
 * - `anywhere`: rows with one key are one group, wherever they are.
 * - `together`: likewise, but the work gets each group's rows one after another.
 */
export type GroupsAre = "neighbours" | "anywhere" | "together";

export const withPlaces = (batch: Batch, first: number) =>
  batch.append([new NumberColumn("integer", originRange(first, batch.length))]);

/** Inserts columns before a batch's last one, which holds the rows' positions in the input. */
export const withResults = (batch: Batch, results: Column[]) =>
  batch.with([...positions(0, batch.width - 1), ...results, batch.width - 1]);

function byNeighbours(start: () => GroupWork) {
  const changesOf = keyChanges();
  let work: GroupWork | undefined;
  let count = 0;
  function feed(batch: Batch, changes: Uint8Array): Iterable<Batch> {
    const groups = new Int32Array(batch.length);
    for (let row = 0; row < groups.length; row++) groups[row] = (count += changes[row]) - 1;
    return (work ??= start()).add(batch, groups, count) ?? [];
  }
  function* finish() {
    yield* work?.finish?.() ?? [];
    work = undefined;
    count = 0;
  }
  return {
    finish,
    *add(batch: Batch, keys: Slices) {
      const changes = changesOf(keys);
      const lastChange = changes.lastIndexOf(1);
      if (lastChange > 0) yield* feed(batch.slice(0, lastChange), changes);
      if (lastChange >= 0) yield* finish();
      const open = Math.max(lastChange, 0);
      yield* feed(batch.slice(open), changes.subarray(open));
    },
  };
}

/**
 * Groups are kept in a table until memory runs out. Rows of later groups are then sorted by key and worked on as
 * neighbours, and the results are sorted back into place. Either way a group's rows are seen once and in order.
 */
function byKey(resources: StepResources, start: () => GroupWork, usesTable: boolean): Grouping {
  const reservation = new MemoryReservation(resources);
  let table = new KeyTable();
  let work = usesTable ? start() : undefined;
  let full = !usesTable;
  let late: { rows: Sorter; results: Sorter } | undefined;
  const give = (results: Batch) => (late ? late.results.addBy(results, lastColumn(results)) : results);
  return {
    *add(batch, keys) {
      let groups = full ? table.find(keys) : table.add(keys);
      let known = batch;
      if (groups.includes(-1)) {
        const all = groups;
        const rest = batch.append([TextColumn.fromSlices(keys, "binary")]).filter((row) => all[row] < 0);
        late ??= { rows: new Sorter(resources), results: new Sorter(resources) };
        late.rows.add(withoutLast(rest), asText(lastColumn(rest)).slices);
        known = batch.filter((row) => all[row] >= 0);
        groups = all.filter((group) => group >= 0);
      }
      if (!work || known.length === 0) return;
      yield* mapBatches(work.add(known, groups, table.size) ?? [], give);
      // Arrays grow by doubling, so twice the size must fit.
      full ||= !reservation.allows((table.bytes + (work.bytes?.() ?? 0)) * 2);
    },
    *finish() {
      table = new KeyTable();
      yield* mapBatches(work?.finish?.() ?? [], give);
      work = undefined;
      reservation.release();
      if (!late) return;
      const neighbours = byNeighbours(start);
      for (const { batch, keys } of late.rows.sorted()) {
        yield* mapBatches(batch.length > 0 ? neighbours.add(batch, keys) : [], give);
        yield PAUSE;
      }
      yield* mapBatches(neighbours.finish(), give);
      yield* late.results.batches();
    },
  };
}

/**
 * Runs `GroupWork` group by group in bounded memory. Results come in the order of the input rows that they stand for.
 */
export function byGroup(resources: StepResources, groupsAre: GroupsAre, start: () => GroupWork): Grouping {
  const inner = groupsAre === "neighbours" ? byNeighbours(start) : byKey(resources, start, groupsAre === "anywhere");
  let place = 0;
  return {
    add(batch, keys) {
      const placed = withPlaces(batch, place);
      place += batch.length;
      return mapBatches(inner.add(placed, keys), withoutLast);
    },
    finish: () => mapBatches(inner.finish(), withoutLast),
  };
}

/** The rows at which groups first appear, if `known` groups appeared before. */
export function firstRows(groups: Int32Array, known: number, count: number): Int32Array {
  const rows = new Int32Array(count - known);
  for (let row = 0, next = known; next < count; row++) if (groups[row] === next) rows[next++ - known] = row;
  return rows;
}
