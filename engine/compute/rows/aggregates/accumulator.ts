import type { Column } from "../../../data/column.ts";
import { asText } from "../../../data/column.ts";
import type { NumberType } from "../../../data/number-column.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import type { Cells } from "./cells.ts";

/** The state of one aggregate for many groups. */
export interface Accumulator {
  /**
   * Takes a value for each row, except those of group -1. A running aggregate returns its value at each. Any other may
   * defer its work until its cells are settled.
   */
  add(groups: Int32Array, count: number, column: Column): Column | void;
  /** The results of these groups. Ranges are asked for one after another, once all rows are added. */
  results?(from: number, to: number): Column;
  /** Ends a range of results before `to` if they would otherwise be too large for a batch. */
  reach?(from: number, to: number): number;
  /** The memory that it cannot spill, with that of the results if they will all be held at once. */
  bytes(withResults: boolean): number;
  close?(): void;
}

/** The groups, with -1 for each row whose value is null. */
export function skippingNulls(groups: Int32Array, column: Column): Int32Array {
  const kept = new Int32Array(groups.length);
  if (column instanceof NumberColumn) {
    const { values } = column;
    for (let row = 0; row < kept.length; row++) kept[row] = Number.isNaN(values[row]) ? -1 : groups[row];
  } else {
    const { starts } = asText(column).slices;
    for (let row = 0; row < kept.length; row++) kept[row] = starts[row] < 0 ? -1 : groups[row];
  }
  return kept;
}

function countRows(groups: Int32Array, from: number, to: number, all: Float64Array, width: number, offset: number) {
  for (let row = from; row < to; row++) if (groups[row] >= 0) all[groups[row] * width + offset]++;
}

export function counter(cells: Cells, counts: "rows" | "values", running = false): Accumulator {
  const offset = cells.claim(1);
  const totals = (from: number, to: number) => numbersOf(from, to, (group) => cells.get(group, offset), "integer");
  return {
    add(given, count, column) {
      const groups = counts === "rows" ? given : skippingNulls(given, column);
      const all = cells.growTo(count);
      const width = cells.width;
      if (running) return numbersOf(0, groups.length, (row) => ++all[groups[row] * width + offset], "integer");
      cells.defer((from, to) => countRows(groups, from, to, all, width, offset));
    },
    results: running ? undefined : totals,
    bytes: () => cells.bytes(1),
  };
}

/** A column with a number for each of a range of groups or rows. */
export function numbersOf(
  from: number,
  to: number,
  value: (group: number) => number,
  type: NumberType = "float",
): NumberColumn {
  const values = new Float64Array(to - from);
  for (let group = from; group < to; group++) values[group - from] = value(group);
  return new NumberColumn(type, values);
}
