import type { Batch } from "../../data/batch.ts";
import type { Rejection } from "../planning/rejections.ts";
import type { Product } from "../steps/step-copy.ts";

type Outputs = [port: string, batch: Batch][];

/** A source reads from its start again, and goes on at a row or just after it. */
export interface Reread {
  origin: number;
  included: boolean;
}

function between(outputs: Outputs, after: number, before: number): Product {
  const part = (batch: Batch) => batch.filter((row) => batch.origins[row] > after && batch.origins[row] < before);
  return {
    outputs: outputs
      .map(([port, batch]): Outputs[number] => [port, part(batch)])
      .filter(([, batch]) => batch.length > 0),
  };
}

/**
 * A source reports the failures of a batch ahead of its good rows. This puts each failing row in its place among them,
 * for as long as `singly` holds. On a `reread`, it leaves out the rows that were dealt with.
 */
export async function* inSourceOrder(
  products: AsyncIterable<Product>,
  reread: Reread | undefined,
  singly: () => boolean,
) {
  let found = reread === undefined;
  let rejections: Rejection[] = [];
  for await (const product of products) {
    if ("marker" in product) {
      if (found) yield* [...rejections.splice(0).map((rejection) => ({ rejection })), product];
      continue;
    }
    if ("rejection" in product) {
      rejections.push(product.rejection);
      continue;
    }
    const batches = [...rejections.map(({ batch }) => batch), ...product.outputs.map(([, batch]) => batch)];
    let done = found ? -1 : reread!.origin - Number(reread!.included);
    found ||= batches.some(({ origins }) => origins.includes(reread!.origin));
    for (const { batch, failures } of found ? rejections : []) {
      for (let row = batch.origins.findIndex((origin) => origin > done); row >= 0 && row < batch.length; row++) {
        if (!singly()) {
          yield { rejection: { batch: batch.slice(row), failures: failures.slice(row) } };
          break;
        }
        yield between(product.outputs, done, batch.origins[row]);
        done = batch.origins[row];
        yield { rejection: { batch: batch.slice(row, row + 1), failures: [failures[row]] } };
      }
    }
    if (found) yield between(product.outputs, done, Infinity);
    rejections = [];
  }
  if (!found) throw new Error("With the edited settings, the paused row is no longer read");
}
