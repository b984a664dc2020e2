import type { Batch } from "../../data/batch.ts";
import { asNumbers } from "../../data/column.ts";
import { grown } from "../../data/grow.ts";
import { NumberColumn } from "../../data/number-column.ts";
import type { StepResources } from "./resources.ts";
import { lastColumn, mapBatches, withoutLast } from "./batches.ts";
import { newStore } from "./resources.ts";
import { Sorter } from "./sorter.ts";

const HALF = 2 ** 24;
/** The first numbers of nearby seeds are alike. */
const WARM_UP = 100;

/** Numbers from 0 up to 1 by the 48-bit generator of `drand48`, seeded and scaled as Java's is. */
export function randomNumbers(seed: number): () => number {
  const start = BigInt.asUintN(48, BigInt(seed) ^ 0x5deece66dn);
  let high = Number(start >> 24n);
  let low = Number(start & 0xffffffn);
  function next(bits: number): number {
    const product = low * 0xece66d + 0xb;
    high = (high * 0xece66d + low * 0x5de + Math.floor(product / HALF)) & (HALF - 1);
    low = product & (HALF - 1);
    return (high << (bits - 24)) | (low >>> (48 - bits));
  }
  return () => (next(26) * 2 ** 27 + next(27)) / 2 ** 53;
}

/**
 * Reservoir sampling: each row is equally likely to stay. The last column of a batch is each row's number, from 1.
 * Kettle gives each row the chance of the row before it, and returns the rows in the order of their slots in the
 * reservoir.
 */
export function reservoir(resources: StepResources, size: number, seed: number, likeKettle: boolean) {
  const random = randomNumbers(seed);
  for (let skipped = 0; skipped < WARM_UP; skipped++) random();
  const candidates = newStore(resources);
  let seated = new Float64Array(0);
  function* winners(): Generator<Batch> {
    for (const batch of candidates) {
      const [numbers, seats] = [batch.width - 2, batch.width - 1].map((index) => asNumbers(batch.column(index)).values);
      yield batch.filter((row) => seated[seats[row]] === numbers[row]);
    }
  }
  return {
    add(batch: Batch): void {
      const numbers = asNumbers(lastColumn(batch)).values;
      seated = grown(seated, Math.min(size, numbers[numbers.length - 1]));
      const seats = numbers.map((number) => {
        const chance = size / (likeKettle ? number - 1 : number);
        const seat = number <= size ? number - 1 : random() < chance ? Math.floor(size * random()) : -1;
        if (seat >= 0) seated[seat] = number;
        return seat;
      });
      const chosen = batch.append([new NumberColumn("integer", seats)]).filter((row) => seats[row] >= 0);
      if (chosen.length > 0) candidates.push(chosen);
    },
    *finish(): Generator<Batch> {
      if (!likeKettle) return yield* mapBatches(winners(), withoutLast);
      const sorter = new Sorter(resources);
      yield* mapBatches(winners(), (batch) => sorter.addBy(withoutLast(batch), lastColumn(batch)));
      yield* sorter.batches();
    },
  };
}
