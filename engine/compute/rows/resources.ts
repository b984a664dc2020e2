import type { FieldType } from "../../../shared/fields.ts";
import { Batch } from "../../data/batch.ts";
import { constantColumn } from "../../data/column.ts";
import type { Value } from "../../data/value.ts";
import { BatchStore } from "../../data/batch-store.ts";
import { HeldRows } from "../../data/held-rows.ts";
import type { MemoryBudget } from "../../data/memory.ts";
import { MEGABYTE } from "../../data/memory.ts";
import type { PlanContext, StepRun } from "../../sdk/step.ts";

/**
 * What sorting, grouping and joining need of their step: memory, spill files, the count of dropped rows, and the batch
 * size.
 */
export interface StepResources extends Pick<StepRun, "memory" | "spill" | "dropped" | "isResumable"> {
  batchRows: number;
}

export const resourcesOf = (
  { memory, spill, dropped, isResumable }: StepRun,
  { batchRows }: PlanContext,
): StepResources => ({
  memory,
  spill,
  dropped,
  isResumable,
  batchRows,
});

/** Rows that are only read in order are nearly as fast from disk, so they leave half of the budget to tables. */
export const spareMemory = ({ memory }: StepResources) => memory.account(memory.limit / 2);

export const newStore = (resources: StepResources) => new BatchStore(spareMemory(resources), resources.spill());

/** Row -1 has the values of `blank`, and nulls beyond them. */
export function newHeldRows(
  { memory }: StepResources,
  types: FieldType[],
  blank: Value[] = [],
  mayBeShared = false,
): HeldRows {
  const columns = types.map((type, index) => constantColumn(type, blank[index] ?? null, 1));
  return new HeldRows(Batch.of(columns, Float64Array.of(0)), Math.min(memory.limit / 64, 16 * MEGABYTE), mayBeShared);
}

/** Tables address their bytes with 31 bits. */
export const LARGEST_TABLE = 1024 * MEGABYTE;

/**
 * Reserves memory for a structure that grows. A small amount is always granted, so that other steps cannot starve it.
 */
export class MemoryReservation {
  readonly #memory: MemoryBudget;
  readonly #least: number;
  #reserved = 0;

  constructor({ memory }: StepResources, most = LARGEST_TABLE) {
    this.#memory = memory.account(Math.min(memory.limit * 0.75, most));
    this.#least = Math.min(memory.limit / 16, 8 * MEGABYTE);
  }

  /** Grows the reservation to `bytes` in all, and tells whether that was granted. */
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
