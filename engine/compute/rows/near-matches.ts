import * as similarity from "../expression/similarity.ts";

export type Measure = { label: string } & (
  | { kind: "distance"; swaps: boolean; score(one: string, other: string): number }
  | {
      kind: "similarity";
      score(one: string, other: string): number;
      /** The most that two texts can score if they have only so many characters in common. */
      ceiling?(common: number, one: string, other: string): number;
    }
  | { kind: "sound"; code(text: string): string }
);

const jaroCeiling = (common: number, one: string, other: string) =>
  common === 0 ? 0 : (common / one.length + common / other.length + 1) / 3;
const winklerCeiling = (common: number, one: string, other: string) =>
  similarity.withStartBonus(jaroCeiling(common, one, other), one, other);

export const measures = {
  levenshtein: { label: "Edits (Levenshtein)", kind: "distance", swaps: false, score: similarity.levenshtein },
  "damerau-levenshtein": {
    label: "Edits and swaps (Damerau)",
    kind: "distance",
    swaps: true,
    score: similarity.damerauLevenshtein,
  },
  jaro: { label: "Jaro", kind: "similarity", score: similarity.jaro, ceiling: jaroCeiling },
  "jaro-winkler": { label: "Jaro-Winkler", kind: "similarity", score: similarity.jaroWinkler, ceiling: winklerCeiling },
  "kettle-jaro": {
    label: "Jaro, as in Kettle",
    kind: "similarity",
    score: similarity.kettleJaro,
    ceiling: jaroCeiling,
  },
  "kettle-jaro-winkler": {
    label: "Jaro-Winkler, as in Kettle",
    kind: "similarity",
    score: (one: string, other: string) => similarity.jaroWinkler(one, other, false, similarity.kettleJaro),
    ceiling: winklerCeiling,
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
