import type { Batch } from "../../data/batch.ts";
import { asNumbers } from "../../data/column.ts";
import type { SortedRows } from "../../data/records.ts";
import { compareBytes, compareKeys } from "../../data/keys.ts";
import type { Slices } from "../../data/slices.ts";

/** Follows keys from batch to batch, and marks with 1 each row whose key is not that of the row before. */
export function keyChanges(): (keys: Slices) => Uint8Array {
  let last: Buffer | undefined;
  return (keys) => {
    const { bytes, starts, ends } = keys;
    const changes = new Uint8Array(starts.length);
    if (starts.length === 0) return changes;
    changes[0] = +(!last || compareBytes(last, 0, last.length, bytes, starts[0], ends[0]) !== 0);
    for (let row = 1; row < starts.length; row++) changes[row] = +(compareKeys(keys, row - 1, keys, row) !== 0);
    last = Buffer.from(bytes.subarray(starts.at(-1), ends.at(-1)));
    return changes;
  };
}

export function* firstOfEachKey(sorted: Iterable<SortedRows>, dropped?: (rows: number) => void): Generator<Batch> {
  const changesOf = keyChanges();
  for (const { batch, keys } of sorted) {
    const changes = changesOf(keys);
    const firsts = batch.filter((row) => changes[row] === 1);
    dropped?.(batch.length - firsts.length);
    yield firsts;
  }
}

/** For rows in the order of a column of numbers: each call gives the next rows, up to the first that reaches `end`. */
export function rangeReader(batches: Iterator<Batch, undefined>, column: number) {
  let rest: Batch | undefined;
  return function* (end: number): Generator<Batch> {
    for (; (rest ??= batches.next().value); rest = undefined) {
      const batch: Batch = rest;
      if (batch.length === 0) continue;
      const beyond = asNumbers(batch.column(column)).values.findIndex((value) => value >= end);
      if (beyond !== 0) yield beyond < 0 ? batch : batch.slice(0, beyond);
      if (beyond >= 0) return void (rest = batch.slice(beyond));
    }
  };
}
