import type { AsRead } from "./as-read.ts";
import type { Slices } from "./slices.ts";
import { slicesToStrings, stringReader, stringsToSlices } from "./slices.ts";

export type TextType = "text" | "binary";

/**
 * Text or binary, held as slices of the bytes that were read, as strings, or both. The other form is made when it is
 * first asked for, so text that is only moved is never decoded. A column never changes once it is in a batch.
 */
export class TextColumn {
  readonly type: TextType;
  readonly length: number;
  asRead: AsRead | undefined;
  #slices: Slices | undefined;
  #strings: readonly (string | null)[] | undefined;

  private constructor(type: TextType, length: number) {
    this.type = type;
    this.length = length;
  }

  static fromSlices(slices: Slices, type: TextType = "text"): TextColumn {
    const column = new TextColumn(type, slices.starts.length);
    column.#slices = slices;
    return column;
  }

  static fromStrings(strings: readonly (string | null)[]): TextColumn {
    const column = new TextColumn("text", strings.length);
    column.#strings = strings;
    return column;
  }

  /** Whether `slices` costs nothing, for code that can work on either form. */
  get hasSlices(): boolean {
    return this.#slices !== undefined;
  }

  get slices(): Slices {
    return (this.#slices ??= stringsToSlices(this.strings));
  }

  get strings(): readonly (string | null)[] {
    return (this.#strings ??= slicesToStrings(this.slices));
  }

  /** Reads most rows of a text column without keeping their strings, which then cost the garbage collector nothing. */
  reader(): (row: number) => string | null {
    const strings = this.#strings;
    return strings ? (row) => strings[row] : stringReader(this.slices);
  }

  isNull(row: number): boolean {
    return this.#slices ? this.#slices.starts[row] < 0 : this.strings[row] === null;
  }

  /** One value. To read most rows of a text column, `strings` is faster. */
  get(row: number): string | Uint8Array | null {
    if (this.#strings && this.type === "text") return this.#strings[row];
    const { bytes, starts, ends } = this.slices;
    if (starts[row] < 0) return null;
    return this.type === "text"
      ? bytes.toString("utf8", starts[row], ends[row])
      : bytes.subarray(starts[row], ends[row]);
  }

  /** The given rows, in that order. Row -1 gives null. */
  take(rows: Int32Array): TextColumn {
    if (!this.#slices) {
      const from = this.strings;
      const strings = new Array<string | null>(rows.length);
      for (let index = 0; index < rows.length; index++) strings[index] = rows[index] < 0 ? null : from[rows[index]];
      return TextColumn.fromStrings(strings);
    }
    const { bytes, starts: fromStarts, ends: fromEnds } = this.#slices;
    const starts = new Int32Array(rows.length);
    const ends = new Int32Array(rows.length);
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index];
      starts[index] = row < 0 ? -1 : fromStarts[row];
      ends[index] = row < 0 ? -1 : fromEnds[row];
    }
    return TextColumn.fromSlices({ bytes, starts, ends }, this.type);
  }
}
