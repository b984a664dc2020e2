// A workbook, a JSON list or a compressed file changes all over when rows are added, so a file is also known by the sum of
// its rows' hashes. If it comes again with a block of new rows, the hashes of that block make up the difference.
import { crc32 } from "node:zlib";
import type { FieldType } from "../../../../shared/fields.ts";
import type { Column } from "../../../data/column.ts";
import { asNumbers } from "../../../data/column.ts";
import { grown } from "../../../data/grow.ts";
import { placeAmong } from "../../../data/sorted.ts";
import type { RawTable } from "../records/raw-table.ts";
import type { SoundTable } from "./inspect-file.ts";
import type { Loaded, TableContent } from "./ledger.ts";
import { rowsOf, SAMPLE_ROWS } from "./ledger.ts";

/** The rows of a table from `start` up to `end`. */
export type RowRange = [start: number, end: number];

function mixed(value: number): number {
  value = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  value = Math.imul(value ^ (value >>> 13), 0xc2b2ae35);
  return value ^ (value >>> 16);
}

const decoded = new WeakMap<TableContent, Float64Array>();

/** The hashes of all of a table's rows or, where those are not kept, of its sample. They are in order. */
export function knownHashes(content: TableContent): Float64Array {
  const { hashes, sample } = content;
  if (!decoded.has(content))
    decoded.set(
      content,
      hashes ? new Float64Array(new Uint8Array(Buffer.from(hashes, "base64")).buffer) : Float64Array.from(sample),
    );
  return decoded.get(content)!;
}

/** The columns that rows are compared in: a heading of each, as it is compared, and the type that it is read as. */
export type Columns = Pick<TableContent, "headings" | "types">;

const isText = (type: FieldType) => type === "text" || type === "binary";

const number = new Float64Array(1);
const halves = new Int32Array(number.buffer);

/**
 * Hashes of 64 bits, in two halves. They are stored, so they must never change. Neither the order of columns counts, nor
 * how a number or a date is spelt, nor whether a cell is empty or its column is missing.
 */
export class RowSums {
  readonly columns: Columns;
  /** For each half, the sums of the first 0, 1, 2 and so on rows. */
  #low: Int32Array = new Int32Array(1);
  #high: Int32Array = new Int32Array(1);
  #rows = 0;
  readonly #sorted = new Map<string, Float64Array>();

  constructor(columns: Columns) {
    this.columns = columns;
  }

  /** `typed` has the values of the cells. A cell that has none, or one that no float holds, counts as it is written. */
  add({ numbers: { length }, cells, faults }: RawTable, typed: (Column | (() => Column))[]): void {
    const lows = new Int32Array(length);
    const highs = new Int32Array(length);
    // Such a row was not loaded, and is another once it is mended.
    for (const [row] of faults) lows[row] = 1;
    for (const [column, heading] of this.columns.headings.entries()) {
      const { bytes, starts, ends } = cells[column].slices;
      const made = typed[column];
      const read = isText(this.columns.types[column])
        ? undefined
        : asNumbers(typeof made === "function" ? made() : made);
      const seed = crc32(heading) | 0;
      for (let row = 0; row < length; row++) {
        let low = seed;
        let high = ~seed;
        if (read && !Number.isNaN(read.values[row]) && !read.wide?.has(row)) {
          number[0] = read.values[row] + 0;
          low = mixed(low ^ halves[0]) ^ halves[1];
          high = mixed(high ^ halves[1]) ^ halves[0];
        } else {
          if (starts[row] === ends[row]) continue;
          for (let at = starts[row], end = ends[row]; at < end; at++) {
            low = Math.imul(low ^ bytes[at], 0x01000193);
            high = Math.imul(high ^ bytes[at], 0x5bd1e995);
            high ^= high >>> 15;
          }
        }
        lows[row] += mixed(low);
        highs[row] += mixed(high);
      }
    }
    this.#low = grown(this.#low, this.#rows + length + 1);
    this.#high = grown(this.#high, this.#rows + length + 1);
    for (let row = 0; row < length; row++) {
      const before = this.#rows++;
      this.#low[before + 1] = this.#low[before] + mixed(lows[row]);
      this.#high[before + 1] = this.#high[before] + mixed(highs[row]);
    }
  }

