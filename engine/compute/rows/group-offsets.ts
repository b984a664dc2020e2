import type { Batch } from "../../data/batch.ts";
import type { HeldRows } from "../../data/held-rows.ts";
import type { Keys } from "../../data/keys.ts";
import { flatMapBatches, PAUSE } from "./batches.ts";
import type { Grouping } from "./by-group.ts";
import { byGroup } from "./by-group.ts";
import { GroupIndex } from "./group-index.ts";
import type { Offset } from "./offsets.ts";
import { offsetWork } from "./offsets.ts";
import type { StepResources } from "./resources.ts";
import { MemoryReservation, newHeldRows, newStore } from "./resources.ts";

/** For rows that are asked about in their order: where each offset's other row is, or -1 if the group has none. */
function otherRowFinder(index: GroupIndex, offsets: Offset[]): (count: number) => Int32Array[] {
  const { starts, rows } = index.grouped();
  const next = starts.slice();
  let done = 0;
  return (count) => {
    const groups = index.groups.subarray(done, (done += count));
    const places = new Int32Array(count);
    for (let row = 0; row < count; row++) places[row] = next[groups[row]]++;
    return offsets.map(({ offset }) => {
      const others = new Int32Array(count);
      for (let row = 0; row < count; row++) {
        const place = places[row] + offset;
        others[row] = place >= starts[groups[row]] && place < starts[groups[row] + 1] ? rows[place] : -1;
      }
      return others;
    });
  };
}

/**
 * Adds offsets to rows whose groups are scattered. The rows wait in a store, and only the columns that are looked at
 * must fit in memory. If they do not, the rows are sorted by group and back again.
 */
export function groupOffsets(resources: StepResources, offsets: Offset[], keysOf: (batch: Batch) => Keys): Grouping {
  const store = newStore(resources);
  const reservation = new MemoryReservation(resources);
  const looked = [...new Set(offsets.flatMap(({ column }) => column ?? []))];
  let held: { index: GroupIndex; values: HeldRows } | undefined = { index: new GroupIndex(), values: newHeldRows(resources) };
  const sorting = byGroup(resources, "together", () => offsetWork(offsets));

  function* fromMemory(index: GroupIndex, values: HeldRows): Generator<Batch> {
    const findOthers = otherRowFinder(index, offsets);
    for (const batch of store.drain()) {
      const others = findOthers(batch.length);
      for (const [from, to] of values.ranges(others, batch.length)) {
        const results = offsets.map(({ column, result }, at) =>
          result(others[at].subarray(from, to), { take: (rows) => values.take(rows, [looked.indexOf(column!)])[0] }),
        );
        yield batch.slice(from, to).append(results);
      }
    }
  }

  return {
    *add(batch, keys) {
      if (!held) return yield* sorting.add(batch, keys);
      store.push(batch);
      held.index.add(keys);
      held.values.add(batch.with(looked));
      if (reservation.allows(held.index.bytes + held.values.bytes)) return;
      held = undefined;
      reservation.release();
      yield* flatMapBatches(store.drain(), (stored) => [...sorting.add(stored, keysOf(stored)), PAUSE]);
    },
    *finish() {
      yield* held ? fromMemory(held.index, held.values) : sorting.finish();
      held = undefined;
      reservation.release();
    },
  };
}
