import { deflateSync, inflateSync } from "node:zlib";
import type { Value } from "../../../data/value.ts";

/** More keys than this are not kept. */
const MOST_KEYS = 20_000_000;
const MOST_STORED_BYTES = 512 * 1024;

/** Collects integer keys. Their steps are stored compressed, so keys that run on evenly take almost no room. */
export class KeyRanges {
  #keys: Float64Array | undefined = new Float64Array(1024);
  #count = 0;

  add(key: Value): void {
    if (!Number.isSafeInteger(key) || this.#count === MOST_KEYS) this.#keys = undefined;
    if (!this.#keys) return;
    if (this.#count === this.#keys.length) {
      const larger = new Float64Array(Math.min(2 * this.#count, MOST_KEYS));
      larger.set(this.#keys);
      this.#keys = larger;
    }
    this.#keys[this.#count++] = key as number;
  }

  /** Undefined if they are too many or too scattered, or if a key is there twice. */
  store(): string | undefined {
    const steps = this.#keys?.slice(0, this.#count).sort();
    if (!steps) return undefined;
    for (let at = steps.length - 1; at > 0; at--) steps[at] -= steps[at - 1];
    if (steps.includes(0, 1) || !steps.every(Number.isSafeInteger)) return undefined;
    const bytes = deflateSync(steps);
    return bytes.length <= MOST_STORED_BYTES ? bytes.toString("base64") : undefined;
  }
}

/** Tells whether a key is among the stored ones. */
export function storedKeys(stored: string): (key: Value) => boolean {
  const keys = new Float64Array(Uint8Array.from(inflateSync(Buffer.from(stored, "base64"))).buffer);
  for (let at = 1; at < keys.length; at++) keys[at] += keys[at - 1];
  return (key) => {
    let low = 0;
    for (let high = keys.length; low < high;) {
      const middle = (low + high) >>> 1;
      if (keys[middle] < (key as number)) low = middle + 1;
      else high = middle;
    }
    return keys[low] === key;
  };
}
