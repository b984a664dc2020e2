import { grown, grownBuffer } from "../../../data/grow.ts";
import type { Slices } from "../../../data/slices.ts";
import { copyRange, hasRangeAt, viewOf } from "../../../data/slices.ts";

const MOST_BYTES = 2 ** 20;
/** A slot has a value's first and last four bytes, a digest of the rest, and its number plus one. */
const SLOT = 4;
/** Up to this length those ends are the whole value, and the digest is its length. */
const SHORT = 8;

const mixed = (hash: number, word: number) => Math.imul((hash >>> 15) ^ hash ^ word, 0x9e3779b1);

/** Where the search for a value starts, among `2 ** (32 - shift)` slots. */
const homeOf = (head: number, tail: number, digest: number, shift: number) =>
  (mixed(mixed(Math.imul(head, 0x2c1b3c6d), tail), digest) >>> shift) * SLOT;

/**
 * Numbers the distinct values of a column chunk for as long as they repeat enough, and are few enough. It is small and most
 * of its values are short, which lets it find them three times as fast as a `KeyTable`.
 */
export class Dictionary {
  size = 0;
  #slots: Int32Array | undefined = new Int32Array(16 * SLOT);
  #shift = 28;
  /** The values back to back, and where each starts. */
  #bytes: Buffer = Buffer.allocUnsafeSlow(64);
  #view = viewOf(this.#bytes);
  #bounds: Int32Array = new Int32Array(16);
  #added = 0;

  get heldBytes(): number {
    return this.#bytes.length + this.#bounds.byteLength + (this.#slots?.byteLength ?? 0);
  }

  /** The values from the number `first` on. */
  values(first = 0): Slices {
    const bounds = this.#bounds;
    return {
      bytes: this.#bytes.subarray(0, bounds[this.size]),
      starts: bounds.subarray(first, this.size),
      ends: bounds.subarray(first + 1, this.size + 1),
    };
  }

  /** The number of each value, none of which is null. Once it gives up, it keeps only the values of earlier calls. */
  add({ bytes, starts, ends }: Slices): Int32Array | undefined {
    if (!this.#slots) return undefined;
    const { size } = this;
    const numbers = new Int32Array(starts.length);
    this.#added += numbers.length;
    if (this.#number(viewOf(bytes), starts, ends, numbers)) return numbers;
    this.size = size;
    return (this.#slots = undefined);
  }

  #number(view: DataView, starts: Int32Array, ends: Int32Array, numbers: Int32Array): boolean {
    for (let row = 0; row < numbers.length; row++) {
      const start = starts[row];
      const end = ends[row];
      let head = 0;
      let tail = 0;
      let digest = end - start;
      if (digest >= 4) {
        head = view.getInt32(start, true);
        tail = view.getInt32(end - 4, true);
        for (let at = start + 4; at < end - 4; at += 4) digest = mixed(digest, view.getInt32(at, true)) | (1 << 31);
      } else for (let at = start; at < end; at++) head = (head << 8) | view.getUint8(at);
      const slots = this.#slots!;
      for (let slot = homeOf(head, tail, digest, this.#shift); ; slot = (slot + SLOT) & (slots.length - 1)) {
        const number = slots[slot + 3] - 1;
        if (number < 0) {
          numbers[row] = this.size;
          if (!this.#keep(view, start, end)) return false;
          this.#fill(slot, head, tail, digest);
          break;
        }
        if (((slots[slot] ^ head) | (slots[slot + 1] ^ tail) | (slots[slot + 2] ^ digest)) !== 0) continue;
        if (end - start > SHORT && !this.#holds(number, view, start, end)) continue;
        numbers[row] = number;
        break;
      }
    }
    return true;
  }

  #holds(number: number, view: DataView, start: number, end: number): boolean {
    const at = this.#bounds[number];
    return this.#bounds[number + 1] - at === end - start && hasRangeAt(this.#view, at, view, start, end);
  }

  /** Stores a new value, unless that is one too many. */
  #keep(view: DataView, start: number, end: number): boolean {
    const at = this.#bounds[this.size];
    const next = at + end - start;
    if (++this.size * 2 > this.#added || next > MOST_BYTES) return false;
    if (next > this.#bytes.length) this.#view = viewOf((this.#bytes = grownBuffer(this.#bytes, next, at)));
    copyRange(view, start, end - start, this.#view, at);
    this.#bounds = grown(this.#bounds, this.size + 1);
    this.#bounds[this.size] = next;
    return true;
  }

  #fill(slot: number, head: number, tail: number, digest: number): void {
    const slots = this.#slots!;
    slots[slot] = head;
    slots[slot + 1] = tail;
    slots[slot + 2] = digest;
    slots[slot + 3] = this.size;
    // While it is small, a table can afford to be sparse, so that few searches go past their first slot.
    if (this.size * SLOT * (this.size < 256 ? 8 : 2) > slots.length) this.#slots = spread(slots, (this.#shift -= 2));
  }
}

function spread(old: Int32Array, shift: number): Int32Array {
  const slots = new Int32Array(2 ** (32 - shift) * SLOT);
  for (let from = 0; from < old.length; from += SLOT) {
    if (old[from + 3] === 0) continue;
    let slot = homeOf(old[from], old[from + 1], old[from + 2], shift);
    while (slots[slot + 3] !== 0) slot = (slot + SLOT) & (slots.length - 1);
    for (let part = 0; part < SLOT; part++) slots[slot + part] = old[from + part];
  }
  return slots;
}
