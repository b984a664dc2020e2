/** The lengths of the grams, the runs of characters by which texts are found. Short texts need short ones. */
const GRAM_LENGTHS = [2, 4];
/** Only so many characters at the start of a text are indexed. */
const INDEXED = 128;

/**
 * Finds the texts that may be within some edits of another. Of any `edits + 1` grams that do not touch, one survives the
 * edits, and moves by at most that many places. The rarest are chosen, so what all the texts share costs nothing.
 */
export class GramIndex {
  readonly #shift: number;
  /** Where each bucket starts in `#entries`. One gram's buckets for neighbouring places are neighbours. */
  readonly #starts: Int32Array;
  readonly #entries: Int32Array;
  /** By the number of grams and the place before which they end, the fewest entries that they have. */
  readonly #costs = new Float64Array((INDEXED + 2) * (INDEXED + 2));
  /** The last of those grams' length, or 0 if it ends earlier. */
  readonly #choices = new Uint8Array(this.#costs.length);

  constructor(texts: readonly string[]) {
    const characters = texts.reduce((sum, text) => sum + Math.min(text.length, INDEXED), 0);
    this.#shift = Math.clz32(characters | 255) + 1;
    const starts = (this.#starts = new Int32Array(2 ** (32 - this.#shift) + INDEXED + 1));
    this.#eachGram(texts, (bucket) => starts[bucket]++);
    for (let bucket = 1; bucket < starts.length; bucket++) starts[bucket] += starts[bucket - 1];
    const entries = (this.#entries = new Int32Array(starts[starts.length - 1]));
    this.#eachGram(texts, (bucket, entry) => (entries[--starts[bucket]] = entry));
  }

  /** The bucket that a gram has at the start of a text. */
  #bucketOf(text: string, at: number, length: number): number {
    let hash = length;
    for (let index = at; index < at + length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x9e3779b1);
    return hash >>> this.#shift;
  }

  #eachGram(texts: readonly string[], visit: (bucket: number, entry: number) => void): void {
    texts.forEach((text, entry) => {
      for (const length of GRAM_LENGTHS) {
        const last = Math.min(text.length, INDEXED) - length;
        for (let at = 0; at <= last; at++) visit(this.#bucketOf(text, at, length) + at, entry);
      }
    });
  }

  /**
   * The texts that may be within `edits`, some more than once. Undefined if the text is too short to tell, or if there
   * would be more than `most`. With `swaps`, a character is left between grams, as one swap could spoil two.
   */
  near(text: string, edits: number, swaps: boolean, most: number): Int32Array[] | undefined {
    const starts = this.#starts;
    const costs = this.#costs;
    const choices = this.#choices;
    const gap = Number(swaps);
    const last = Math.min(text.length, INDEXED - edits);
    if ((edits + 1) * (GRAM_LENGTHS[0] + gap) > last + gap) return undefined;
    const width = last + 1;
    costs.fill(0, 0, width).fill(Infinity, width, (edits + 2) * width);
    for (let end = 1; end <= last; end++) {
      for (let cell = width + end; cell < (edits + 2) * width; cell += width) {
        costs[cell] = costs[cell - 1];
        choices[cell] = 0;
      }
      for (const length of GRAM_LENGTHS) {
        const at = end - length;
        if (at < 0) break;
        const bucket = this.#bucketOf(text, at, length);
        const count = starts[bucket + at + edits + 1] - starts[bucket + Math.max(0, at - edits)];
        for (let grams = 1; grams <= edits + 1; grams++) {
          const cost = costs[(grams - 1) * width + Math.max(0, at - gap)] + count;
          if (cost >= costs[grams * width + end]) continue;
          costs[grams * width + end] = cost;
          choices[grams * width + end] = length;
        }
      }
    }
    if (costs[(edits + 1) * width + last] > most) return undefined;
    const found: Int32Array[] = [];
    for (let grams = edits + 1, end = last; grams > 0; grams--) {
      while (choices[grams * width + end] === 0) end--;
      const length = choices[grams * width + end];
      const at = end - length;
      const bucket = this.#bucketOf(text, at, length);
      found.push(this.#entries.subarray(starts[bucket + Math.max(0, at - edits)], starts[bucket + at + edits + 1]));
      end = at - gap;
    }
    return found;
  }
}
