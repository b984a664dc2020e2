import type { FieldType } from "../../shared/fields.ts";
import type { Batch } from "./batch.ts";
import { rowRange } from "./batch.ts";
import { grown } from "./grow.ts";
import { sizesToStarts } from "./keys.ts";
import { MEGABYTE } from "./memory.ts";
import { copyRecord, fromRecords, recordSize, toRecords, wordsOf } from "./records.ts";
import { sharedCopy } from "./shared-arrays.ts";
import { viewOf } from "./slices.ts";

/** A record's address is the number of its chunk, and then these bits for its position there, in eights of bytes. */
const POSITION_BITS = 19;
const POSITION_MASK = 2 ** POSITION_BITS - 1;
const LARGEST_CHUNK = 8 * 2 ** POSITION_BITS;
const MOST_TAKEN = 16 * MEGABYTE;

/** All that another thread needs to take the rows. */
export interface SharedRows {
  chunks: Uint8Array[];
  addresses: Int32Array;
  longest: number;
}

/**
 * Rows in memory, numbered from 0, of which any can be taken. They are kept as records, so that fetching a row misses
 * the processor's cache once, and not once or more for each column.
 */
export class HeldRows {
  /** The size of the largest record. */
  longest = 0;
  readonly #types: FieldType[];
  readonly #small: number;
  /** V8 is slower to collect shared memory, as it does not count it. */
  readonly #Memory: new (bytes: number) => ArrayBufferLike;
  readonly #chunks: Uint8Array[] = [];
  readonly #views: DataView[] = [];
  readonly #words: BigInt64Array[] = [];
  #chunkBytes = 0;
  #used = 0;
  /** That of the blank row, and then that of each other. */
  #addresses: Int32Array = new Int32Array(0);
  #count = 0;
  #whole: Batch | undefined;

  /**
   * `blank` has one row, which is taken as row -1. Up to `small` bytes, the rows are turned back into one batch, whose
   * text can be pointed at instead of copied.
   */
  constructor(blank: Batch, small: number, mayBeShared = false) {
    this.#Memory = mayBeShared ? SharedArrayBuffer : ArrayBuffer;
    this.#types = blank.columns.map(({ type }) => type);
    this.#small = small;
    this.add(blank);
  }

  get length(): number {
    return this.#count - 1;
  }

  get bytes(): number {
    return this.#chunkBytes + this.#addresses.byteLength;
  }

  /** All rows are added before any is taken. */
  add(batch: Batch): void {
    const { bytes, starts, ends } = toRecords(batch);
    this.#addresses = grown(this.#addresses, this.#count + batch.length);
    for (let from = 0; from < batch.length;) {
      const size = ends[from] - starts[from];
      if (size > (this.#chunks.at(-1)?.length ?? 0) - this.#used) {
        const wanted = Math.max(bytes.length - starts[from], (this.#chunkBytes >>> 5) << 3);
        this.#addChunk(new Uint8Array(new this.#Memory(Math.max(size, Math.min(wanted, LARGEST_CHUNK)))));
      }
      const to = this.#address(starts, ends, from);
      this.#chunks.at(-1)!.set(bytes.subarray(starts[from], ends[to - 1]), this.#used);
      this.#used += ends[to - 1] - starts[from];
      from = to;
    }
  }

  #addChunk(chunk: Uint8Array): void {
    this.#chunks.push(chunk);
    this.#views.push(viewOf(chunk));
    this.#words.push(wordsOf(chunk));
    this.#chunkBytes += chunk.length;
    this.#used = 0;
  }

  /** Gives addresses to the records from this one on that fit in the last chunk, and returns the first that does not. */
  #address(starts: Int32Array, ends: Int32Array, from: number): number {
    const chunk = this.#chunks.length - 1;
    const shift = this.#used - starts[from];
    const room = this.#chunks[chunk].length - shift;
    let row = from;
    for (; row < starts.length && ends[row] <= room; row++) {
      this.#addresses[this.#count++] = (chunk << POSITION_BITS) | ((starts[row] + shift) >> 3);
      this.longest = Math.max(this.longest, ends[row] - starts[row]);
    }
    return row;
  }

  share(): SharedRows {
    this.#addresses = sharedCopy(this.#addresses.subarray(0, this.#count));
    return { chunks: this.#chunks, addresses: this.#addresses, longest: this.longest };
  }

  /** Takes another thread's rows in place of its own. */
  adopt({ chunks, addresses, longest }: SharedRows): void {
    this.#chunks.length = this.#views.length = this.#words.length = this.#chunkBytes = 0;
    for (const chunk of chunks) this.#addChunk(chunk);
    this.#addresses = addresses;
    this.#count = addresses.length;
    this.longest = longest;
  }

  /** How many of these rows, from the first on, can be taken at once without copying too much. At least one can. */
  reach(rows: Int32Array): number {
    if (this.#chunkBytes <= this.#small || this.longest * rows.length <= MOST_TAKEN) return rows.length;
    let count = 0;
    for (let bytes = 0; count < rows.length && bytes < MOST_TAKEN; count++) {
      bytes += sizeAt(this.#views, this.#addresses[rows[count] + 1]);
    }
    return count;
  }

  /** The given rows, in that order. */
  take(rows: Int32Array): Batch {
    if (this.#chunkBytes > this.#small) return this.#copy(rows);
    this.#whole ??= this.#copy(rowRange(-1, this.length));
    const shifted = new Int32Array(rows.length);
    for (let index = 0; index < rows.length; index++) shifted[index] = rows[index] + 1;
    return this.#whole.select(shifted).detached();
  }

  /** These rows, in batches of at most `most`. */
  *batches(rows: Int32Array, most: number): Generator<Batch> {
    for (let from = 0; from < rows.length;) {
      const next = rows.subarray(from, from + most);
      const count = this.reach(next);
      yield this.take(next.subarray(0, count));
      from += count;
    }
  }

  #copy(rows: Int32Array): Batch {
    const addresses = addressesOf(this.#addresses, rows);
    const starts = sizesAt(this.#views, addresses);
    const bytes = Buffer.allocUnsafeSlow(sizesToStarts(starts));
    copyRecords(this.#words, addresses, starts, bytes);
    return fromRecords(bytes, rows.length, this.#types).batch;
  }
}

/* Each of these loops is short, which lets the processor overlap its cache misses. */

function addressesOf(all: Int32Array, rows: Int32Array): Int32Array {
  const addresses = new Int32Array(rows.length);
  for (let index = 0; index < rows.length; index++) addresses[index] = all[rows[index] + 1];
  return addresses;
}

const sizeAt = (views: DataView[], address: number) =>
  recordSize(views[address >> POSITION_BITS], (address & POSITION_MASK) << 3);

function sizesAt(views: DataView[], addresses: Int32Array): Int32Array {
  const sizes = new Int32Array(addresses.length);
  for (let index = 0; index < sizes.length; index++) sizes[index] = sizeAt(views, addresses[index]);
  return sizes;
}

function copyRecords(chunks: BigInt64Array[], addresses: Int32Array, starts: Int32Array, bytes: Buffer): void {
  const words = wordsOf(bytes);
  for (let index = 0; index < starts.length; index++) {
    const address = addresses[index];
    const size = (index + 1 < starts.length ? starts[index + 1] : bytes.length) - starts[index];
    copyRecord(chunks[address >> POSITION_BITS], (address & POSITION_MASK) << 3, size, words, starts[index]);
  }
}
