import type { FieldType } from "../../../shared/fields.ts";
import type { Batch } from "../../data/batch.ts";
import type { KeyPart, Keys } from "../../data/keys.ts";
import { PAUSE, positions } from "./batches.ts";
import type { Grouping } from "./by-group.ts";
import { byGroup } from "./by-group.ts";
import type { GroupedRows } from "./group-index.ts";
import { GroupIndex } from "./group-index.ts";
import type { Offset } from "./offsets.ts";
import { offsetWork } from "./offsets.ts";
import { inRankOrder } from "./ranks.ts";
import type { StepResources } from "./resources.ts";
import { MemoryReservation, newHeldRows, newStore } from "./resources.ts";

/** The place of each row among the grouped rows. `next` has that of each group's next row. */
function nextPlaces(groups: Int32Array, next: Int32Array): Int32Array {
  const places = new Int32Array(groups.length);
  for (let row = 0; row < groups.length; row++) places[row] = next[groups[row]]++;
  return places;
}

/** The row that is so far from each in its group, or -1. */
function otherRows({ starts, rows }: GroupedRows, groups: Int32Array, places: Int32Array, offset: number): Int32Array {
  const others = new Int32Array(groups.length);
  for (let row = 0; row < groups.length; row++) {
    const place = places[row] + offset;
    others[row] = place >= starts[groups[row]] && place < starts[groups[row] + 1] ? rows[place] : -1;
  }
  return others;
}

/** Keeps each row's group and the columns that are looked at, and answers the rows when they are given again. */
function offsetsInMemory(resources: StepResources, { offsets, types }: OffsetShape) {
  const index = new GroupIndex();
  const distances = [...new Set(offsets.map(({ offset }) => offset))];
  const columns = distances.map((distance) =>
    offsets.flatMap(({ offset, column }) => (offset === distance ? (column ?? []) : [])),
  );
  const held = columns.map((own) =>
    own.length > 0
      ? newHeldRows(
          resources,
          own.map((column) => types[column]),
        )
      : undefined,
  );

  function* answer(batch: Batch, others: Int32Array[]): Generator<Batch> {
    for (let from = 0, count; from < batch.length; from += count) {
      count = Math.min(
        ...held.map((each, at) => each?.reach(others[at].subarray(from)) ?? Infinity),
        batch.length - from,
      );
      const end = from + count;
      const rows = others.map((each) => each.subarray(from, end));
      const taken = held.map((each, at) => each?.take(rows[at]));
      const results = offsets.map(({ offset, column, result }) => {
        const at = distances.indexOf(offset);
        return result(rows[at], () => taken[at]!.column(columns[at].indexOf(column!)));
      });
      yield batch.slice(from, end).append(results);
    }
  }

  return {
    bytes: () => held.reduce((bytes, each) => bytes + (each?.bytes ?? 0), index.bytes),
    add(batch: Batch, keys: Keys) {
      index.add(keys);
      held.forEach((each, at) => each?.add(batch.with(columns[at])));
    },
    *finish(batches: Iterable<Batch>) {
      const grouped = index.grouped();
      const next = grouped.starts.slice();
      let done = 0;
      for (const batch of batches) {
        const groups = index.groups.subarray(done, (done += batch.length));
        const places = nextPlaces(groups, next);
        yield* answer(
          batch,
          distances.map((distance) => otherRows(grouped, groups, places, distance)),
        );
      }
    },
  };
}

/** Gives each row the columns of its result from `first` on. Both come in the same order, but in other batches. */
function* besideRows(rows: Iterator<Batch>, results: Iterable<Batch>, first: number): Generator<Batch> {
  let batch = PAUSE;
  let done = 0;
  for (const result of results) {
    if (result.length === 0) yield PAUSE;
    for (let from = 0, count; from < result.length; from += count, done += count) {
      if (done === batch.length) {
        batch = rows.next().value;
        done = 0;
      }
      count = Math.min(result.length - from, batch.length - done);
      const added = result.slice(from, from + count).with(positions(first, result.width));
      yield batch.slice(done, done + count).append(added.columns);
    }
  }
}

export interface OffsetShape {
  /** An offset's column may lie after these, where it is one of the ranks. */
  types: FieldType[];
  offsets: Offset[];
  /** The columns that order each group's rows. With none, they are in the order in which they arrive. */
  order: { columns: number[]; parts: KeyPart[] };
  keysOf(batch: Batch): Keys;
}

/** Sorts only the columns that are needed, by group and back again. */
function offsetsBySorting(resources: StepResources, { types, offsets, order }: OffsetShape) {
  const looked = offsets.flatMap(({ column }) => column ?? []).filter((column) => column < types.length);
  const needed = [...new Set([...looked, ...order.columns])];
  const moved = (column: number) =>
    column < types.length ? needed.indexOf(column) : column - types.length + needed.length;
  const own = offsets.map((each) => (each.column === undefined ? each : { ...each, column: moved(each.column) }));
  const grouping =
    order.columns.length > 0
      ? inRankOrder(resources, order.columns.map(moved), order.parts, offsetWork(own))
      : byGroup(resources, "together", () => offsetWork(own));
  return {
    add: (batch: Batch, keys: Keys) => [...grouping.add(batch.with(needed), keys), PAUSE],
    finish: (batches: Iterator<Batch>) => besideRows(batches, grouping.finish(), needed.length),
  };
}

/**
 * Adds offsets to rows whose groups are scattered. The rows wait in a store. Nothing is sorted if their groups are in
 * order already, and the columns that are looked at fit in memory.
 */
export function groupOffsets(resources: StepResources, shape: OffsetShape): Grouping {
  const store = newStore(resources);
  const reservation = new MemoryReservation(resources);
  const sorting = offsetsBySorting(resources, shape);
  let inMemory = shape.order.columns.length > 0 ? undefined : offsetsInMemory(resources, shape);
  return {
    *add(batch, keys) {
      store.push(batch);
      if (!inMemory) return yield* sorting.add(batch, keys);
      inMemory.add(batch, keys);
      if (reservation.allows(inMemory.bytes())) return;
      inMemory = undefined;
      reservation.release();
      for (const stored of store) yield* sorting.add(stored, shape.keysOf(stored));
    },
    *finish() {
      yield* (inMemory ?? sorting).finish(store.drain());
      inMemory = undefined;
      reservation.release();
    },
  };
}
