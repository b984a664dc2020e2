// Files of different names may have equal rows by chance. Their names, or the number of those rows, tell when it is no chance.
import { placeAmong } from "../../../data/sorted.ts";
import type { Likeness } from "./added-rows.ts";
import { knownHashes } from "./added-rows.ts";
import type { Loaded } from "./ledger.ts";
import { SAMPLE_ROWS } from "./ledger.ts";

/** So many different rows are not equal by chance. */
const TELLING_ROWS = 10;

const ENDING = /\.[^./]+(\.gz)?$/;
const COPY = String.raw`\s*\(\d{1,3}\)|[\s_.-]+copy(?: \d+)?`;
const CORRECTION =
  "corrected|correction|corr|revised|amended|fixed|fix|updated|korrigiert|korrektur|corrig[eé]e?|corregido";
const VERSION = String.raw`(?:v|ver|version|rev|revision)[ _.-]?\d{1,3}|(?:${CORRECTION}|rev|update|new|neu|final)(?:[ _-]?\d)?`;
const LAST_MARKS = new RegExp(
  String.raw`(?:${COPY}|[\s_.-]+(?:${VERSION})|[\s_-]*\((?:${VERSION})\)|(?<=\d)v\d{1,3})+$`,
);
const FIRST_MARK = new RegExp(String.raw`(?<=^|/)(?:${CORRECTION})[\s_.-]+(?=[^/]+$)`);
const COPIES = new RegExp(COPY, "g");

const baseOf = (label: string) => label.toLowerCase().replace(ENDING, "");
const stemOf = (label: string) => baseOf(label).replace(LAST_MARKS, "").replace(FIRST_MARK, "");

const namesOf = ({ label, otherNames = [] }: Loaded) => [label, ...otherNames];

/** Whether a name is one of a loaded file, but for its ending and the mark of a copy, such as ` (1)`. */
export function isSameVersion(label: string, loaded: Loaded): boolean {
  const versionOf = (name: string) => baseOf(name).replace(COPIES, "");
  return namesOf(loaded).some((name) => versionOf(name) === versionOf(label));
}

/** Whether a name is one of a loaded file, but for its ending and a mark such as `_v2` or ` (1)`. */
export function isNamedAfter(label: string, loaded: Loaded): boolean {
  const stem = stemOf(label);
  return namesOf(loaded).some((name) => stemOf(name) === stem);
}

/** The same, whatever the numbers in the two names. */
export function isOfSeries(label: string, loaded: Loaded): boolean {
  const seriesOf = (name: string) => stemOf(name).replaceAll(/\d+/g, "0");
  return namesOf(loaded).some((name) => seriesOf(name) === seriesOf(label));
}

export const hasTellingRows = ({ contents = [] }: Loaded) =>
  contents.flatMap(({ sample }) => sample).length >= TELLING_ROWS;

function isOnceIn(sorted: Float64Array, hash: number): boolean {
  const low = placeAmong(sorted, hash);
  return sorted[low] === hash && sorted[low + 1] !== hash;
}

/** A sample that starts with so many misses is not half hits. */
const MOST_FIRST_MISSES = 20;

/** How many of a sample are among some hashes, if most are. A row that recurs within a file is no sign of anything. */
function mostIn(sorted: Float64Array, sample: ArrayLike<number>): number {
  let hits = 0;
  for (let at = 0; at < sample.length && (hits > 0 || at < MOST_FIRST_MISSES); at++)
    if (sample[at] !== sample[at - 1] && isOnceIn(sorted, sample[at])) hits++;
  return hits * 2 > sample.length ? hits : 0;
}

/** Whether two tables share most of the rows of either. A few rows count only as most of both, or as all of the earlier. */
export const repeatsMost: Likeness = (sums, earlier, range) => {
  const own = sums.hashes(range);
  const shared = mostIn(own, earlier.sample);
  if (shared >= TELLING_ROWS || (shared > 1 && shared * 2 > own.length) || (shared > 2 && shared === earlier.rows))
    return true;
  return own.length < earlier.rows && mostIn(knownHashes(earlier), own.subarray(0, SAMPLE_ROWS)) >= TELLING_ROWS;
};
