import { formatCount } from "../../../shared/run-words.ts";
import { ValueError } from "../../base/errors.ts";
import { onFirstUse } from "../../base/on-first-use.ts";
import { removeAccents } from "./text.ts";

const LONGEST_COMPARED = 20_000;

/** Comparing costs the product of two lengths. */
function demandComparable(one: string, other: string): void {
  if (one.length * other.length <= LONGEST_COMPARED ** 2) return;
  const detail = `the limit is ${formatCount(LONGEST_COMPARED)} characters each`;
  throw new ValueError({ reason: "compares texts that are too long", code: "TOO_LONG", detail });
}

/** The last three rows of the table of distances, kept between calls because allocating costs more than comparing. */
let table = new Int32Array(0);

const edits = onFirstUse<typeof import("fastest-levenshtein")>("fastest-levenshtein");

export function levenshtein(one: string, other: string): number {
  demandComparable(one, other);
  return edits().distance(one, other);
}

/** Also counts a swap of neighbours as one edit. On names, the package damerau-levenshtein took 4.8 µs to this one's 2.4. */
export function damerauLevenshtein(one: string, other: string): number {
  demandComparable(one, other);
  const width = other.length + 1;
  if (table.length < 3 * width) table = new Int32Array(6 * width);
  const cells = table;
  for (let column = 0; column < width; column++) cells[column] = column;
  for (let row = 1; row <= one.length; row++) {
    const here = (row % 3) * width;
    const above = ((row + 2) % 3) * width;
    const letter = one.charCodeAt(row - 1);
    cells[here] = row;
    for (let column = 1; column < width; column++) {
      const change = cells[above + column - 1] + (letter === other.charCodeAt(column - 1) ? 0 : 1);
      let best = Math.min(change, cells[above + column] + 1, cells[here + column - 1] + 1);
      if (row > 1 && column > 1 && one[row - 1] === other[column - 2] && one[row - 2] === other[column - 1])
        best = Math.min(best, cells[((row + 1) % 3) * width + column - 2] + 1);
      cells[here + column] = best;
    }
  }
  return cells[(one.length % 3) * width + other.length];
}

/** Characters match if they are the same and no further apart than half the longer text. */
export function jaro(one: string, other: string): number {
  if (one.length > other.length) return jaro(other, one);
  demandComparable(one, other);
  const reach = Math.max(0, (other.length >> 1) - 1);
  if (table.length < 2 * other.length) table = new Int32Array(4 * other.length);
  // First whether each character of `other` is taken, then the matched characters in the order of `one`.
  const cells = table.fill(0, 0, other.length);
  let matches = 0;
  for (let index = 0; index < one.length; index++) {
    const letter = one.charCodeAt(index);
    const end = Math.min(index + reach + 1, other.length);
    let at = Math.max(0, index - reach);
    while (at < end && (cells[at] === 1 || other.charCodeAt(at) !== letter)) at++;
    if (at === end) continue;
    cells[at] = 1;
    cells[other.length + matches++] = letter;
  }
  if (matches === 0) return 0;
  let misplaced = 0;
  for (let at = 0, next = other.length; at < other.length; at++) {
    if (cells[at] === 1 && other.charCodeAt(at) !== cells[next++]) misplaced++;
  }
  return (matches / one.length + matches / other.length + (matches - (misplaced >> 1)) / matches) / 3;
}

/** The characters of `one`, in order, that have an unused equal in `other` within `reach` of their own place. */
function nearbyCharacters(one: string, other: string, reach: number): string[] {
  const unused: (string | null)[] = other.split("");
  return one.split("").filter((character, index) => {
    const at = unused.indexOf(character, Math.max(0, index - reach));
    if (at < 0 || at > index + reach) return false;
    unused[at] = null;
    return true;
  });
}

/** Jaro's measure as Kettle's Fuzzy match has it: the shorter text sets the reach, and both texts must find as many matches. */
export function kettleJaro(one: string, other: string): number {
  demandComparable(one, other);
  const reach = (Math.min(one.length, other.length) >> 1) + 1;
  const forward = nearbyCharacters(one, other, reach);
  const backward = nearbyCharacters(other, one, reach);
  const matches = forward.length;
  if (matches === 0 || matches !== backward.length) return 0;
  const misplaced = forward.filter((character, at) => character !== backward[at]).length;
  return (matches / one.length + matches / other.length + (matches - (misplaced >> 1)) / matches) / 3;
}

const ALIKE = 0.7;
const COUNTED_START = 4;

/** With `wholeStart`, as in Kettle's Calculator, all of a shared start counts, but only between texts that are alike. */
export function jaroWinkler(one: string, other: string, wholeStart = false, measure = jaro): number {
  const score = measure(one, other);
  let shared = 0;
  while (shared < one.length && one[shared] === other[shared]) shared++;
  if (!wholeStart) return score + Math.min(shared, COUNTED_START) * 0.1 * (1 - score);
  return score < ALIKE ? score : score + (shared / Math.max(10, one.length, other.length)) * (1 - score);
}

const letterPairs = (text: string) =>
  text
    .toUpperCase()
    .split(/\s/)
    .flatMap((word) => Array.from({ length: word.length - 1 }, (_, at) => word.slice(at, at + 2)));

/** The share of pairs of neighbouring letters that two texts have in common. */
export function pairSimilarity(one: string, other: string): number {
  const pairs = letterPairs(one);
  const otherPairs = letterPairs(other);
  const total = pairs.length + otherPairs.length;
  if (total === 0) return one.toUpperCase() === other.toUpperCase() ? 1 : 0;
  const unused = new Map<string, number>();
  for (const pair of pairs) unused.set(pair, (unused.get(pair) ?? 0) + 1);
  let shared = 0;
  for (const pair of otherPairs) {
    const left = unused.get(pair) ?? 0;
    if (left > 0) shared++;
    unused.set(pair, left - 1);
  }
  return (2 * shared) / total;
}

const lettersOf = (text: string) =>
  removeAccents(text)
    .toUpperCase()
    .replace(/[^A-Z]/g, "");

/** The digit that `codes` has for each letter from A to Z, with neighbours of one digit counted once. */
const soundsOf = (letters: string, codes: string) =>
  letters.replace(/./g, (letter) => codes[letter.charCodeAt(0) - 65]).replace(/(.)\1+/g, "$1");

export function soundex(text: string): string {
  const letters = lettersOf(text).replace(/(?<=.)[HW]/g, "");
  if (letters === "") return "";
  const digits = soundsOf(letters, "01230120022455012623010202").slice(1).replaceAll("0", "");
  return (letters[0] + digits).slice(0, 4).padEnd(4, "0");
}

export function refinedSoundex(text: string): string {
  const letters = lettersOf(text);
  return letters.slice(0, 1) + soundsOf(letters, "01360240043788015936020505");
}

const CODE_LENGTH = 4;
const single = onFirstUse<typeof import("metaphone")>("metaphone");
const double = onFirstUse<typeof import("double-metaphone")>("double-metaphone");

export const metaphone = (text: string) => single().metaphone(text).slice(0, CODE_LENGTH);
export const doubleMetaphone = (text: string) => double().doubleMetaphone(text.trim())[0].slice(0, CODE_LENGTH);
