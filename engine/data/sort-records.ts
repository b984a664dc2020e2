import { grown } from "./grow.ts";
import { compareRecords, KEY_AT, keyLength } from "./records.ts";

/** Below this many records, insertion is faster than counting. */
const FEW = 48;

/** Sorts the positions of records by key, stably: by four bytes of it, and then each tie by the next four. */
export class RecordSorter {
  #words = new Int32Array(0);
  #spareWords = new Int32Array(0);
  #sparePositions = new Int32Array(0);
  readonly #counts = new Int32Array(256);

  sort(view: DataView, positions: Int32Array): void {
    const words = (this.#words = grown(this.#words, positions.length));
    this.#spareWords = grown(this.#spareWords, positions.length);
    this.#sparePositions = grown(this.#sparePositions, positions.length);
    const ties = positions.length > 1 ? [0, positions.length, 0] : [];
    while (ties.length > 0) {
      const depth = ties.pop()!;
      const to = ties.pop()!;
      const from = ties.pop()!;
      // No key is a prefix of another, so if one of the tied keys has ended, they are all equal.
      if (keyLength(view, positions[from]) <= depth) continue;
      let differing = 0;
      const first = view.getInt32(positions[from] + KEY_AT + depth);
      for (let index = from; index < to; index++) {
        differing |= first ^ (words[index] = view.getInt32(positions[index] + KEY_AT + depth));
      }
      if (to - from < FEW) insertByWords(words, positions, from, to);
      else this.#countByWords(positions, from, to, differing);
      for (let start = from, end = from + 1; start < to; start = end++) {
        while (end < to && words[end] === words[start]) end++;
        if (end - start > 4) ties.push(start, end, depth + 4);
        else if (end - start > 1) insertByKeys(view, positions, start, end, depth + 4);
      }
    }
  }

  #countByWords(result: Int32Array, from: number, to: number, differing: number): void {
    const counts = this.#counts;
    let words = this.#words;
    let spareWords = this.#spareWords;
    let positions = result;
    let sparePositions: Int32Array = this.#sparePositions;
    for (let shift = 0; shift < 32; shift += 8) {
      if (((differing >>> shift) & 0xff) === 0) continue;
      counts.fill(0);
      for (let index = from; index < to; index++) counts[(words[index] >>> shift) & 0xff]++;
      for (let byte = 0, next = from; byte < 256; byte++) {
        const count = counts[byte];
        counts[byte] = next;
        next += count;
      }
      for (let index = from; index < to; index++) {
        const place = counts[(words[index] >>> shift) & 0xff]++;
        spareWords[place] = words[index];
        sparePositions[place] = positions[index];
      }
      [words, spareWords, positions, sparePositions] = [spareWords, words, sparePositions, positions];
    }
    if (positions === result) return;
    this.#words.set(words.subarray(from, to), from);
    result.set(positions.subarray(from, to), from);
  }
}

function insertByWords(words: Int32Array, positions: Int32Array, from: number, to: number): void {
  for (let index = from + 1; index < to; index++) {
    const word = words[index];
    const position = positions[index];
    let place = index;
    for (; place > from && words[place - 1] >>> 0 > word >>> 0; place--) {
      words[place] = words[place - 1];
      positions[place] = positions[place - 1];
    }
    words[place] = word;
    positions[place] = position;
  }
}

function insertByKeys(view: DataView, positions: Int32Array, from: number, to: number, depth: number): void {
  for (let index = from + 1; index < to; index++) {
    const position = positions[index];
    let place = index;
    for (; place > from && compareRecords(view, positions[place - 1], view, position, depth) > 0; place--) {
      positions[place] = positions[place - 1];
    }
    positions[place] = position;
  }
}
