import { grown } from "../../../data/grow.ts";
import type { TableBuilder } from "../records/raw-table.ts";
import { Kind } from "../records/record.ts";
import { WORD } from "../text/marks.ts";
import type { Cursor } from "./cursor.ts";
import { QUOTE } from "./cursor.ts";

const [MINUS, POINT, ZERO] = Buffer.from("-.0");
const [NULL, TRUE, FALS] = ["null", "true", "fals"].map((word) => Buffer.from(word).readInt32LE());
const LETTER_E = "e".charCodeAt(0);
/** A row is matched only if this many bytes follow each of its parts, so that words can be read freely. */
const SPARE = 8;
const MOST_ROWS_SAT_OUT = 64;

/** The place of the first quote, backslash or control character from `at` on. -1 if none is before `last`. */
function endOfPlainText(view: DataView, at: number, last: number): number {
  for (; at < last; at += WORD) {
    const word = view.getInt32(at, true);
    // Only a byte that is zero, or below a space, borrows and so sets its highest bit.
    const marks =
      (((word ^ 0x22222222) - 0x01010101) | ((word ^ 0x5c5c5c5c) - 0x01010101) | (word - 0x20202020)) &
      ~word &
      0x80808080;
    if (marks !== 0) return at + ((31 - Math.clz32(marks & -marks)) >> 3);
  }
  return -1;
}

function afterDigits(view: DataView, at: number, last: number): number {
  while (at < last && (view.getUint8(at) - ZERO) >>> 0 < 10) at++;
  return at;
}

/** The end of a number with no exponent, or -1. */
function endOfNumber(view: DataView, at: number, last: number): number {
  const first = view.getUint8(at) === MINUS ? at + 1 : at;
  const whole = afterDigits(view, first, last);
  if (whole === first || (whole > first + 1 && view.getUint8(first) === ZERO)) return -1;
  if (view.getUint8(whole) !== POINT) return whole;
  const end = afterDigits(view, whole + 1, last);
  return end > whole + 1 ? end : -1;
}

/**
 * The bytes around the values of a row: its keys, brackets, commas and spaces. Most rows have those of the row before,
 * and comparing them takes half the time of parsing them.
 */
export class RowTemplate {
  /** For each value: its field, the length of the bytes before it, and those bytes as words. Then the same for the row's end. */
  #parts = new Int32Array(256);
  #values = 0;
  /** The field, start and end of each value of the row that is being parsed. */
  readonly #noted: number[] = [];
  #misses = 0;
  #rowsToSitOut = 0;

  /** Tells of a value that the parser has passed. A field of -1 is one that nobody reads. */
  note(field: number, start: number, end: number): void {
    if (this.#rowsToSitOut === 0) this.#noted.push(field, start, end);
  }

  /** Takes the row that was just parsed from `start` on as the template. It has each object once, and is on one line. */
  learn({ bytes, view, at: rowEnd }: Cursor, start: number): void {
    const noted = this.#noted;
    if (noted.length === 0 || rowEnd + SPARE > bytes.length) return;
    noted.push(-1, rowEnd, rowEnd);
    let size = 0;
    for (let index = 0; index < noted.length; index += 3) {
      const length = noted[index + 1] - start;
      const parts = (this.#parts = grown(this.#parts, size + 3 + length));
      parts[size++] = noted[index];
      parts[size++] = length;
      for (let at = 0; at < length; at += WORD) parts[size++] = view.getInt32(start + at, true);
      start = noted[index + 2];
    }
    this.#values = noted.length / 3 - 1;
  }

  /** Reads the next row if it fits, and its values need no closer look. If not, some cells may have been placed. */
  read(cursor: Cursor, table: TableBuilder): boolean {
    if (this.#rowsToSitOut > 0) this.#rowsToSitOut--;
    else if (this.#values > 0 && this.#match(cursor, table)) {
      this.#misses = 0;
      return true;
    } else {
      // Where rows keep differing, trying and learning would only add work.
      this.#rowsToSitOut = Math.min(MOST_ROWS_SAT_OUT, this.#misses++ >> 2);
      table.clearRow();
    }
    this.#noted.length = 0;
    return false;
  }

  #match(cursor: Cursor, table: TableBuilder): boolean {
    const { view } = cursor;
    const parts = this.#parts;
    const last = cursor.bytes.length - SPARE;
    let { at } = cursor;
    for (let part = 0, left = this.#values; ; left--) {
      const field = parts[part++];
      const start = at + parts[part++];
      if (start >= last) return false;
      let difference = 0;
      for (; at + WORD < start; at += WORD) difference |= view.getInt32(at, true) ^ parts[part++];
      difference |= (view.getInt32(at, true) ^ parts[part++]) << (8 * (at + WORD - start));
      if (difference !== 0) return false;
      if (left === 0) {
        cursor.at = start;
        return true;
      }
      const word = view.getInt32(start, true);
      let from = start;
      let end = start + WORD;
      let kind: Kind = Kind.boolean;
      if ((word & 0xff) === QUOTE) {
        end = endOfPlainText(view, ++from, last);
        if (end < 0 || view.getUint8(end) !== QUOTE) return false;
        kind = Kind.text;
      } else if (word === FALS && view.getUint8(end) === LETTER_E) end++;
      else if (word !== TRUE && word !== NULL) {
        end = endOfNumber(view, start, last);
        if (end < 0) return false;
        kind = Kind.number;
      }
      if (field >= 0 && word === NULL) table.place(field, -1, -1, Kind.text);
      else if (field >= 0) table.place(field, from, end, kind);
      at = end + from - start;
    }
  }
}
