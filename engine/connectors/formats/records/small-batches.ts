import type { Failure } from "../../../../shared/run.ts";
import { Batch } from "../../../data/batch.ts";
import type { Reject } from "../../../data/value.ts";
import type { Marker } from "../../../sdk/markers.ts";
import type { StepRun } from "../../../sdk/step.ts";

/** A batch is small if it has less than this part of the rows that it could have. */
const SMALL_PART = 1 / 16;
const MOST_JOINED = 128;
/** Files that take long, as large ones and those on servers do, gain nothing by being joined. */
const MOST_MILLISECONDS = 50;

/**
 * Joins the batches of small files, as every later step pays for each batch. One with failing rows goes on by itself,
 * and its failures wait until the rows before it have gone.
 */
export class SmallBatches {
  readonly #run: StepRun;
  readonly #batchRows: number;
  readonly #failures: [rejected: Batch, failures: [number, Failure][]][] = [];
  #held: Batch[] = [];
  #rows = 0;
  #since = 0;

  constructor(run: StepRun, batchRows: number) {
    this.#run = run;
    this.#batchRows = batchRows;
  }

  rejecter(batch: Batch): Reject {
    const own: [number, Failure][] = [];
    return (row, failure) => {
      if (own.push([row, failure]) === 1) this.#failures.push([batch, own]);
    };
  }

  *#release(): Generator<Batch> {
    const held = this.#held;
    this.#held = [];
    this.#rows = 0;
    if (held.length > 0) yield held.length === 1 ? held[0] : Batch.join(held);
    for (const [batch, failures] of this.#failures.splice(0)) {
      const reject = this.#run.rejecter(batch);
      for (const [row, failure] of failures) reject(row, failure);
    }
  }

  async *joined(emitted: AsyncIterable<Batch | Marker>): AsyncGenerator<Batch | Marker> {
    try {
      for await (const each of emitted) {
        if (!(each instanceof Batch) || this.#failures.length > 0 || each.length >= this.#batchRows * SMALL_PART) {
          yield* this.#release();
          yield each;
          continue;
        }
        if (this.#rows + each.length > this.#batchRows) yield* this.#release();
        if (this.#held.push(each) === 1) this.#since = performance.now();
        this.#rows += each.length;
        if (this.#held.length === MOST_JOINED || performance.now() - this.#since > MOST_MILLISECONDS)
          yield* this.#release();
      }
    } catch (error) {
      yield* this.#release();
      throw error;
    }
    yield* this.#release();
  }
}