  /** With `isWhole` it has the hashes of all rows, and otherwise those of a sample. */
  content(isWhole: boolean): TableContent {
    const { columns, rows } = this;
    const hashes = isWhole ? Buffer.from(this.hashes().buffer).toString("base64") : undefined;
    return { ...columns, rows, sum: [this.#low[rows], this.#high[rows]], sample: this.#sample(), hashes };
  }

  get rows(): number {
    return this.#rows;
  }

  /** The hashes of some rows, in order. */
  hashes([start, end]: RowRange = [0, this.#rows]): Float64Array {
    const key = `${start} ${end}`;
    if (!this.#sorted.has(key))
      this.#sorted.set(key, new Float64Array(end - start).map((_, at) => this.hashOf(start + at)).sort());
    return this.#sorted.get(key)!;
  }

  /** As many bits of a row's hash as a number holds. */
  hashOf(row: number): number {
    const low = (this.#low[row + 1] - this.#low[row]) | 0;
    return low * 2 ** 21 + ((this.#high[row + 1] - this.#high[row]) >>> 11);
  }

  /** The smallest hashes are as good as a random choice of rows. */
  #sample(): number[] {
    const sample: number[] = [];
    for (let row = 0; row < this.#rows; row++) {
      const hash = this.hashOf(row);
      if (hash >= sample[SAMPLE_ROWS - 1] || sample.includes(hash)) continue;
      sample.push(hash);
      sample.sort((one, other) => one - other).splice(SAMPLE_ROWS);
    }
    return sample;
  }

  /** Whether any of these rows is a known row of an earlier table. One is enough, as its others may have been rejected. */
  repeatsAny(earlier: TableContent, range?: RowRange): boolean {
    const [fewer, more] = [this.hashes(range), knownHashes(earlier)].sort((one, other) => one.length - other.length);
    if (more.length > fewer.length * 8) return fewer.some((hash) => more[placeAmong(more, hash)] === hash);
    // Sorted lists of about one length are compared faster side by side.
    for (let one = 0, other = 0; one < fewer.length && other < more.length;) {
      if (fewer[one] === more[other]) return true;
      const isBehind = Number(fewer[one] < more[other]);
      one += isBehind;
      other += 1 - isBehind;
    }
    return false;
  }

  /** The block without which these rows are those of the earlier table, in any order. `atEnd` allows only a last block. */
  addedTo({ rows, sum }: TableContent, atEnd = false): RowRange | undefined {
    const count = this.#rows - rows;
    if (count < 0) return undefined;
    const leaves = (sums: Int32Array, start: number) => (sums[rows + count] - sums[start + count] + sums[start]) | 0;
    for (let start = rows; start >= (atEnd ? rows : 0); start--)
      if (leaves(this.#low, start) === sum[0] && leaves(this.#high, start) === sum[1]) return [start, start + count];
    return undefined;
  }
}

/** A loaded file, all of whose rows a later one has. */
export interface Growth {
  start: Loaded;
  /** How many rows the two share. */
  shared: number;
  /** For each table of the later file, its new rows. */
  added: RowRange[];
}

async function addedSince(
  contents: TableContent[],
  tables: SoundTable[],
  atEnd: boolean,
): Promise<RowRange[] | undefined> {
  const added = tables.map(({ rows }): RowRange => [0, rows]);
  const unmatched = new Set(tables.keys());
  async function match(content: TableContent): Promise<boolean> {
    for (const at of unmatched) {
      const range = (await tables[at].sumsBy(content))?.addedTo(content, atEnd);
      if (!range) continue;
      added[at] = range;
      return unmatched.delete(at);
    }
    return false;
  }
  for (const content of contents.toSorted((one, other) => other.rows - one.rows))
    if (content.rows > 0 && !(await match(content))) return undefined;
  return added;
}

/** Of the loaded files that these tables have all the rows of, the one with the most. With `atEnd` they must begin with them. */
export async function findGrowth(earlier: Loaded[], tables: SoundTable[], atEnd = false): Promise<Growth | undefined> {
  let best: Growth | undefined;
  for (const start of earlier.toReversed()) {
    const { contents = [] } = start;
    const shared = rowsOf(contents);
    const added = shared > (best?.shared ?? 0) && (await addedSince(contents, tables, atEnd));
    if (added) best = { start, shared, added };
  }
  return best;
}

export const addsRows = ({ added }: Growth) => added.some(([start, end]) => start < end);

/** Whether some rows of a table have too much in common with an earlier table. */
export type Likeness = (sums: RowSums, earlier: TableContent, range?: RowRange) => boolean;

export const repeatsAny: Likeness = (sums, earlier, range) => sums.repeatsAny(earlier, range);

/** The latest of the loaded files that is like the rows to be loaded, which are those `added` or else all. */
export async function findLike(isLike: Likeness, earlier: Loaded[], tables: SoundTable[], added?: RowRange[]) {
  for (const file of earlier.toReversed())
    for (const content of file.contents ?? [])
      for (const [at, table] of tables.entries()) {
        const sums = await table.sumsBy(content);
        if (sums && isLike(sums, content, added?.[at])) return file;
      }
  return undefined;
}
