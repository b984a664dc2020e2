import type { Batch } from "../../data/batch.ts";
import { asNumbers } from "../../data/column.ts";
import { grown } from "../../data/grow.ts";
import type { GroupWork } from "./by-group.ts";

export interface Slots {
  /** The column with each row's slot. */
  column: number;
  /** For each slot from 0, whether a group may have only one row in it. */
  single: boolean[];
}

/** Rejects each row whose group already has one in its slot, and passes the others to `work`. */
export function withoutRepeats(work: GroupWork, slots: Slots, refuse: (batch: Batch, row: number) => void): GroupWork {
  const { single } = slots;
  let taken = new Uint8Array(0);
  return {
    ...work,
    add(batch, groups, count) {
      taken = grown(taken, count * single.length);
      const { values } = asNumbers(batch.column(slots.column));
      const repeats = new Set<number>();
      for (let row = 0; row < batch.length; row++) {
        if (values[row] < 0 || !single[values[row]]) continue;
        const cell = groups[row] * single.length + values[row];
        if (taken[cell] === 1) repeats.add(row);
        taken[cell] = 1;
      }
      if (repeats.size === 0) return work.add(batch, groups, count);
      for (const row of repeats) refuse(batch, row);
      const others = groups.filter((_, row) => !repeats.has(row));
      if (others.length > 0)
        return work.add(
          batch.filter((row) => !repeats.has(row)),
          others,
          count,
        );
    },
    bytes: () => taken.length + (work.bytes?.() ?? 0),
  };
}
