import type { FieldType } from "../../../shared/fields.ts";
import type { Batch } from "../../data/batch.ts";
import type { Keys } from "../../data/keys.ts";
import { PAUSE } from "./batches.ts";
import type { Grouping } from "./by-group.ts";
import { byGroup } from "./by-group.ts";
import type { GroupedRows } from "./group-index.ts";
import { GroupIndex } from "./group-index.ts";
import type { Offset } from "./offsets.ts";
import { offsetWork } from "./offsets.ts";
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
function offsetsInMemory(resources: StepResources, offsets: Offset[], types: FieldType[]) {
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

/**
 * Adds offsets to rows whose groups are scattered. The rows wait in a store, and only the columns that are looked at
 * must fit in memory. If they do not, the rows are sorted by group and back again.
 */
export function groupOffsets(
  resources: StepResources,
  offsets: Offset[],
  types: FieldType[],
  keysOf: (batch: Batch) => Keys,
): Grouping {
  const store = newStore(resources);
  const reservation = new MemoryReservation(resources);
  const sorting = byGroup(resources, "together", () => offsetWork(offsets));
  let inMemory: ReturnType<typeof offsetsInMemory> | undefined = offsetsInMemory(resources, offsets, types);
  return {
    *add(batch, keys) {
      if (!inMemory) return yield* sorting.add(batch, keys);
      store.push(batch);
      inMemory.add(batch, keys);
      if (reservation.allows(inMemory.bytes())) return;
      inMemory = undefined;
      reservation.release();
      for (const stored of store.drain()) yield* [...sorting.add(stored, keysOf(stored)), PAUSE];
    },
    *finish() {
      yield* inMemory?.finish(store.drain()) ?? sorting.finish();
      inMemory = undefined;
      reservation.release();
    },
  };
}
