import { Batch } from "../../data/batch.ts";

/** Yielded in the middle of long work, so that the run can show progress and be stopped. It has no rows or columns. */
export const PAUSE = Batch.of([], new Float64Array(0));

/** Changes each batch that has rows, and passes pauses on. */
export function* mapBatches(batches: Iterable<Batch>, change: (batch: Batch) => Batch | void): Generator<Batch> {
  for (const batch of batches) yield (batch.length > 0 && change(batch)) || PAUSE;
}

export function* flatMapBatches(batches: Iterable<Batch>, change: (batch: Batch) => Iterable<Batch>): Generator<Batch> {
  for (const batch of batches) yield* batch.length > 0 ? change(batch) : [PAUSE];
}

export const positions = (from: number, to: number) => Array.from({ length: to - from }, (_, index) => from + index);

export const withoutLast = (batch: Batch, columns = 1) => batch.with(positions(0, batch.width - columns));

export const lastColumn = (batch: Batch) => batch.column(batch.width - 1);
