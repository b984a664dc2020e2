import type { Batch } from "../../data/batch.ts";
import type { Product, StepCopy } from "./step-copy.ts";
import type { Tally } from "./tally.ts";

/** One copy of a step, with the count of its rows. */
export interface Lane {
  copy: StepCopy;
  tally: Tally;
}

type Deliver = (products: Product[], lane: Lane) => Promise<void>;

export async function collect(products: AsyncIterable<Product>): Promise<Product[]> {
  const list: Product[] = [];
  for await (const product of products) list.push(product);
  return list;
}

/** Has each of a step's copies work on a batch, and delivers their answers in the order of the batches. */
export class CopiesInTurn {
  readonly #lanes: Lane[];
  readonly #deliver: Deliver;
  readonly #underWay: { lane: Lane; products: Promise<Product[]> }[] = [];
  #turn = 0;

  constructor(lanes: Lane[], deliver: Deliver) {
    this.#lanes = lanes;
    this.#deliver = deliver;
  }

  /** Returns once a copy has started on the batch. */
  async give(batch: Batch, preparedFrom?: number): Promise<void> {
    if (this.#underWay.length === this.#lanes.length) await this.deliverOldest();
    const lane = this.#lanes[this.#turn++ % this.#lanes.length];
    lane.tally.read += batch.length;
    const products = collect(lane.copy.answer(batch, preparedFrom));
    // A failure is raised when this batch's turn comes.
    products.catch(() => {});
    this.#underWay.push({ lane, products });
  }

  /** False if no batch was under way. */
  async deliverOldest(): Promise<boolean> {
    const oldest = this.#underWay.shift();
    if (oldest) await this.#deliver(await oldest.products, oldest.lane);
    return oldest !== undefined;
  }

  async settled(): Promise<void> {
    await Promise.allSettled(this.#underWay.map(({ products }) => products));
  }
}
