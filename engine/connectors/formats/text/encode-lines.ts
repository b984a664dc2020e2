import { bytesCode, generated } from "../../../data/masks/reading.ts";
import type { NumberColumn } from "../../../data/number-column.ts";
import type { Slices } from "../../../data/slices.ts";
import { copyBytes, usedBytes, viewOf } from "../../../data/slices.ts";
import type { ByteWriter } from "../../../data/spelling.ts";
import { copyAndCheck, firstBytes, markTable, WORD } from "./marks.ts";
import { CR, LF } from "./records.ts";

/** A column to write: text, or numbers whose spelling can never need quotes. */
export type Cells = { nullText: Buffer } & (
  | { slices: Slices; quoted: boolean }
  | { numbers: NumberColumn; writer: ByteWriter }
);

export interface LineStyle {
  separator: string;
  /** With none, text is written as it is. */
  quote: string;
  lineEnd: string;
  /** Empty text is written as two quotes, which tells it from null. */
  quoteEmpty: boolean;
}

/** From this length on, text in quotes is searched and copied natively. */
const LONG_TEXT = 600;

function put(mark: Buffer, out: Buffer, at: number): number {
  for (let index = 0; index < mark.length; index++) out[at++] = mark[index];
  return at;
}

/** Whether the bytes from `at` on are `mark`, or as much of it as fits before `end`. */
function runsInto(bytes: Buffer, at: number, end: number, mark: Buffer): boolean {
  for (let index = 0; index < mark.length && at + index < end; index++)
    if (bytes[at + index] !== mark[index]) return false;
  return mark.length > 0;
}

/** Lines need room for the worst case, several times what they take. Reusing it spares the garbage collector. */
const USUAL_ROOM = 2 ** 23;
let usualRoom: Buffer | undefined;

const NO_BYTES = Buffer.alloc(0);
const NO_TEXT: Slices = { bytes: NO_BYTES, starts: new Int32Array(0), ends: new Int32Array(0) };
const NO_NUMBERS = new Float64Array(0);

/** Either kind of column in one shape, which keeps the loop over cells fast. */
function uniform(cells: Cells) {
  const { bytes, starts, ends } = "slices" in cells ? cells.slices : NO_TEXT;
  const numbers = "numbers" in cells ? cells.numbers : undefined;
  const quoted = "quoted" in cells && cells.quoted;
  const view = viewOf(bytes);
  const lastSafe = bytes.length - WORD;
  const values = numbers?.values ?? NO_NUMBERS;
  return {
    bytes,
    view,
    lastSafe,
    starts,
    ends,
    quoted,
    numbers,
    values,
    nullText: cells.nullText,
  };
}

type Uniform = ReturnType<typeof uniform>;
type LineWriter = (columns: Uniform[], row: number, out: Buffer, view: DataView, at: number) => number;

function writeLines(writeLine: LineWriter, columns: Uniform[], out: Buffer, bounds: Int32Array): void {
  const view = viewOf(out);
  for (let row = 1; row < bounds.length; row++) bounds[row] = writeLine(columns, row - 1, out, view, bounds[row - 1]);
}

/** Gives the lines of a batch, back to back in one buffer. */
export function lineEncoder(style: LineStyle): (columns: readonly Cells[], rows: number) => Slices {
  const [separator, quote, lineEnd] = [style.separator, style.quote, style.lineEnd].map((text) => Buffer.from(text));
  const table = markTable([LF, CR, ...firstBytes(separator, quote)]);
  const quotes = markTable(firstBytes(quote));

  /** Text that ends with the start of a long separator or quote would run into the real one, so that counts too. */
  function needsQuotes(bytes: Buffer, start: number, end: number): boolean {
    for (let at = start; at < end; at++) {
      const byte = bytes[at];
      if ((table[byte] & 1) === 0) continue;
      if (byte === LF || byte === CR || runsInto(bytes, at, end, separator) || runsInto(bytes, at, end, quote))
        return true;
    }
    return start === end && style.quoteEmpty;
  }

  /** Copies text with its quotes doubled. */
  function putDoubled(bytes: Buffer, start: number, end: number, out: Buffer, at: number): number {
    const quoteByte = quote[0];
    while (start < end) {
      if (bytes[start] === quoteByte && start + quote.length <= end && runsInto(bytes, start, end, quote)) {
        at = put(quote, out, put(quote, out, at));
        start += quote.length;
      } else out[at++] = bytes[start++];
    }
    return at;
  }

  function writeCarefully(
    column: Uniform,
    start: number,
    end: number,
    out: Buffer,
    view: DataView,
    at: number,
  ): number {
    const { bytes } = column;
    if (quote.length === 0 || !(column.quoted || needsQuotes(bytes, start, end)))
      return copyBytes(bytes, start, end, out, at);
    at = put(quote, out, at);
    const long = end - start >= LONG_TEXT && bytes.subarray(start, end);
    if (long && !long.includes(quote[0])) {
      out.set(long, at);
      return put(quote, out, at + long.length);
    }
    const plain = start < end && end <= column.lastSafe && !copyAndCheck(column.view, start, end, view, at, quotes);
    return put(quote, out, plain ? at + end - start : putDoubled(bytes, start, end, out, at));
  }

  function writeText(column: Uniform, row: number, out: Buffer, view: DataView, at: number): number {
    const start = column.starts[row];
    const end = column.ends[row];
    if (start < 0) return put(column.nullText, out, at);
    const isUsual = start < end && end <= column.lastSafe && !column.quoted;
    if (isUsual && !copyAndCheck(column.view, start, end, view, at, table)) return at + end - start;
    return writeCarefully(column, start, end, out, view, at);
  }

  /** Code made for the columns calls each writer directly, which is much faster than a loop that calls them in turn. */
  function lineWriter(writers: (ByteWriter | undefined)[]): LineWriter {
    const cells = writers.map((writer, index) =>
      writer
        ? `column = columns[${index}]; value = column.values[row];
          at = value === value ? write${index}(column.numbers, row, out, at) : put(column.nullText, out, at);`
        : `at = writeText(columns[${index}], row, out, view, at);`,
    );
    return generated(
      { put, writeText, ...Object.fromEntries(writers.map((writer, index) => [`write${index}`, writer?.write])) },
      `(columns, row, out, view, at) => {
        let column, value;
        ${cells.join(bytesCode(style.separator))}
        ${bytesCode(style.lineEnd)}
        return at;
      }`,
    );
  }

  let made: { writers: (ByteWriter | undefined)[]; writeLine: LineWriter } | undefined;

  return (given, rows) => {
    const writers = given.map((cells) => ("writer" in cells ? cells.writer : undefined));
    if (made?.writers.length !== writers.length || made.writers.some((writer, index) => writer !== writers[index]))
      made = { writers, writeLine: lineWriter(writers) };
    const room = given.map((cells) => {
      const values = "slices" in cells ? 2 * usedBytes(cells.slices) : rows * cells.writer.mostBytes(cells.numbers);
      return values + rows * (2 * quote.length + cells.nullText.length + separator.length);
    });
    const most = room.reduce((total, size) => total + size, rows * lineEnd.length + WORD);
    const bytes =
      most <= USUAL_ROOM ? (usualRoom ??= Buffer.allocUnsafeSlow(USUAL_ROOM)) : Buffer.allocUnsafeSlow(most);
    const bounds = new Int32Array(rows + 1);
    writeLines(made.writeLine, given.map(uniform), bytes, bounds);
    return {
      bytes: Buffer.from(bytes.subarray(0, bounds[rows])),
      starts: bounds.subarray(0, rows),
      ends: bounds.subarray(1),
    };
  };
}
