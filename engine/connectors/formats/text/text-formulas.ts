/* Exports write `="00123"` so that a spreadsheet keeps the zeros. The value is what stands between the quotes. */
import type { Slices } from "../../../data/slices.ts";
import type { SampleRow } from "../tables/sample-row.ts";
import type { Cutter } from "./records.ts";

const TEXT_FORMULA = /^="[^"]*"$/;
const EQUALS = 61;
const QUOTE = 34;

/** Among other formulas, these too are meant as they are written. */
export function hasOnlyTextFormulas(rows: readonly SampleRow[]): boolean {
  const formulas = rows.flatMap(({ cells }) => cells.filter((cell) => cell?.startsWith("=") && /[^=]/.test(cell)));
  return formulas.length > 0 && formulas.every((cell) => TEXT_FORMULA.test(cell!));
}

export const withBareCells = <Row extends SampleRow>(row: Row): Row => ({
  ...row,
  cells: row.cells.map((cell) => (cell && TEXT_FORMULA.test(cell) ? cell.slice(2, -1) : cell)),
});

function unwrapped({ bytes, starts, ends }: Slices): Slices {
  const bare = { bytes, starts: starts.slice(), ends: ends.slice() };
  for (let row = 0; row < starts.length; row++) {
    const [start, end] = [starts[row], ends[row]];
    if (end - start < 3 || bytes[start] !== EQUALS || bytes[start + 1] !== QUOTE) continue;
    if (bytes.indexOf(QUOTE, start + 2) === end - 1) [bare.starts[row], bare.ends[row]] = [start + 2, end - 1];
  }
  return bare;
}

export const withoutTextFormulas =
  (cut: Cutter): Cutter =>
  (...given) => {
    const records = cut(...given);
    return {
      ...records,
      // The lines as they were read no longer are the values.
      marked: undefined,
      column: (index) => unwrapped(records.column(index)),
      peek: (index) => unwrapped(records.peek(index)),
    };
  };
