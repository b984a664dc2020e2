import type { Batch } from "../../data/batch.ts";
import type { Column } from "../../data/column.ts";
import { asNumbers } from "../../data/column.ts";
import { NumberColumn } from "../../data/number-column.ts";
import type { Accumulator } from "./aggregates/accumulator.ts";
import { Cells } from "./aggregates/cells.ts";
import type { GroupWork } from "./by-group.ts";
import { firstRows } from "./by-group.ts";
import { inPieces } from "./pieces.ts";
import type { StepResources } from "./resources.ts";
import { inFullBatches, positions } from "./batches.ts";
import { newStore } from "./resources.ts";

export interface Measure {
  start(resources: StepResources, cells: Cells): Accumulator;
  /** The column that it takes. */
  column: number;
  /** It takes only the rows that have this value in this column. */
  only?: { column: number; value: number };
}

export interface SummaryShape {
  /** Which rows of a group come out. `last` needs each group's rows to be together. */
  rows: "first" | "last" | "all";
  /** The columns of those rows that come before the measures. */
  kept: number[];
  measures: Measure[];
}

function groupsFor({ only }: Measure, batch: Batch, groups: Int32Array): Int32Array {
  if (!only) return groups;
  const { values } = asNumbers(batch.column(only.column));
  const chosen = new Int32Array(groups.length);
  for (let row = 0; row < chosen.length; row++) chosen[row] = values[row] === only.value ? groups[row] : -1;
  return chosen;
}

/** Adds measures of each group to one of its rows, or to all. */
export function summary(resources: StepResources, { rows, kept, measures }: SummaryShape): GroupWork {
  const cells = new Cells();
  const accumulators = measures.map((measure) => measure.start(resources, cells));
  const store = newStore(resources);
  let known = 0;
  let lastRow: Batch | undefined;

  function keepRows(batch: Batch, groups: Int32Array, count: number, running: Column[]): void {
    const own = batch.with([...kept, batch.width - 1]);
    if (rows === "all") store.push(own.append([new NumberColumn("integer", new Float64Array(groups)), ...running]));
    else if (count > known) {
      const firsts = firstRows(groups, known, count);
      if (rows === "first") return store.push(own.select(firsts));
      if (lastRow && firsts[0] === 0) store.push(lastRow);
      const lasts = firsts.subarray(firsts[0] === 0 ? 1 : 0).map((row) => row - 1);
      if (lasts.length > 0) store.push(own.select(lasts));
    }
    if (rows === "last") lastRow = own.slice(own.length - 1);
  }

  const answer = (stored: Batch, results: (Column | number)[]) =>
    stored.with([...positions(0, kept.length), ...results, kept.length]);

  function* oneRowEach(): Generator<Batch> {
    if (lastRow) store.push(lastRow);
    let end = 0;
    for (const stored of inFullBatches(store.drain(), resources.batchRows)) {
      const first = end;
      end += stored.length;
      for (let from = first; from < end;) {
        const to = Math.min(end, ...accumulators.map((each) => each.reach?.(from, end) ?? end));
        const results = accumulators.map((each) => each.results!(from, to));
        yield answer(stored.slice(from - first, to - first), results);
        from = to;
      }
    }
  }

  function* allRows(): Generator<Batch> {
    const totals = accumulators.map((each) => each.results?.(0, known));
    for (const stored of store.drain()) {
      const groups = new Int32Array(asNumbers(stored.column(kept.length + 1)).values);
      let running = kept.length + 2;
      const results = totals.map((total) => total?.take(groups) ?? running++);
      yield* inPieces(answer(stored, results));
    }
  }

  return {
    add(batch, groups, count) {
      const running = measures.flatMap(
        (measure, index) =>
          accumulators[index].add(groupsFor(measure, batch, groups), count, batch.column(measure.column)) ?? [],
      );
      cells.settle(groups, count);
      keepRows(batch, groups, count, running);
      if (rows !== "all") resources.dropped(batch.length - (count - known));
      known = count;
    },
    *finish() {
      yield* rows === "all" ? allRows() : oneRowEach();
      for (const each of accumulators) each.close?.();
    },
    bytes: () => accumulators.reduce((bytes, each) => bytes + each.bytes(rows === "all"), 0),
  };
}
