import { grownBuffer } from "./grow.ts";
import type { Keys } from "./keys.ts";
import { sharedCopy } from "./shared-arrays.ts";
import { copyRange, viewOf } from "./slices.ts";

/** A stored key is its number, its length and its bytes. */
const HEADER = 8;

/** Rows are looked up in blocks of this size, so that what one loop fetched is still cached for the next. */
export const BLOCK_ROWS = 256;

/** All that another thread needs to find the keys. */
export interface SharedKeys {
  size: number;
  slots: Int32Array;
  store: Uint8Array;
}

/** Gives each distinct key a number: 0, 1, 2… in the order in which they are first added. */
export class KeyTable {
  size = 0;
  /** Pairs of a hash and the position of its key's bytes, which is 0 in a free slot. */
  #slots: Int32Array = new Int32Array(32);
  #store: Buffer = Buffer.allocUnsafeSlow(256);
  #view = viewOf(this.#store);
  #used = 0;
  readonly #guesses = new Int32Array(BLOCK_ROWS);

  /** The memory that it holds. Positions have 31 bits, so stop adding well before 2 GB. */
  get bytes(): number {
    return this.#slots.byteLength + this.#store.length;
  }

  /** The number of each key, which is new if the key is; -1 for a key that is to match nothing. */
  add(keys: Keys): Int32Array {
    return this.#numbers(keys, true);
  }

  /** The number of each key, or -1. */
  find(keys: Keys): Int32Array {
    return this.#numbers(keys, false);
  }

  /** No key may be added afterwards. */
  share(): SharedKeys {
    const store = sharedCopy(new Uint8Array(this.#store.buffer, 0, Math.max(this.#used, HEADER)));
    const shared = { size: this.size, slots: sharedCopy(this.#slots), store };
    this.adopt(shared);
    return shared;
  }

  /** Takes another thread's keys in place of its own. */
  adopt({ size, slots, store }: SharedKeys): void {
    this.size = size;
    this.#slots = slots;
    this.#store = Buffer.from(store.buffer, store.byteOffset, store.length);
    this.#view = viewOf(store);
  }

  #numbers(keys: Keys, adds: boolean): Int32Array {
    const source = viewOf(keys.bytes);
    const numbers = new Int32Array(keys.hashes.length);
    for (let from = 0; from < numbers.length; from += BLOCK_ROWS) {
      const to = Math.min(from + BLOCK_ROWS, numbers.length);
      this.#guess(keys.hashes, from, to, numbers);
      this.#confirm(keys, source, from, to, numbers, adds);
    }
    return numbers;
  }

  /**
   * Finds each key's likely slot, and the number stored there. Short loops let the processor overlap their cache
   * misses.
   */
  #guess(hashes: Float64Array, from: number, to: number, numbers: Int32Array): void {
    const guesses = this.#guesses;
    const slots = this.#slots;
    const view = this.#view;
    const mask = slots.length - 1;
    for (let row = from; row < to; row++) guesses[row - from] = slots[(hashes[row] << 1) & mask];
    for (let row = from; row < to; row++) {
      const hash = hashes[row] | 0;
      let slot = (hash << 1) & mask;
      while (slots[slot] !== hash && slots[slot + 1] !== 0) slot = (slot + 2) & mask;
      guesses[row - from] = Number.isNaN(hashes[row]) ? 0 : slots[slot + 1];
    }
    for (let row = from; row < to; row++) numbers[row] = view.getInt32(Math.max(guesses[row - from] - HEADER, 0), true);
  }

  #confirm(keys: Keys, source: DataView, from: number, to: number, numbers: Int32Array, adds: boolean): void {
    const { hashes, starts, ends } = keys;
    for (let row = from; row < to; row++) {
      const guess = this.#guesses[row - from];
      if (guess !== 0 && this.#holds(guess, source, starts[row], ends[row])) continue;
      numbers[row] = Number.isNaN(hashes[row]) ? -1 : this.#search(keys, source, row, adds);
    }
  }

  #holds(at: number, source: DataView, start: number, end: number): boolean {
    const view = this.#view;
    if (view.getInt32(at - 4, true) !== end - start) return false;
    if (end - start < 4) {
      for (; start < end; start++, at++) if (view.getUint8(at) !== source.getUint8(start)) return false;
      return true;
    }
    let difference = view.getInt32(at + end - start - 4, true) ^ source.getInt32(end - 4, true);
    for (; start + 4 < end; start += 4, at += 4) difference |= view.getInt32(at, true) ^ source.getInt32(start, true);
    return difference === 0;
  }

  #search({ hashes, starts, ends }: Keys, source: DataView, row: number, adds: boolean): number {
    const slots = this.#slots;
    const mask = slots.length - 1;
    const hash = hashes[row] | 0;
    let slot = (hash << 1) & mask;
    for (; slots[slot + 1] !== 0; slot = (slot + 2) & mask) {
      const at = slots[slot + 1];
      if (slots[slot] === hash && this.#holds(at, source, starts[row], ends[row])) {
        return this.#view.getInt32(at - HEADER, true);
      }
    }
    if (!adds) return -1;
    const at = this.#used + HEADER;
    const length = ends[row] - starts[row];
    if (at + length > this.#store.length) {
      this.#store = grownBuffer(this.#store, at + length, this.#used);
      this.#view = viewOf(this.#store);
    }
    this.#view.setInt32(at - HEADER, this.size, true);
    this.#view.setInt32(at - 4, length, true);
    copyRange(source, starts[row], length, this.#view, at);
    this.#used = at + length;
    slots[slot] = hash;
    slots[slot + 1] = at;
    if (++this.size * 4 > slots.length) this.#spread();
    return this.size - 1;
  }

  #spread(): void {
    const old = this.#slots;
    const slots = (this.#slots = new Int32Array(old.length * 2));
    const mask = slots.length - 1;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = (old[from] << 1) & mask;
      while (slots[slot + 1] !== 0) slot = (slot + 2) & mask;
      slots[slot] = old[from];
      slots[slot + 1] = old[from + 1];
    }
  }
}
