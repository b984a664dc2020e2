import type { Field } from "../../../shared/fields.ts";
import type { Batch } from "../../data/batch.ts";
import { BatchStore } from "../../data/batch-store.ts";
import type { Column } from "../../data/column.ts";
import { asText } from "../../data/column.ts";
import { KeyTable } from "../../data/key-table.ts";
import { keyBytes, keysOf } from "../../data/keys.ts";
import type { MemoryBudget } from "../../data/memory.ts";
import { NumberColumn } from "../../data/number-column.ts";
import { viewOf } from "../../data/slices.ts";
import { TextColumn } from "../../data/text-column.ts";

/** Rows are compared here and not in SQL, as no two databases agree on how to hash, spell or order values. */

const respellings: Partial<Record<NonNullable<Field["content"]>, (text: string) => string>> = {
  time: (text) => text.replace(/(\.\d*?)0+$/, "$1").replace(/\.$/, ""),
  uuid: (text) => text.toLowerCase(),
};

/** A column in one spelling, where databases give the same value back in another than they were given. */
export function comparable(column: Column, content: Field["content"]): Column {
  const respell = content && column.type === "text" && respellings[content];
  return respell ? TextColumn.fromStrings(asText(column).strings.map((text) => text && respell(text))) : column;
}

function mixed(hash: number): number {
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

/** For each row, a hash of 53 bits of all its values. */
export function digestsOf(columns: Column[]): NumberColumn {
  const { bytes, starts, ends } = keyBytes(columns, columns, columns[0].length);
  const view = viewOf(bytes);
  const digests = new Float64Array(starts.length);
  for (let row = 0; row < digests.length; row++) {
    const end = ends[row];
    let low = end - starts[row];
    let high = 0x5bd1e995;
    for (let at = starts[row]; at < end;) {
      let word = 0;
      if (at + 4 <= end) word = view.getInt32((at += 4) - 4, true);
      else while (at < end) word = (word << 8) | bytes[at++];
      low = mixed(low ^ word);
      high = mixed(high + low);
      low ^= high;
    }
    digests[row] = (mixed(high + low) >>> 11) * 2 ** 32 + (mixed(low) >>> 0);
  }
  return new NumberColumn("integer", digests);
}

export const keysIn = (columns: Column[]) => keysOf(columns, columns, columns[0].length);

/** The digest of a row that is marked as deleted, which no other has. */
export const MARKED = -1;

/** Rows of a copy, by key, for the source's rows to be matched with. Several may have one key. */
export class KnownRows {
  readonly #table = new KeyTable();
  readonly #digests: number[] = [];
  readonly #unmatched: number[] = [];
  readonly #batches: BatchStore;

  constructor(memory: MemoryBudget) {
    this.#batches = new BatchStore(memory);
  }

  /** Takes the columns of the rows' keys, and then their digests. */
  add(batch: Batch): void {
    const digests = (batch.columns.at(-1) as NumberColumn).values;
    for (const [row, number] of this.#table.add(keysIn(batch.columns.slice(0, -1))).entries()) {
      this.#digests[number] = digests[row];
      this.#unmatched[number] = (this.#unmatched[number] ?? 0) + 1;
    }
    this.#batches.push(batch);
  }

  /** For each key, the digest of the row that it now has for its match, or NaN if none is left. */
  match(keys: Column[]): Float64Array {
    const numbers = this.#table.find(keysIn(keys));
    const found = new Float64Array(numbers.length).fill(NaN);
    for (let row = 0; row < numbers.length; row++) {
      const number = numbers[row];
      if (number < 0 || this.#unmatched[number] === 0) continue;
      this.#unmatched[number]--;
      found[row] = this.#digests[number];
    }
    return found;
  }

  /** The keys of the rows that nothing has matched, unless they are marked. */
  *unmatched(): Generator<Batch> {
    if (!this.#unmatched.some(Boolean)) return;
    for (const batch of this.#batches) {
      const keys = batch.with(batch.columns.slice(0, -1));
      const found = this.match(keys.columns);
      const left = keys.filter((row) => found[row] > MARKED);
      if (left.length > 0) yield left;
    }
  }

  close(): void {
    this.#batches.clear();
  }
}

/** Batches dealt into parts by their keys, so that each part's keys fit in memory. */
export class Parts {
  readonly stores: BatchStore[];

  constructor(count: number, memory: MemoryBudget) {
    this.stores = Array.from({ length: count }, () => new BatchStore(memory));
  }

  add(batch: Batch, keys: Column[]): void {
    const { stores } = this;
    if (stores.length === 1) return stores[0].push(batch);
    const rows = stores.map((): number[] => []);
    for (const [row, digest] of digestsOf(keys).values.entries()) rows[digest % stores.length].push(row);
    for (const [part, own] of rows.entries()) if (own.length > 0) stores[part].push(batch.select(Int32Array.from(own)));
  }

  close(): void {
    for (const store of this.stores) store.clear();
  }
}
