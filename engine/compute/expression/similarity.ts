import { formatCount } from "../../../shared/run-words.ts";
import { ValueError } from "../../base/errors.ts";
import { onFirstUse } from "../../base/on-first-use.ts";
import { countEdits, jaroWithin } from "./letter-places.ts";
import { removeAccents } from "./text.ts";

export { pairSimilarity } from "./letter-places.ts";

const LONGEST_COMPARED = 20_000;

/** Comparing costs the product of two lengths. */
export const areComparable = (length: number, otherLength: number) => length * otherLength <= LONGEST_COMPARED ** 2;

function demandComparable(one: string, other: string): void {
  if (areComparable(one.length, other.length)) return;
  const detail = `the limit is ${formatCount(LONGEST_COMPARED)} characters each`;
  throw new ValueError({ reason: "compares texts that are too long", code: "TOO_LONG", detail });
}

export function levenshtein(one: string, other: string): number {
  demandComparable(one, other);
  return countEdits(one, other, false);
}

/** Also counts a swap of neighbours as one edit. */
export function damerauLevenshtein(one: string, other: string): number {
  demandComparable(one, other);
  return countEdits(one, other, true);
}

/** Characters match if they are the same and no further apart than half the longer text. */
export function jaro(one: string, other: string): number {
  demandComparable(one, other);
  return jaroWithin(one, other, Math.max(0, (Math.max(one.length, other.length) >> 1) - 1));
}

/** Jaro's measure as Kettle's Fuzzy match has it: the shorter text sets the reach. */
export function kettleJaro(one: string, other: string): number {
  demandComparable(one, other);
  return jaroWithin(one, other, (Math.min(one.length, other.length) >> 1) + 1);
}

const ALIKE = 0.7;
const COUNTED_START = 4;

function sharedStart(one: string, other: string): number {
  const most = Math.min(one.length, other.length);
  let shared = 0;
  while (shared < most && one.charCodeAt(shared) === other.charCodeAt(shared)) shared++;
  return shared;
}

/** Jaro's score with Winkler's bonus for a shared start. */
export const withStartBonus = (score: number, one: string, other: string) =>
  score + Math.min(sharedStart(one, other), COUNTED_START) * 0.1 * (1 - score);

/** With `wholeStart`, as in Kettle's Calculator, all of a shared start counts, but only between texts that are alike. */
export function jaroWinkler(one: string, other: string, wholeStart = false, measure = jaro): number {
  const score = measure(one, other);
  if (!wholeStart) return withStartBonus(score, one, other);
  const shared = sharedStart(one, other);
  return score < ALIKE ? score : score + (shared / Math.max(10, one.length, other.length)) * (1 - score);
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
