import { Batch } from "../../data/batch.ts";
import { BatchStore } from "../../data/batch-store.ts";
import type { MemoryBudget } from "../../data/memory.ts";
import { MEGABYTE } from "../../data/memory.ts";
import type { PlanContext, StepRun } from "../../sdk/step.ts";

/** Where a step may keep rows, and how many it should give at once. */
export interface Room extends Pick<StepRun, "memory" | "spill" | "dropped"> {
  batchRows: number;
}

export const roomOf = ({ memory, spill, dropped }: StepRun, { batchRows }: PlanContext): Room => ({
  memory,
  spill,
  dropped,
  batchRows,
});

/** Rows that are only read in order are nearly as fast from disk, so they leave half of the budget to tables. */
export const spareMemory = ({ memory }: Room) => memory.account(memory.limit / 2);

export const newStore = (room: Room) => new BatchStore(spareMemory(room), room.spill());

/** Tables address their bytes with 31 bits. */
const LARGEST_TABLE = 1024 * MEGABYTE;

/** The memory of something that grows. It may always have a little, so that other steps cannot starve it. */
export class Allowance {
  readonly #memory: MemoryBudget;
  readonly #least: number;
  #reserved = 0;

  constructor({ memory }: Room) {
    this.#memory = memory.account(Math.min(memory.limit * 0.75, LARGEST_TABLE));
    this.#least = Math.min(memory.limit / 16, 8 * MEGABYTE);
  }

  /** Whether it may hold this much in all. */
  allows(bytes: number): boolean {
    if (bytes <= this.#reserved) return true;
    if (!this.#memory.reserve(bytes - this.#reserved)) return bytes <= this.#least;
    this.#reserved = bytes;
    return true;
  }

  release(): void {
    this.#memory.release();
    this.#reserved = 0;
  }
}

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
