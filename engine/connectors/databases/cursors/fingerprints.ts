import { hash } from "node:crypto";
import type { Column } from "../../../data/column.ts";
import type { Value } from "../../../data/value.ts";

/** Up to this many fingerprints are stored one by one. */
const USUALLY_LISTED = 16_384;
/** The same where nothing else could tell new rows, if very many come at once. */
const MOST_LISTED = 250_000;
const CELLS_PER_PART = 6000;
const PARTS = 3;
/** A cell has the two halves of its fingerprints, a check of them, and their number. */
const CELL = 4;

/** 64 bits that stand for a row. The first 16 depend only on its cursor value. */
export type Fingerprint = [high: number, low: number];

const spelt = (value: Value) =>
  value === null ? null : value instanceof Uint8Array ? Buffer.from(value).toString("base64") : String(value);

const digest = (values: Value[]) => hash("sha1", JSON.stringify(values.map(spelt)), "buffer");

/** Fingerprints are stored, so this must give the same in every release. */
export function fingerprinter(): (cursor: Value, columns: Column[], row: number) => Fingerprint {
  let known: { cursor: Value; prefix: number } | undefined;
  return (cursor, columns, row) => {
    if (known?.cursor !== cursor) known = { cursor, prefix: digest([cursor]).readUInt16BE() << 16 };
    const bytes = digest([cursor, ...columns.map((column) => column.get(row))]);
    return [known.prefix | bytes.readUInt16BE(), bytes.readInt32BE(2)];
  };
}

function mix([high, low]: Fingerprint, seed: number): number {
  let bits = Math.imul(high ^ Math.imul(seed + 1, 0x9e3779b9), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 15) ^ low, 0xc2b2ae35);
  bits = Math.imul(bits ^ (bits >>> 13), 0x27d4eb2f);
  return bits ^ (bits >>> 16);
}

const encode = (numbers: ArrayLike<number>) => Buffer.from(Int32Array.from(numbers).buffer).toString("base64");

const decode = (text: string) => new Int32Array(Uint8Array.from(Buffer.from(text, "base64")).buffer);

/** By fingerprint, how many more rows have it than before. It is negative where rows have gone. */
export class Differences {
  readonly #counts = new Map<string, number>();

  add(print: Fingerprint, count: number): void {
    const name = print.join();
    const sum = (this.#counts.get(name) ?? 0) + count;
    if (sum === 0) this.#counts.delete(name);
    else this.#counts.set(name, sum);
  }

  get hasNew(): boolean {
    return [...this.#counts.values()].some((count) => count > 0);
  }

  /** Whether a row has gone and another has come with the same cursor value, as when one was changed. */
  get hasReplaced(): boolean {
    const prefixes = (sign: number) =>
      [...this.#counts].flatMap(([name, count]) => (count * sign > 0 ? [parseInt(name) >> 16] : []));
    const gone = new Set(prefixes(-1));
    return prefixes(1).some((prefix) => gone.has(prefix));
  }

  /** Whether a row is one of the new ones. Of equal rows, only as many are new as have come. */
  take(print: Fingerprint): boolean {
    const isNew = (this.#counts.get(print.join()) ?? 0) > 0;
    if (isNew) this.add(print, -1);
    return isNew;
  }
}

/** Stored fingerprints. `sketch` is of one size however many there are. */
export type StoredPrints = { list: string } | { sketch: string };

/**
 * The fingerprints of some rows. Too many to list go into an invertible Bloom lookup table, from which two sets
 * of any size can be told apart exactly, as long as they differ in no more than about 14,000 rows.
 */
export class Fingerprints {
  #list: number[] = [];
  #cells: Int32Array | undefined;

  static from(stored: StoredPrints): Fingerprints {
    const prints = new Fingerprints();
    if ("list" in stored) prints.#list = [...decode(stored.list)];
    else prints.#cells = decode(stored.sketch);
    return prints;
  }

  get areMany(): boolean {
    return this.#cells !== undefined || this.#list.length > 2 * USUALLY_LISTED;
  }

  add(print: Fingerprint): void {
    if (this.#cells) toggle(this.#cells, print, 1);
    else if (this.#list.push(...print) > 2 * MOST_LISTED) this.#cells = this.#sketch();
  }

  /** With `hasStandby`, rows can still be loaded rightly when a sketch fails. */
  store(hasStandby: boolean): StoredPrints {
    return this.#cells || (this.areMany && hasStandby)
      ? { sketch: encode(this.#sketch()) }
      : { list: encode(this.#list) };
  }

  /** The fingerprints one by one, unless they are too many. */
  *listed(): Generator<Fingerprint> {
    for (let at = 0; at < this.#list.length; at += 2) yield [this.#list[at], this.#list[at + 1]];
  }

  /** What has come and gone since `earlier`. Undefined if that is too much to tell. */
  since(earlier: Fingerprints): Differences | undefined {
    const before = earlier.#sketch();
    const cells = this.#sketch().map((value, at) => (at % CELL === 3 ? value - before[at] : value ^ before[at]));
    const differences = new Differences();
    const open = Array.from({ length: cells.length / CELL }, (_, cell) => cell * CELL);
    for (let at; (at = open.pop()) !== undefined;) {
      const print: Fingerprint = [cells[at], cells[at + 1]];
      const count = cells[at + 3];
      if (Math.abs(count) !== 1 || mix(print, PARTS) !== cells[at + 2]) continue;
      differences.add(print, count);
      open.push(...toggle(cells, print, -count));
    }
    return cells.every((value) => value === 0) ? differences : undefined;
  }

  #sketch(): Int32Array {
    if (this.#cells) return this.#cells;
    const cells = new Int32Array(PARTS * CELLS_PER_PART * CELL);
    for (const print of this.listed()) toggle(cells, print, 1);
    return cells;
  }
}

/** Puts a fingerprint into its cells, or takes it out. Gives where they are. */
function toggle(cells: Int32Array, print: Fingerprint, count: number): number[] {
  const check = mix(print, PARTS);
  const places: number[] = [];
  for (let part = 0; part < PARTS; part++) {
    const at = (part * CELLS_PER_PART + ((mix(print, part) >>> 0) % CELLS_PER_PART)) * CELL;
    cells[at] ^= print[0];
    cells[at + 1] ^= print[1];
    cells[at + 2] ^= check;
    cells[at + 3] += count;
    places.push(at);
  }
  return places;
}
