import { grown } from "../../../data/grow.ts";
import { LONG_WORD } from "../../../data/slices.ts";
import type { TableBuilder } from "../records/raw-table.ts";
import { Kind } from "../records/record.ts";
import { WORD } from "../text/marks.ts";
import type { Cursor } from "./cursor.ts";
import { QUOTE } from "./cursor.ts";
import { hasHalfCharacter, hasValidEscapes } from "./escapes.ts";

const [MINUS, POINT, ZERO, BACKSLASH] = Buffer.from("-.0\\");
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

/** The place of the quote that ends a text whose first backslash or control character is at `at`. -1 if it needs a closer look. */
function endOfEscapedText({ bytes, view }: Cursor, at: number, last: number): number {
  let end = at;
  while (end >= 0 && bytes[end] === BACKSLASH) end = endOfPlainText(view, end + 2, last);
  if (end < 0 || bytes[end] !== QUOTE) return -1;
  return hasValidEscapes(bytes, at, end) && !hasHalfCharacter(bytes, at, end) ? end : -1;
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
  /** For each value: its field, the length of the bytes before it, and those bytes as words if they are few. Then the same for the row's end. */
  #parts = new Int32Array(64);
  /** The other bytes as floats, to compare eight at a time. The last of a part may overlap the one before. */
  #longWords = new Float64Array(64);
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
    let longWords = 0;
    for (let index = 0; index < noted.length; index += 3) {
      const length = noted[index + 1] - start;
      const parts = (this.#parts = grown(this.#parts, size + 4));
      parts[size++] = noted[index];
      parts[size++] = length;
      if (length < LONG_WORD) for (let at = 0; at < length; at += WORD) parts[size++] = view.getInt32(start + at, true);
      for (let at = 0; length >= LONG_WORD && at < length; at += LONG_WORD) {
        this.#longWords = grown(this.#longWords, longWords + 1);
        this.#longWords[longWords++] = view.getFloat64(start + Math.min(at, length - LONG_WORD), true);
      }
      start = noted[index + 2];
    }
    this.#values = noted.length / 3 - 1;
  }

  /** Reads the next row if it fits, and its values need no closer look. It adds to `escaped` the fields that have escapes. */
  read(cursor: Cursor, table: TableBuilder, escaped: number[]): boolean {
    if (this.#rowsToSitOut > 0) this.#rowsToSitOut--;
    else if (this.#values > 0 && this.#match(cursor, table, escaped)) {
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

  #match(cursor: Cursor, table: TableBuilder, escaped: number[]): boolean {
    const { view } = cursor;
    const parts = this.#parts;
    const longWords = this.#longWords;
    const last = cursor.bytes.length - SPARE;
    let { at } = cursor;
    for (let part = 0, long = 0, left = this.#values; ; left--) {
      const field = parts[part++];
      const start = at + parts[part++];
      if (start >= last) return false;
      if (start - at >= LONG_WORD) {
        for (; at + LONG_WORD < start; at += LONG_WORD)
          if (view.getFloat64(at, true) !== longWords[long++]) return false;
        if (view.getFloat64(start - LONG_WORD, true) !== longWords[long++]) return false;
      } else {
        let difference = 0;
        for (; at + WORD < start; at += WORD) difference |= view.getInt32(at, true) ^ parts[part++];
        difference |= (view.getInt32(at, true) ^ parts[part++]) << (8 * (at + WORD - start));
        if (difference !== 0) return false;
      }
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
        if (end < 0) return false;
        if (view.getUint8(end) !== QUOTE) {
          end = endOfEscapedText(cursor, end, last);
          if (end < 0) return false;
          if (field >= 0) escaped.push(field);
        }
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
