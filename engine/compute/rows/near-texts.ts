import { areComparable } from "../expression/similarity.ts";
import { GramIndex } from "./gram-index.ts";
import type { Match, Measure, Search } from "./near-matches.ts";

/** A ceiling is worked out in another way than its score, and may round differently. */
const ROUNDING = 1e-9;

/** The best matches of one text. Of equally good ones, the first wins. */
export class Ranking {
  /** A match that scores worse than this is of no use. */
  worst: number;
  readonly #search: Search;
  readonly #matches: Match[] = [];

  constructor(search: Search) {
    this.#search = search;
    this.worst = search.measure.kind === "distance" ? search.most : search.least;
  }

  /** Adds the rows of one text, which come in order. */
  add(places: readonly number[], score: number): void {
    const { limit } = this.#search;
    for (let at = 0; at < places.length && at < limit; at++) this.#matches.push({ place: places[at], score });
    if (this.#matches.length >= 2 * limit - 1) this.best();
  }

  best(): Match[] {
    const { measure, limit } = this.#search;
    const sign = measure.kind === "distance" ? 1 : -1;
    const matches = this.#matches.sort((one, other) => sign * (one.score - other.score) || one.place - other.place);
    if (matches.length >= limit) {
      matches.length = limit;
      this.worst = matches[limit - 1].score;
    }
    return matches;
  }
}

/** Notes a bit for each letter that a text has, one for each that it has twice, and its length. Letters share bits. */
function noteLetters(text: string, words: Int32Array, at: number): void {
  let once = 0;
  let twice = 0;
  for (let index = 0; index < text.length; index++) {
    const bit = 1 << text.charCodeAt(index);
    twice |= once & bit;
    once |= bit;
  }
  words[at] = once;
  words[at + 1] = twice;
  words[at + 2] = text.length;
}

function countBits(word: number, other: number): number {
  word = (word - ((word >>> 1) & 0x55555555)) | 0;
  other = (other - ((other >>> 1) & 0x55555555)) | 0;
  const fours = (word & 0x33333333) + ((word >>> 2) & 0x33333333) + (other & 0x33333333) + ((other >>> 2) & 0x33333333);
  return Math.imul((fours & 0x0f0f0f0f) + ((fours >>> 4) & 0x0f0f0f0f), 0x01010101) >>> 24;
}

/** The most characters that two texts can have in common, by their notes. The second's are at the start. */
function mostInCommon(notes: Int32Array, at: number, other: Int32Array): number {
  const own = notes[at + 2] - countBits(notes[at] & ~other[0], notes[at + 1] & ~other[1]);
  return Math.min(own, other[2] - countBits(other[0] & ~notes[at], other[1] & ~notes[at + 1]));
}

const NOTE_WORDS = 3;

/** Texts to search among. Each different one is scored once, and only if its letters allow a score that is of use. */
export class NearTexts {
  readonly #search: Search;
  readonly #placesOf = new Map<string, number[]>();
  readonly #texts: string[];
  readonly #places: number[][];
  readonly #notes: Int32Array;
  readonly #soughtNotes = new Int32Array(NOTE_WORDS);
  readonly #longest: number;
  readonly #index: GramIndex | undefined;
  /** For each text, the number of the last search that scored it. */
  readonly #scoredIn: Float64Array;
  #searches = 0;

  /** `first` is the place of the first text. An index pays if there will be many searches. */
  constructor(texts: readonly (string | null)[], first: number, search: Search, indexed: boolean) {
    this.#search = search;
    texts.forEach((text, row) => {
      if (text !== null && !this.#placesOf.get(text)?.push(first + row)) this.#placesOf.set(text, [first + row]);
    });
    this.#texts = [...this.#placesOf.keys()];
    this.#places = [...this.#placesOf.values()];
    this.#notes = new Int32Array(NOTE_WORDS * this.#texts.length);
    this.#texts.forEach((text, entry) => noteLetters(text, this.#notes, NOTE_WORDS * entry));
    this.#longest = this.#texts.reduce((longest, text) => Math.max(longest, text.length), 0);
    this.#scoredIn = new Float64Array(this.#texts.length);
    this.#index = indexed && search.measure.kind === "distance" ? new GramIndex(this.#texts) : undefined;
  }

  search(text: string, ranking: Ranking): void {
    const { measure } = this.#search;
    if (measure.kind === "sound") return ranking.add((text && this.#placesOf.get(text)) || [], 0);
    this.#searches++;
    noteLetters(text, this.#soughtNotes, 0);
    if (measure.kind === "distance") this.#byEdits(text, ranking, measure);
    else this.#byLikeness(text, ranking, measure);
  }

  /** Allows one more edit at a time, until no better match can be left. */
  #byEdits(text: string, ranking: Ranking, measure: Measure & { kind: "distance" }): void {
    const count = this.#texts.length;
    // Whether a text is refused as too long must not depend on the index.
    const index = areComparable(text.length, this.#longest) ? this.#index : undefined;
    let edits = this.#search.limit === Infinity ? Math.max(0, Math.floor(ranking.worst)) : 0;
    for (let allowance = count; index; edits++) {
      const found = index.near(text, edits, measure.swaps, allowance);
      if (!found) break;
      for (const entries of found) {
        for (const entry of entries) this.#countEdits(entry, text, ranking, measure);
        allowance -= entries.length;
      }
      ranking.best();
      if (ranking.worst < edits + 1) return;
    }
    for (let entry = 0; entry < count; entry++) this.#countEdits(entry, text, ranking, measure);
  }

  #countEdits(entry: number, text: string, ranking: Ranking, measure: Measure & { kind: "distance" }): void {
    const at = NOTE_WORDS * entry;
    const fewest = Math.max(text.length, this.#notes[at + 2]) - mostInCommon(this.#notes, at, this.#soughtNotes);
    if (fewest > ranking.worst || this.#scoredIn[entry] === this.#searches) return;
    this.#scoredIn[entry] = this.#searches;
    const score = measure.score(this.#texts[entry], text);
    if (score >= this.#search.least && score <= ranking.worst) ranking.add(this.#places[entry], score);
  }

  #byLikeness(text: string, ranking: Ranking, measure: Measure & { kind: "similarity" }): void {
    const texts = this.#texts;
    for (let entry = 0; entry < texts.length; entry++) {
      const common = mostInCommon(this.#notes, NOTE_WORDS * entry, this.#soughtNotes);
      if (measure.ceiling && measure.ceiling(common, texts[entry], text) + ROUNDING < ranking.worst) continue;
      const score = measure.score(texts[entry], text);
      if (score > 0 && score >= ranking.worst && score <= this.#search.most) ranking.add(this.#places[entry], score);
    }
  }
}
