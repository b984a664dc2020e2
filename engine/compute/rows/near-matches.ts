import { Batch } from "../../data/batch.ts";
import { asText } from "../../data/column.ts";
import type { Reject } from "../../data/value.ts";
import { ValueError } from "../../base/errors.ts";
import * as similarity from "../expression/similarity.ts";

export type Measure = { label: string } & (
  | { kind: "distance" | "similarity"; score(one: string, other: string): number }
  | { kind: "sound"; code(text: string): string }
);

export const measures = {
  levenshtein: { label: "Edits (Levenshtein)", kind: "distance", score: similarity.levenshtein },
  "damerau-levenshtein": { label: "Edits and swaps (Damerau)", kind: "distance", score: similarity.damerauLevenshtein },
  jaro: { label: "Jaro", kind: "similarity", score: similarity.jaro },
  "jaro-winkler": { label: "Jaro-Winkler", kind: "similarity", score: similarity.jaroWinkler },
  "kettle-jaro": { label: "Jaro, as in Kettle", kind: "similarity", score: similarity.kettleJaro },
  "kettle-jaro-winkler": {
    label: "Jaro-Winkler, as in Kettle",
    kind: "similarity",
    score: (one: string, other: string) => similarity.jaroWinkler(one, other, false, similarity.kettleJaro),
  },
  "letter-pairs": { label: "Shared pairs of letters", kind: "similarity", score: similarity.pairSimilarity },
  soundex: { label: "Soundex", kind: "sound", code: similarity.soundex },
  "refined-soundex": { label: "Refined Soundex", kind: "sound", code: similarity.refinedSoundex },
  metaphone: { label: "Metaphone", kind: "sound", code: similarity.metaphone },
  "double-metaphone": { label: "Double Metaphone", kind: "sound", code: similarity.doubleMetaphone },
} satisfies Record<string, Measure>;

export interface Match {
  /** The row's place among all the candidates. */
  place: number;
  score: number;
}

export interface Search {
  measure: Measure;
  least: number;
  most: number;
  /** How many matches a text may have. */
  limit: number;
}

/** Adds a match after all that are at least as good, and keeps the best. */
function rank(matches: Match[], place: number, score: number, { measure, limit }: Search): void {
  const sign = measure.kind === "distance" ? -1 : 1;
  let at = matches.length;
  while (at > 0 && matches[at - 1].score * sign < score * sign) at--;
  if (at < limit) matches.splice(at, 0, { place, score });
  if (matches.length > limit) matches.pop();
}

function scoreAll(
  text: string,
  candidates: readonly (string | null)[],
  first: number,
  matches: Match[],
  search: Search,
) {
  const { measure, least, limit } = search;
  if (measure.kind === "sound") return;
  for (let row = 0; row < candidates.length; row++) {
    const candidate = candidates[row];
    if (candidate === null) continue;
    if (measure.kind === "distance") {
      // It takes at least as many edits as the lengths differ by.
      const worst = matches.length === limit ? matches[limit - 1].score - 1 : search.most;
      if (Math.abs(candidate.length - text.length) > worst) continue;
    }
    const score = measure.score(candidate, text);
    const isAlike = measure.kind === "distance" || score > 0;
    if (isAlike && score >= least && score <= search.most) rank(matches, first + row, score, search);
  }
}

/** The best matches of each text, best first, with the first column of the candidates. Sounds come as their codes. */
export function findMatches(
  texts: readonly (string | null)[],
  candidates: Iterable<Batch>,
  search: Search,
  reject: Reject,
) {
  const byText = new Map(texts.flatMap((text) => (text === null ? [] : [[text, [] as Match[]]])));
  const failures = new Map<string | null, ValueError>();
  let first = 0;
  for (const batch of candidates) {
    const { strings } = asText(batch.column(0));
    if (search.measure.kind === "sound") {
      strings.forEach((code, row) => {
        const matches = code ? byText.get(code) : undefined;
        if (matches) rank(matches, first + row, 0, search);
      });
    } else {
      for (const [text, matches] of byText) {
        try {
          scoreAll(text, strings, first, matches, search);
        } catch (error) {
          if (!(error instanceof ValueError)) throw error;
          failures.set(text, error);
        }
      }
    }
    first += batch.length;
  }
  texts.forEach((text, row) => failures.has(text) && reject(row, failures.get(text)!.failure));
  return texts.map((text) => byText.get(text!) ?? []);
}

/** The rows at these places, in that order, with a row of nulls for -1. `none` has their columns and no rows. */
export function rowsAt(places: number[], batches: Iterable<Batch>, none: Batch) {
  const wanted = [...new Set(places)].filter((place) => place >= 0).sort((one, other) => one - other);
  const parts = [none];
  let first = 0;
  let next = 0;
  for (const batch of batches) {
    const from = next;
    while (wanted[next] < first + batch.length) next++;
    if (next > from)
      parts.push(Batch.join([batch.select(Int32Array.from(wanted.slice(from, next), (place) => place - first))]));
    first += batch.length;
  }
  const rowOf = new Map(wanted.map((place, row) => [place, row]));
  const rows = Int32Array.from(places, (place) => rowOf.get(place) ?? -1);
  return Batch.join(parts).columns.map((column) => column.take(rows));
}
