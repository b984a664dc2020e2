import { firstBytes, markTable } from "./marks.ts";
import type { RowRules } from "./records.ts";
import { CR, LF, SPACE, TAB } from "./records.ts";

/** Each may be several characters, or none. */
export interface Dialect {
  separator: string;
  quote: string;
  escape: string;
}

export interface DelimitedShape extends Dialect, RowRules {
  /** The number of columns. */
  width: number;
  /** A row with fewer cells is a fault. */
  fewest: number;
  /** How many empty cells may follow the last column. Infinity ignores whatever follows it. */
  spare: number;
  /** A quoted value that goes on after its closing quote is taken as written, where it would be a fault. */
  strayQuotes?: boolean;
}

export function startsWith(bytes: Uint8Array, at: number, mark: Uint8Array): boolean {
  if (mark.length === 0 || at + mark.length > bytes.length) return false;
  for (let index = 0; index < mark.length; index++) if (bytes[at + index] !== mark[index]) return false;
  return true;
}

export function isBlank(bytes: Buffer, start: number, end: number): boolean {
  while (start < end && (bytes[start] === SPACE || bytes[start] === TAB)) start++;
  return start >= end;
}

/** A shape with its marks as bytes. A mark that is not there has the first byte -1. */
export function byteShape(shape: DelimitedShape) {
  const separator = Buffer.from(shape.separator);
  const quote = Buffer.from(shape.quote);
  const escape = Buffer.from(shape.escape === shape.quote ? "" : shape.escape);
  const [separatorByte, quoteByte, escapeByte] = [separator, quote, escape].map((mark) => mark.at(0) ?? -1);
  const { width, fewest, spare, emptyRows, lineRule, strayQuotes = false } = shape;
  return {
    width,
    fewest,
    spare,
    emptyRows,
    lineRule,
    strayQuotes,
    separator,
    quote,
    escape,
    separatorByte,
    quoteByte,
    escapeByte,
    separatorLength: separator.length,
    quoteLength: quote.length,
    /** The separator, if it is one byte that starts nothing else. */
    plainSeparator:
      separator.length === 1 && separatorByte !== quoteByte && separatorByte !== escapeByte ? separatorByte : -1,
    marks: markTable([LF, CR, ...firstBytes(separator, quote, escape)]),
  };
}

export type ByteShape = ReturnType<typeof byteShape>;

/** The length of what the escape at `at` protects, or 0 if there is none. */
export function protectedAt({ quote, separator, escape }: ByteShape, bytes: Buffer, at: number): number {
  if (!startsWith(bytes, at, escape)) return 0;
  return [quote, separator, escape].find((mark) => startsWith(bytes, at + escape.length, mark))?.length ?? 0;
}

/** Closes up a cell's escapes and doubled quotes, and returns its new end. */
export function unescape(shape: ByteShape, bytes: Buffer, start: number, end: number, quoted: boolean): number {
  const { quote, quoteByte, escapeByte } = shape;
  let to = start;
  for (let at = start; at < end;) {
    const byte = bytes[at];
    let kept = byte === escapeByte ? protectedAt(shape, bytes, at) : 0;
    if (kept > 0) at += shape.escape.length;
    else if (byte === quoteByte && quoted && startsWith(bytes, at, quote)) at += kept = quote.length;
    else kept = 1;
    while (kept-- > 0) bytes[to++] = bytes[at++];
  }
  return to;
}

const END_OF_DOS_FILE = 0x1a;

/** Whether a line counts as an empty row. */
export function holdsNothing({ emptyRows, separator }: ByteShape, bytes: Buffer, start: number, end: number): boolean {
  if (end === start + 1 && bytes[start] === END_OF_DOS_FILE) return emptyRows !== "keep";
  if (emptyRows === "keep" || emptyRows === "separators") return emptyRows === "separators" && start === end;
  while (start < end) {
    if (startsWith(bytes, start, separator)) start += separator.length;
    else if (isBlank(bytes, start, start + 1)) start++;
    else return false;
  }
  return true;
}
