import { grownBuffer } from "../../../data/grow.ts";
import type { Slices } from "../../../data/slices.ts";
import { copyOnward, LONG_WORD, usedBytes, viewOf } from "../../../data/slices.ts";
import { copyAndCheck } from "../text/marks.ts";

/** A part of each row's text: a value between two marks, or a mark alone. */
export interface RowPart {
  opening: string;
  texts?: Slices;
  closing?: string;
  /** The whole part for a null. */
  nothing?: string;
  /** Most values are copied as they are. For one with a byte of `table`, or any if there is none, this gives the whole part. */
  rewrite?: { table: Uint8Array | undefined; spell(text: string, row: number): string };
}

/** Writing a mark may spoil so many bytes from its start on, and a long word after its end. */
const SPARE = 2 * LONG_WORD;

/** Bytes as floats, to write eight at a time. Those of UTF-8 never make a NaN, whose bits might change. */
interface Mark {
  length: number;
  words: Float64Array;
}

function markOf(text = ""): Mark {
  const length = Buffer.byteLength(text);
  const bytes = Buffer.alloc(length + SPARE);
  bytes.write(text);
  const words = new Float64Array(Math.floor(bytes.length / LONG_WORD));
  return { length, words: words.map((_, word) => bytes.readDoubleLE(word * LONG_WORD)) };
}

function putMark({ length, words }: Mark, view: DataView, at: number): number {
  view.setFloat64(at, words[0], true);
  view.setFloat64(at + LONG_WORD, words[1], true);
  for (let done = SPARE; done < length; done += LONG_WORD) view.setFloat64(at + done, words[done >> 3], true);
  return at + length;
}

/** One shape for all parts keeps the loop over them fast. */
function uniform({ opening, texts, closing, nothing, rewrite }: RowPart, rows: number) {
  const { bytes, starts, ends } = texts ?? {
    bytes: Buffer.alloc(0),
    starts: new Int32Array(rows),
    ends: new Int32Array(rows),
  };
  const marks = { opening: markOf(opening), closing: markOf(closing), nothing: markOf(nothing) };
  const around = marks.opening.length + marks.closing.length;
  return {
    bytes,
    view: viewOf(bytes),
    lastSafe: bytes.length - LONG_WORD,
    starts,
    ends,
    opening: marks.opening,
    closing: marks.closing,
    nothing: marks.nothing,
    around,
    room: usedBytes({ bytes, starts, ends }) + rows * Math.max(around, marks.nothing.length),
    table: rewrite?.table,
    spell: rewrite?.spell,
  };
}

type Uniform = ReturnType<typeof uniform>;

/** Gives the position after the part, or -1 if it is to be rewritten. */
function putPart(part: Uniform, row: number, view: DataView, at: number): number {
  const start = part.starts[row];
  const end = part.ends[row];
  if (start < 0) return putMark(part.nothing, view, at);
  at = putMark(part.opening, view, at);
  const isRoomy = end <= part.lastSafe;
  if (part.spell === undefined) copyOnward(part.view, start, end, view, at, isRoomy);
  else if (part.table === undefined || !isRoomy || copyAndCheck(part.view, start, end, view, at, part.table)) return -1;
  return putMark(part.closing, view, at + end - start);
}

class Joiner {
  out: Buffer;
  #view: DataView;
  #room: number;
  readonly #parts: Uniform[];

  constructor(parts: Uniform[]) {
    this.#parts = parts;
    this.#room = parts.reduce((sum, part) => sum + part.room, SPARE);
    this.out = Buffer.allocUnsafeSlow(this.#room + (this.#room >> 3));
    this.#view = viewOf(this.out);
  }

  putRow(row: number, at: number): number {
    const parts = this.#parts;
    for (let index = 0; index < parts.length; index++) {
      const next = putPart(parts[index], row, this.#view, at);
      at = next < 0 ? this.#rewrite(parts[index], row, at) : next;
    }
    return at;
  }

  #rewrite({ bytes, starts, ends, around, spell }: Uniform, row: number, at: number): number {
    const text = spell!(bytes.toString("utf8", starts[row], ends[row]), row);
    this.#room += Math.max(0, Buffer.byteLength(text) - (around + ends[row] - starts[row]));
    if (this.#room > this.out.length) this.#view = viewOf((this.out = grownBuffer(this.out, this.#room, at)));
    return at + this.out.write(text, at);
  }
}

function putRows(joiner: Joiner, bounds: Int32Array): void {
  for (let row = 1; row < bounds.length; row++) bounds[row] = joiner.putRow(row - 1, bounds[row - 1]);
}

/** A text for each row, of its parts in turn. They lie back to back. */
export function joinParts(rows: number, given: RowPart[]): Slices {
  const joiner = new Joiner(given.map((part) => uniform(part, rows)));
  const bounds = new Int32Array(rows + 1);
  putRows(joiner, bounds);
  return { bytes: joiner.out.subarray(0, bounds[rows]), starts: bounds.subarray(0, rows), ends: bounds.subarray(1) };
}
