import type { Batch } from "../../data/batch.ts";
import { rowRange } from "../../data/batch.ts";
import type { Column } from "../../data/column.ts";
import { joinColumns } from "../../data/column.ts";
import type { GroupWork } from "./by-group.ts";
import { withResults } from "./by-group.ts";

/** A new column that depends on the row some way ahead in the group, or behind if `offset` is negative. */
export interface Offset {
  offset: number;
  /** The column that is looked at. */
  column?: number;
  /** `rows` is -1 for each row whose group has no such other row. `values` gives those of the other rows. */
  result(rows: Int32Array, values: () => Column): Column;
}

/** Needs each group's rows together. It holds a batch only until the rows that it looks ahead to have come. */
export function offsetWork(offsets: Offset[]): GroupWork {
  const ahead = Math.max(0, ...offsets.map(({ offset }) => offset));
  const behind = Math.max(0, ...offsets.map(({ offset }) => -offset));
  const waiting: Batch[] = [];
  /** The groups and values of some answered rows, and from `next` on, of the waiting ones. */
  let groups = new Int32Array(0);
  let values: Column[] = [];
  let next = 0;

  function* answer(needed: number): Generator<Batch> {
    while (waiting.length > 0 && groups.length - next - waiting[0].length >= needed) {
      const batch = waiting.shift()!;
      const results = offsets.map(({ offset, result }, index) => {
        const rows = rowRange(next + offset, next + offset + batch.length);
        for (let row = 0; row < rows.length; row++) {
          if (rows[row] < 0 || rows[row] >= groups.length || groups[rows[row]] !== groups[next + row]) rows[row] = -1;
        }
        return result(rows, () => values[index].take(rows));
      });
      next += batch.length;
      yield withResults(batch, results);
    }
  }

  return {
    add(batch, added) {
      const from = Math.max(0, next - behind);
      const kept = rowRange(from, groups.length);
      values = offsets.map(({ column = batch.width - 1 }, index) =>
        kept.length > 0 ? joinColumns([values[index].take(kept), batch.column(column)]) : batch.column(column),
      );
      const all = new Int32Array(kept.length + added.length);
      all.set(groups.subarray(from));
      all.set(added, kept.length);
      groups = all;
      next -= from;
      waiting.push(batch);
      return answer(ahead);
    },
    finish: () => answer(0),
  };
}
