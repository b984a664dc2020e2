import type { Batch } from "../../data/batch.ts";
import type { Product, StepCopy } from "./step-copy.ts";
import type { RowCounts } from "./row-counts.ts";

/** One copy of a step, with the count of its rows. */
export interface StepInstance {
  copy: StepCopy;
  rowCounts: RowCounts;
}

type Deliver = (products: Product[], instance: StepInstance) => Promise<void>;

export async function collect(products: AsyncIterable<Product>): Promise<Product[]> {
  const list: Product[] = [];
  for await (const product of products) list.push(product);
  return list;
}

/** Has each of a step's copies work on a batch, and delivers their answers in the order of the batches. */
export class CopiesInTurn {
  readonly #instances: StepInstance[];
  readonly #deliver: Deliver;
  readonly #underWay: { instance: StepInstance; products: Promise<Product[]> }[] = [];
  #turn = 0;

  constructor(instances: StepInstance[], deliver: Deliver) {
    this.#instances = instances;
    this.#deliver = deliver;
  }

  /** Returns once a copy has started on the batch. */
  async give(batch: Batch, preparedFrom?: number): Promise<void> {
    if (this.#underWay.length === this.#instances.length) await this.deliverOldest();
    const instance = this.#instances[this.#turn++ % this.#instances.length];
    instance.rowCounts.read += batch.length;
    const products = collect(instance.copy.answer(batch, preparedFrom));
    // A failure is raised when this batch's turn comes.
    products.catch(() => {});
    this.#underWay.push({ instance, products });
  }

  /** False if no batch was under way. */
  async deliverOldest(): Promise<boolean> {
    const oldest = this.#underWay.shift();
    if (oldest) await this.#deliver(await oldest.products, oldest.instance);
    return oldest !== undefined;
  }

  async settled(): Promise<void> {
    await Promise.allSettled(this.#underWay.map(({ products }) => products));
  }
}
