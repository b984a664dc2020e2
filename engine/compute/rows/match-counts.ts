import type { Field } from "../../../shared/fields.ts";
import type { Batch } from "../../data/batch.ts";
import { toJson } from "../../data/json.ts";
import { KeyTable } from "../../data/key-table.ts";
import { keysFromColumns } from "../../data/keys.ts";
import type { Keyer } from "./match-keys.ts";

/** The rows of one side, by how many rows of the other have their key. */
export interface SideCounts {
  one: number;
  several: number;
  none: number;
}

export interface MatchCounts {
  sides: [main: SideCounts, right: SideCounts];
  pairs: number;
}

export function countMatches(sides: Batch[][], keyers: Keyer[]): MatchCounts {
  const table = new KeyTable();
  const numbers = sides.map((batches, side) =>
    batches.map((batch) => {
      const [bytes, hashes] = keyers[side](batch);
      const keys = keysFromColumns(bytes, hashes);
      return side === 0 ? table.add(keys) : table.find(keys);
    }),
  );
  const rowsByKey = numbers.map((batches) => {
    const rows = new Float64Array(table.size);
    for (const keys of batches) for (const key of keys) if (key >= 0) rows[key]++;
    return rows;
  });
  const [main, right] = numbers.map((batches, side) => {
    const counts = { one: 0, several: 0, none: 0 };
    for (const keys of batches) {
      for (const key of keys) {
        const matches = key < 0 ? 0 : rowsByKey[1 - side][key];
        counts[matches === 0 ? "none" : matches === 1 ? "one" : "several"]++;
      }
    }
    return counts;
  });
  return { sides: [main, right], pairs: rowsByKey[0].reduce((sum, rows, key) => sum + rows * rowsByKey[1][key], 0) };
}

interface Rows {
  fields: Field[];
  batches: Batch[];
}

export interface KeyGuess {
  field: Field;
  right: Field;
  /** How well the names go together, from 0 to 1. */
  likeness: number;
  score: number;
}

const MAIN_ROWS = 1000;
const RIGHT_VALUES = 300_000;

/** Each column's values as text in small letters, less nulls and empty text. */
function looseValues({ fields, batches }: Rows, most: number): string[][] {
  return fields.map((field, column) => {
    const texts: string[] = [];
    let seen = 0;
    for (const batch of field.type === "binary" ? [] : batches) {
      if (seen >= most) break;
      const values = batch.column(column);
      for (let row = 0; row < batch.length && seen++ < most; row++) {
        const text = String(toJson(values.get(row), { type: field.type }) ?? "");
        if (text) texts.push(text.toLowerCase());
      }
    }
    return texts;
  });
}

function likeness(one: string, other: string): number {
  const [a, b] = [one, other].map((name) => name.toLowerCase().replaceAll(/[^\p{L}\p{N}]/gu, ""));
  // Two tables' own ids rarely mean the same thing.
  if (a === b) return a === "id" ? 0.3 : 1;
  return a && b && (a.includes(b) || b.includes(a)) ? 0.6 : 0;
}

/** The pairs of fields that share values, the likeliest key first: one with like names that is unique on a side. */
export function guessKeys(main: Rows, right: Rows): KeyGuess[] {
  const summary = (values: string[]) => {
    const distinct = new Set(values);
    return { values, distinct, unique: distinct.size / Math.max(1, values.length) };
  };
  const ofMain = looseValues(main, MAIN_ROWS).map(summary);
  const ofRight = looseValues(right, Math.max(MAIN_ROWS, RIGHT_VALUES / right.fields.length)).map(summary);
  const guesses = ofMain.flatMap((one, at) =>
    ofRight.flatMap((other, rightAt): KeyGuess[] => {
      const pair = { field: main.fields[at], right: right.fields[rightAt] };
      const alike = likeness(pair.field.name, pair.right.name);
      let shared = 0;
      for (const value of one.distinct) if (other.distinct.has(value)) shared++;
      // The values that match may lie beyond those that were looked at.
      if (shared === 0 && alike < 1) return [];
      // A key finds most of the main rows. So does any small number among ids, but that leaves most of the ids unused.
      const found = one.values.filter((value) => other.distinct.has(value)).length / Math.max(1, one.values.length);
      const used = shared / Math.max(1, other.distinct.size);
      const share = (found * (1 + used)) / 2;
      const unique = Math.max(other.unique, 0.8 * one.unique);
      return [{ ...pair, likeness: alike, score: (0.1 + share) * (0.1 + unique) * (0.2 + alike) }];
    }),
  );
  return guesses.sort((one, other) => other.score - one.score);
}
