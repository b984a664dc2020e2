import { spellsShortest } from "./float-spelling.ts";
import { grownBuffer } from "./grow.ts";
import type { Slices } from "./slices.ts";
import { copyBytes } from "./slices.ts";
import { TextColumn } from "./text-column.ts";
import type { Wide } from "./value.ts";
import { noSlices } from "./written-text.ts";

const NO_BYTES = Buffer.alloc(0);
const [MINUS, POINT, NINE] = Buffer.from("-.9");

/**
 * By row, the values of a column that a float cannot hold. They are kept as the bytes of their `String`, so that a column
 * of long ids or 17-digit decimals is moved as fast as text.
 */
export class WideValues {
  bytes: Buffer;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  size = 0;
  /** Whether the finite ones are bigints, and not decimals. */
  readonly areWhole: boolean;
  /** Bytes that it was given may be shared, so they count as used up. */
  #used: number;

  constructor(areWhole: boolean, { bytes, starts, ends }: Slices) {
    this.areWhole = areWhole;
    this.bytes = bytes;
    this.starts = starts;
    this.ends = ends;
    this.#used = bytes.length;
    for (let row = 0; row < starts.length; row++) if (starts[row] >= 0) this.size++;
  }

  static none = (areWhole: boolean, rows: number) => new WideValues(areWhole, noSlices(NO_BYTES, rows));

  has(row: number): boolean {
    return this.starts[row] >= 0;
  }

  get(row: number): Wide | undefined {
    if (!this.has(row)) return undefined;
    const text = this.bytes.toString("latin1", this.starts[row], this.ends[row]);
    return this.areWhole && this.isFinite(row) ? BigInt(text) : text;
  }

  /** The others are words: NaN and the infinities. */
  isFinite(row: number): boolean {
    return this.bytes[this.ends[row] - 1] <= NINE;
  }

  firstDigitOf(row: number): number {
    return this.starts[row] + (this.bytes[this.starts[row]] === MINUS ? 1 : 0);
  }

  /** Where a value's point is in `bytes`, or else its end. */
  pointOf(row: number): number {
    let at = this.starts[row];
    while (at < this.ends[row] && this.bytes[at] !== POINT) at++;
    return at;
  }

  /** Whether the value of a row is surely the one that its nearest float is spelt as. */
  isShortest(row: number, nearest: number): boolean {
    return spellsShortest(nearest, this.bytes, this.starts[row], this.ends[row]);
  }

  set(row: number, value: Wide): void {
    const text = String(value);
    const at = this.#claim(row, text.length);
    this.bytes.write(text, at, "latin1");
  }

  /** Sets a value from the bytes of its `String`. */
  setBytes(row: number, from: Uint8Array, start: number, end: number): void {
    const at = this.#claim(row, end - start);
    copyBytes(from, start, end, this.bytes, at);
  }

  #claim(row: number, length: number): number {
    if (!this.has(row)) this.size++;
    // Where the first row is wide, most usually are.
    const wanted = this.#used === 0 && row === 0 ? Math.min(length, 24) * this.starts.length : 0;
    this.bytes = grownBuffer(this.bytes, Math.max(wanted, this.#used + length), this.#used);
    this.starts[row] = this.#used;
    this.ends[row] = this.#used += length;
    return this.starts[row];
  }

  delete(row: number): void {
    if (this.has(row)) this.size--;
    this.starts[row] = this.ends[row] = -1;
  }

  /** Those of the given rows, in that order. Undefined if none of them is wide. */
  take(rows: Int32Array): WideValues | undefined {
    const taken = new WideValues(this.areWhole, TextColumn.fromSlices(this.slices).take(rows).slices);
    return taken.size > 0 ? taken : undefined;
  }

  copy(): WideValues {
    return new WideValues(this.areWhole, { bytes: this.bytes, starts: this.starts.slice(), ends: this.ends.slice() });
  }

  get slices(): Slices {
    return { bytes: this.bytes, starts: this.starts, ends: this.ends };
  }

  rows(): Int32Array {
    const rows = new Int32Array(this.size);
    for (let row = 0, count = 0; count < rows.length; row++) if (this.has(row)) rows[count++] = row;
    return rows;
  }

  *[Symbol.iterator](): Generator<[row: number, value: Wide]> {
    for (const row of this.rows()) yield [row, this.get(row)!];
  }
}
