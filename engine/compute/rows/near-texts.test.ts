import { distance } from "fastest-levenshtein";
import { expect, test } from "vitest";
import { damerauLevenshtein, jaro, kettleJaro, levenshtein, pairSimilarity } from "../expression/similarity.ts";
import type { Measure } from "./near-matches.ts";
import { measures } from "./near-matches.ts";
import { NearTexts, Ranking } from "./near-texts.ts";

const similarity = { damerauLevenshtein, jaro, kettleJaro, levenshtein, pairSimilarity };

let seed = 1;
const below = (count: number) => (seed = (seed * 48271) % 2147483647) % count;
const pick = <Item>(items: ArrayLike<Item>) => items[below(items.length)];
const textOf = (length: number, letters: string) => Array.from({ length }, () => pick(letters)).join("");
const alphabets = ["ab", "abcA ", "abcdefghijklmnopqrstuvwxyz 019", "aß\u00a0é語\ud83d\ude00\uffff"];

function mistyped(text: string, letters: string): string {
  for (let edits = below(5); edits > 0; edits--) {
    const at = below(text.length + 1);
    const two = text.slice(at, at + 2);
    const changed = [two.slice(1), pick(letters) + two, pick(letters) + two.slice(1), two.slice(1) + two.slice(0, 1)];
    text = text.slice(0, at) + pick(changed) + text.slice(at + 2);
  }
  return text;
}

function plainDamerau(one: string, other: string): number {
  const table = Array.from({ length: one.length + 1 }, (_, row) => [row]);
  table[0] = Array.from({ length: other.length + 1 }, (_, column) => column);
  for (let row = 1; row <= one.length; row++) {
    for (let column = 1; column <= other.length; column++) {
      const isSwap = row > 1 && column > 1 && one[row - 1] === other[column - 2] && one[row - 2] === other[column - 1];
      table[row][column] = Math.min(
        table[row - 1][column - 1] + Number(one[row - 1] !== other[column - 1]),
        Math.min(table[row - 1][column], table[row][column - 1], isSwap ? table[row - 2][column - 2] : Infinity) + 1,
      );
    }
  }
  return table[one.length][other.length];
}

/** The items of `one` that have an unused equal in `other` within reach. */
function nearby(one: string[], other: (string | null)[], reach: number): string[] {
  return one.filter((item, index) => {
    const at = other.indexOf(item, Math.max(0, index - reach));
    if (at < 0 || at > index + reach) return false;
    other[at] = null;
    return true;
  });
}

function plainJaro(one: string, other: string, reach: number): number {
  const forward = nearby(one.split(""), other.split(""), reach);
  const backward = nearby(other.split(""), one.split(""), reach);
  const matches = forward.length;
  if (matches === 0 || matches !== backward.length) return 0;
  const misplaced = forward.filter((character, at) => character !== backward[at]).length;
  return (matches / one.length + matches / other.length + (matches - (misplaced >> 1)) / matches) / 3;
}

function plainPairs(...texts: string[]): number {
  const upper = texts.map((text) => text.toUpperCase());
  const [one, other] = upper.map((text) => Array.from(text.matchAll(/(?=(\S\S))/g), (match) => match[1]));
  if (one.length + other.length === 0) return Number(upper[0] === upper[1]);
  return (2 * nearby(one, other, Infinity).length) / (one.length + other.length);
}

test("the measures agree with their plain definitions", () => {
  for (let round = 0; round < 1200; round++) {
    const letters = pick(alphabets);
    const one = textOf(round % 400 === 0 ? 1030 : below(pick([4, 12, 70, 100])), letters);
    const other = below(2) ? mistyped(one, letters) : textOf(below(70), letters);
    const reach = Math.max(0, (Math.max(one.length, other.length) >> 1) - 1);
    const expected = {
      levenshtein: distance(one, other),
      damerauLevenshtein: plainDamerau(one, other),
      jaro: plainJaro(one, other, reach),
      kettleJaro: plainJaro(one, other, (Math.min(one.length, other.length) >> 1) + 1),
      pairSimilarity: plainPairs(one, other),
    };
    const names = Object.keys(expected) as (keyof typeof expected)[];
    const found = [
      names.map((name) => similarity[name](one, other)),
      names.map((name) => similarity[name](other, one)),
    ];
    expect(found, JSON.stringify([one, other])).toEqual([Object.values(expected), Object.values(expected)]);
  }
});

test("a search finds what scoring every text finds, with an index and in parts", () => {
  const scored = Object.values<Measure>(measures).filter((measure) => measure.kind !== "sound");
  for (let round = 0; round < 200; round++) {
    const measure = pick([...scored, scored[0], scored[1], scored[0], scored[1]]);
    const isDistance = measure.kind === "distance";
    const letters = pick(alphabets);
    const start = pick(["", "", "Customer ", "x".repeat(122)]);
    const stems = Array.from({ length: 30 }, () => start + textOf(below(pick([6, 14, 45])), letters));
    const texts = Array.from({ length: 120 }, () => (below(20) ? mistyped(pick(stems), letters) : null));
    const least = pick(isDistance ? [0, 0, 1] : [0, 0.8]);
    const most = pick(isDistance ? [0, 1, 2, 2.5, 4, Infinity] : [0.95, Infinity]);
    const search = { measure, least, most, limit: pick([1, 3, Infinity]) };
    const ways = [
      [new NearTexts(texts, 0, search, true)],
      [new NearTexts(texts.slice(0, 50), 0, search, false), new NearTexts(texts.slice(50), 50, search, false)],
    ];
    for (const text of Array.from({ length: 6 }, () => mistyped(pick(stems), letters))) {
      const expected = texts
        .flatMap((each, place) => (each === null ? [] : [{ place, score: measure.score(each, text) }]))
        .filter(({ score }) => score >= least && score <= most && (isDistance || score > 0))
        .sort((one, other) => (one.score - other.score) * (isDistance ? 1 : -1))
        .slice(0, search.limit);
      for (const parts of ways) {
        const ranking = new Ranking(search);
        for (const part of parts) part.search(text, ranking);
        expect(ranking.best(), `round ${round}`).toEqual(expected);
      }
    }
  }
});
