import type { Batch } from "../../data/batch.ts";
import { rootOf, rootRow } from "../planning/rejections.ts";
import type { Product } from "../steps/step-copy.ts";

/** A step reports the failures of a batch ahead of its good rows. This puts each failing row in its place among them. */
export function* inInputOrder(products: Product[], input: Batch): Generator<Product> {
  const rejections = products.flatMap((product) => ("rejection" in product ? product.rejection : []));
  if (rejections.length === 0) return yield* products;
  const root = rootOf(rejections[0].batch.lineage);
  const byOrigin = new Map(Array.from(input.origins, (origin, row) => [origin, row]));
  // Rows that the step has built anew are known only by their origin.
  const placeOf = (batch: Batch, row: number) =>
    rootOf(batch.lineage) === root ? rootRow(batch.lineage, row) : (byOrigin.get(batch.origins[row]) ?? Infinity);
  const failed = rejections
    .flatMap(({ batch, failures }) =>
      failures.map((ofRow, row) => ({
        place: placeOf(batch, row),
        batch: batch.slice(row, row + 1),
        failures: [ofRow],
      })),
    )
    .sort((one, other) => one.place - other.place);
  const outputs = products
    .flatMap((product) => ("outputs" in product ? product.outputs : []))
    .map(([port, batch]) => ({ port, batch, sent: 0 }));

  function* rowsBefore(place: number): Generator<Product> {
    for (const output of outputs) {
      const { port, batch, sent } = output;
      while (output.sent < batch.length && placeOf(batch, output.sent) < place) output.sent++;
      if (output.sent > sent) yield { outputs: [[port, batch.slice(sent, output.sent)]] };
    }
  }

  for (const { place, ...rejection } of failed) {
    yield* rowsBefore(place);
    yield { rejection };
  }
  const rest = outputs.filter(({ batch, sent }) => sent < batch.length);
  yield { outputs: rest.map(({ port, batch, sent }) => [port, batch.slice(sent)]) };
}
