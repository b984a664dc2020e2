import type { Field } from "../../../shared/fields.ts";
import type { ReplicateSettings } from "./settings.ts";

/** The work of Replicate, cut into pieces. A piece and its outcome are plain JSON, and running one again is safe. */

export const BATCH_ROWS = 8192;
export const BATCH_BYTES = 2 ** 21;

export interface TablePlan {
  /** For messages. */
  name: string;
  /** The source table as SQL. */
  source: string;
  /** The name of its copy. */
  target: string;
  /** Each with its name in the source as SQL. */
  columns: { field: Field; quoted: string }[];
  /** Positions in `columns`. */
  key: number[];
  /** The first column of the key is a whole number in both databases, so they agree on which rows are in a range. */
  hasRanges: boolean;
  /**
   * For a table with a cursor whose rows a foreign key may change: the positions of the key and the referring columns, and
   * whether all are whole numbers in both databases.
   */
  references?: { columns: number[]; areWhole: boolean };
  /** So many rows take about `BATCH_BYTES`, or less. */
  batchRows: number;
  deletes: ReplicateSettings["deletes"];
  /** The column that marks deleted rows, and the time to write in it, in microseconds. */
  mark?: { column: string; time: number };
}

/** The rows whose key starts with a whole number from `from` to just below `to`. A missing end is open. */
export type Range = { from?: string; to?: string };

export type Piece = { table: TablePlan } & (
  | {
      /**
       * - `fill` inserts the source's rows into a range that has none.
       * - `compare` reads the range on both sides, and writes what differs.
       * - `count` does only as much as the range's counts show to be needed.
       * - `repeat` is a `compare` that follows all others, for rows that the keys of other rows were in the way of.
       */
      work: "fill" | "compare" | "count" | "repeat";
      range: Range;
    }
  /** Writes the rows that a condition on the source's cursor picks. */
  | { work: "cursor"; condition: string }
);

export const noCounts = () => ({
  /** Rows of the source that `fill` or `compare` read. */
  read: 0,
  inserted: 0,
  updated: 0,
  deleted: 0,
  setAside: 0,
  /** Rows that were set aside, but of which the copy has an earlier version. */
  stale: 0,
  /** Rows that the source has no more, and that stay unmarked. */
  kept: 0,
  /** Rows that were taken out of the way, and that a `repeat` inserts again. */
  displaced: 0,
});

export type Counts = ReturnType<typeof noCounts>;

export interface Outcome {
  counts: Counts;
  /** Ranges with rows that could not be written, which only a comparison will find again. */
  doubtful: Range[];
  needsRepeat: boolean;
}

export function rangeCondition({ from, to }: Range, column: string): string {
  if (from === undefined) return to === undefined ? "1 = 1" : `(${column} < ${to} OR ${column} IS NULL)`;
  return `${column} >= ${from}${to === undefined ? "" : ` AND ${column} < ${to}`}`;
}

const startsBefore = ({ from }: Range, { to }: Range) =>
  from === undefined || to === undefined || BigInt(from) < BigInt(to);

export const overlap = (one: Range, other: Range) => startsBefore(one, other) && startsBefore(other, one);

/** Cuts the numbers from `least` to `most` into ranges of one width. The first and last are open. */
export function cutRanges(least: bigint, most: bigint, count: number): Range[] {
  const width = (most - least) / BigInt(count) + 1n;
  const cuts: string[] = [];
  for (let cut = least + width; cut <= most; cut += width) cuts.push(String(cut));
  return [undefined, ...cuts].map((from, at) => ({ from, to: cuts[at] }));
}
