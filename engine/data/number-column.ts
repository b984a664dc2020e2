import type { FieldType } from "../../shared/fields.ts";
import type { AsRead, Spelt } from "./as-read.ts";
import type { NonFinite } from "./non-finite.ts";
import { isNonFinite } from "./non-finite.ts";
import type { Value, Wide } from "./value.ts";
import type { Slices } from "./slices.ts";
import { TextColumn } from "./text-column.ts";
import { WideValues } from "./wide-values.ts";
import type { SourceCells } from "./written-text.ts";
import { unusualCells } from "./written-text.ts";

export type NumberType = Exclude<FieldType, "text" | "binary">;

/**
 * Numbers, times and booleans (0 and 1). `values` has the nearest number to each, or NaN for null, so comparing
 * `values` is right unless two are equal and one is wide. A column never changes once it is in a batch.
 */
export class NumberColumn {
  readonly type: NumberType;
  readonly values: Float64Array;
  /** By row, the exact value where `values` is not. Most columns have none. */
  wide: WideValues | undefined;
  /** By row, how decimals were written where they were read: see `written-decimals.ts`. Most columns have none. */
  decimals: Int8Array | undefined;
  /** Of a column that was just read from text, if all its values were spelt in the everyday way. */
  spelt: Spelt | undefined;
  asRead: AsRead | undefined;
  #source: SourceCells | undefined;
  #written: Slices | undefined;

  constructor(type: NumberType, values: Float64Array, wide?: WideValues, decimals?: Int8Array) {
    this.type = type;
    this.values = values;
    this.wide = wide;
    this.decimals = decimals;
  }

  get length(): number {
    return this.values.length;
  }

  /** By row, the text that was read, or null where the value gives it back: see `written-text.ts`. Most columns have none. */
  get written(): Slices | undefined {
    if (this.#source) this.written = unusualCells(this.#source, this.type, this.values);
    return this.#written;
  }

  set written(written: Slices | undefined) {
    this.#source = undefined;
    this.#written = written;
  }

  /** The cells are looked at only when `written` is asked for. */
  keepSource(source: SourceCells): void {
    this.#source = source;
  }

  isNull(row: number): boolean {
    return Number.isNaN(this.values[row]);
  }

  get(row: number): number | boolean | Wide | null {
    const value = this.values[row];
    if (Number.isNaN(value)) return null;
    if (this.wide !== undefined) return this.wide.get(row) ?? value;
    return this.type === "boolean" ? value === 1 : value;
  }

  /** For the code that is filling the column. */
  set(row: number, value: Value): void {
    this.wide?.delete(row);
    this.asRead = undefined;
    const { written } = this;
    if (written) written.starts[row] = written.ends[row] = -1;
    if (typeof value === "number") {
      this.values[row] = value;
      return;
    }
    this.values[row] = value === null ? NaN : value === "NaN" ? Infinity : Number(value);
    if (typeof value === "bigint" || typeof value === "string") this.widened().set(row, value);
  }

  /** Its wide values, for the code that is filling the column. */
  widened(): WideValues {
    return (this.wide ??= WideValues.none(this.type !== "decimal", this.length));
  }

  /** Takes all its wide values from the bytes of their `String`. */
  keepWide(texts: Slices): void {
    this.wide = new WideValues(this.type !== "decimal", texts);
  }

  /** Sets a wide value from its `String`. */
  setWide(row: number, text: string): void {
    this.set(row, this.type === "decimal" || isNonFinite(text) ? text : BigInt(text));
  }

  /** The rows whose values are `NonFinite`. */
  nonFinite(): [row: number, value: NonFinite][] {
    const { wide } = this;
    const rows = wide?.rows().filter((row) => !wide.isFinite(row)) ?? [];
    return Array.from(rows, (row) => [row, wide!.get(row) as NonFinite]);
  }

  /** The given rows, in that order. Row -1 gives null. */
  take(rows: Int32Array): NumberColumn {
    const from = this.values;
    const values = new Float64Array(rows.length);
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index];
      values[index] = row < 0 ? NaN : from[row];
    }
    const { decimals } = this;
    const taken = new NumberColumn(this.type, values, this.wide?.take(rows), decimals && new Int8Array(rows.length));
    for (let index = 0; decimals !== undefined && index < rows.length; index++) {
      if (rows[index] >= 0) taken.decimals![index] = decimals[rows[index]];
    }
    const picked = (cells: Slices) => TextColumn.fromSlices(cells).take(rows).slices;
    if (this.#source) taken.#source = { ...this.#source, cells: picked(this.#source.cells) };
    else if (this.#written) taken.#written = picked(this.#written);
    return taken;
  }
}
