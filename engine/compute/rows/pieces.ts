import type { Batch } from "../../data/batch.ts";
import type { Column } from "../../data/column.ts";
import { usedBytes } from "../../data/slices.ts";
import { TextColumn } from "../../data/text-column.ts";
import { MEGABYTE } from "../../data/memory.ts";

/** Repeating a long text costs nothing until a later step writes each repeat out, so a batch may hold only this much. */
export const MOST_TEXT = 16 * MEGABYTE;

/** Cuts `rows` rows into ranges with a bounded amount of text. A range has at least one row. */
export function* textRanges(columns: readonly Column[], rows: number): Generator<[from: number, to: number]> {
  const texts = columns.filter((column) => column instanceof TextColumn);
  const slices = texts.filter((text) => text.hasSlices).map((text) => text.slices);
  const strings = texts.filter((text) => !text.hasSlices).map((text) => text.strings);
  if (strings.length === 0 && slices.reduce((sum, each) => sum + usedBytes(each), 0) <= MOST_TEXT)
    return yield [0, rows];
  let from = 0;
  for (let row = 0, bytes = 0; row < rows - 1; row++) {
    for (const { starts, ends } of slices) bytes += ends[row] - starts[row];
    for (const values of strings) bytes += values[row]?.length ?? 0;
    if (bytes < MOST_TEXT) continue;
    yield [from, row + 1];
    from = row + 1;
    bytes = 0;
  }
  yield [from, rows];
}

/** For a batch in which values are repeated. */
export function* inPieces(batch: Batch): Generator<Batch> {
  for (const [from, to] of textRanges(batch.columns, batch.length)) yield batch.slice(from, to);
}
