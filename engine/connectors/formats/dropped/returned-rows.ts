// A workbook of rejected rows that its sender has dropped in the folder again.
import type { DroppedTable } from "../../../../shared/run.ts";
import { rowRange } from "../../../data/batch.ts";
import type { RawTable } from "../records/raw-table.ts";

const ADDED_HEADINGS = /\nFrom (line|row)\nProblem$/;

/** The headings without the two that tell of the problems of the last round. */
export const sendersHeadings = ({ headings }: DroppedTable) =>
  ADDED_HEADINGS.test(headings.join("\n")) ? headings.slice(0, -2) : headings;

/** The rows that have a value or a fault, with the columns at `places`. */
export function filledRows({ numbers, cells, kinds, faults }: RawTable, places: number[]): RawTable {
  const faulty = new Set(faults.map(([row]) => row));
  const rows = rowRange(0, numbers.length).filter(
    (row) => faulty.has(row) || cells.some((column) => (column.get(row) as string | null)?.trim()),
  );
  return {
    numbers: Float64Array.from(rows, (row) => numbers[row]),
    cells: places.map((at) => cells[at].take(rows)),
    kinds: kinds.length > 0 ? places.map((at) => Uint8Array.from(rows, (row) => kinds[at][row])) : [],
    faults: faults.map(([row, failure]) => [rows.indexOf(row), failure]),
  };
}
