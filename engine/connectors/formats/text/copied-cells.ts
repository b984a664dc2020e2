import type { AsRead } from "../../../data/as-read.ts";
import { follows, pickedCells } from "../../../data/as-read.ts";
import type { Slices } from "../../../data/slices.ts";
import type { Cells, LineStyle } from "./encode-lines.ts";

/** Where the cells were read, if their bytes there are just what would be written. */
function copiedFrom(cells: Cells, { separator, quote }: LineStyle): AsRead | undefined {
  const { asRead, nullText } = cells;
  if (!asRead) return undefined;
  if ("numbers" in cells) {
    const nullsDiffer = nullText.length > 0 && cells.numbers.values.includes(NaN);
    return !nullsDiffer && cells.writer.keeps?.(asRead) ? asRead : undefined;
  }
  const lines = asRead.place?.lines;
  const isBare = !cells.quoted && lines?.separator === separator && lines.quote === quote;
  return isBare && !(nullText.length > 0 && cells.slices.starts.includes(-1)) ? asRead : undefined;
}

/** For each row, where the cell at one edge of `columns` starts or ends. It is -1 if they are all null. */
function edgeOf(columns: Int32Array[], outward: 1 | -1): Int32Array {
  if (columns.length === 1 || !columns[0].includes(-1)) return columns[0];
  const edge = columns[0].slice();
  for (let row = 0; row < edge.length; row++) {
    // Each null is empty, so it takes only the byte of its separator.
    for (let nulls = 1; edge[row] < 0 && nulls < columns.length; nulls++)
      if (columns[nulls][row] >= 0) edge[row] = columns[nulls][row] + outward * nulls;
  }
  return edge;
}

/** The bytes of neighbouring columns, with the separators between them. */
function spanOf(run: AsRead[]): Slices {
  const starts = edgeOf(
    run.map(({ cells }) => cells.starts),
    -1,
  );
  const ends = edgeOf(run.map(({ cells }) => cells.ends).reverse(), 1);
  return pickedCells({ cells: { bytes: run[0].cells.bytes, starts, ends }, picks: run[0].picks });
}

/** The same columns, with one that is `copied` for each run of neighbours that can be written as they were read. */
export function withCopiedRuns(columns: readonly Cells[], style: LineStyle): Cells[] {
  const sources = columns.map((cells) => copiedFrom(cells, style));
  const result: Cells[] = [];
  for (let at = 0; at < columns.length; at++) {
    const first = sources[at];
    if (!first) {
      result.push(columns[at]);
      continue;
    }
    const run = [first];
    const joins = first.place?.lines.separator === style.separator;
    for (let next; joins && (next = sources[at + 1]) && follows(run.at(-1)!, next); at++) run.push(next);
    const nullText = Buffer.from(style.separator.repeat(run.length - 1));
    result.push({ nullText, slices: spanOf(run), quoted: false, copied: true });
  }
  return result;
}
