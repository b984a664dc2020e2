import { Batch } from "../../data/batch.ts";
import { MEGABYTE } from "../../data/memory.ts";
import { usedBytes } from "../../data/slices.ts";
import { TextColumn } from "../../data/text-column.ts";

const MOST_JOINED = MEGABYTE;

/** Yielded in the middle of long work, so that the run can show progress and be stopped. It has no rows or columns. */
export const PAUSE = Batch.of([], new Float64Array(0));

/** Changes each batch that has rows, and passes pauses on. */
export function* mapBatches(batches: Iterable<Batch>, change: (batch: Batch) => Batch | void): Generator<Batch> {
  for (const batch of batches) yield (batch.length > 0 && change(batch)) || PAUSE;
}

export function* flatMapBatches(batches: Iterable<Batch>, change: (batch: Batch) => Iterable<Batch>): Generator<Batch> {
  for (const batch of batches) yield* batch.length > 0 ? change(batch) : [PAUSE];
}

/** Joins neighbouring batches until they have `rows` rows, as each batch costs time in every later step. */
export function* inFullBatches(batches: Iterable<Batch>, rows: number): Generator<Batch> {
  let parts: Batch[] = [];
  let count = 0;
  let bytes = 0;
  const joined = () => (parts.length > 1 ? Batch.join(parts) : parts[0]);
  for (const batch of batches) {
    if (count > 0 && (count + batch.length > rows || bytes > MOST_JOINED)) {
      yield joined();
      parts = [];
      count = bytes = 0;
    }
    parts.push(batch);
    count += batch.length;
    for (const column of batch.columns) if (column instanceof TextColumn) bytes += usedBytes(column.slices);
  }
  if (count > 0) yield joined();
}

export const positions = (from: number, to: number) => Array.from({ length: to - from }, (_, index) => from + index);

export const withoutLast = (batch: Batch, columns = 1) => batch.with(positions(0, batch.width - columns));

export const lastColumn = (batch: Batch) => batch.column(batch.width - 1);
