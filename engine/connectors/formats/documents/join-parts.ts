import { grownBuffer } from "../../../data/grow.ts";
import type { Slices } from "../../../data/slices.ts";
import { copyRange, usedBytes, viewOf } from "../../../data/slices.ts";
import { copyAndCheck, WORD } from "../text/marks.ts";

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

const markOf = (text = "") => viewOf(Buffer.from(text));

/** One shape for all parts keeps the loop over them fast. */
function uniform({ opening, texts, closing, nothing, rewrite }: RowPart, rows: number) {
  const { bytes, starts, ends } = texts ?? {
    bytes: Buffer.alloc(0),
    starts: new Int32Array(rows),
    ends: new Int32Array(rows),
  };
  const marks = { opening: markOf(opening), closing: markOf(closing), nothing: markOf(nothing) };
  const lengths = { before: marks.opening.byteLength, after: marks.closing.byteLength, none: marks.nothing.byteLength };
  const room = usedBytes({ bytes, starts, ends }) + rows * Math.max(lengths.before + lengths.after, lengths.none);
  return {
    bytes,
    view: viewOf(bytes),
    starts,
    ends,
    ...marks,
    ...lengths,
    room,
    table: rewrite?.table,
    spell: rewrite?.spell,
  };
}

/** A text for each row, of its parts in turn. They lie back to back. */
export function joinParts(rows: number, given: RowPart[]): Slices {
  const parts = given.map((part) => uniform(part, rows));
  let room = parts.reduce((sum, part) => sum + part.room, WORD);
  let out: Buffer = Buffer.allocUnsafeSlow(room + (room >> 3));
  let view = viewOf(out);
  const bounds = new Int32Array(rows + 1);
  for (let row = 0, at = 0; row < rows; bounds[++row] = at) {
    for (const part of parts) {
      const start = part.starts[row];
      const end = part.ends[row];
      if (start < 0) {
        copyRange(part.nothing, 0, part.none, view, at);
        at += part.none;
        continue;
      }
      const { spell, table, before, after } = part;
      copyRange(part.opening, 0, before, view, at);
      if (!spell) copyRange(part.view, start, end - start, view, at + before);
      else if (
        !table ||
        end + WORD > part.bytes.length ||
        copyAndCheck(part.view, start, end, view, at + before, table)
      ) {
        const text = spell(part.bytes.toString("utf8", start, end), row);
        room += Math.max(0, Buffer.byteLength(text) - (before + end - start + after));
        if (room > out.length) {
          out = grownBuffer(out, room, at);
          view = viewOf(out);
        }
        at += out.write(text, at);
        continue;
      }
      at += before + end - start;
      copyRange(part.closing, 0, after, view, at);
      at += after;
    }
  }
  return { bytes: out.subarray(0, bounds[rows]), starts: bounds.subarray(0, rows), ends: bounds.subarray(1) };
}
