// A long table may go on in the next sheet, without its headings.
import { looksLikeValue } from "../detection/detect-type.ts";
import type { RawRecord } from "../records/record.ts";
import { Kind } from "../records/record.ts";
import { isAmount } from "../tables/amounts.ts";
import { filledCells, isFilled } from "../tables/sample-row.ts";
import type { SheetTable } from "./sheet-tables.ts";

/** Fewer rows of words and a number or two are as likely a summary. */
const ROWS_OF_A_LIST = 5;

function sortOf({ cells, kinds }: RawRecord, column: number) {
  const cell = cells[column]!;
  if (kinds[column] === Kind.number || isAmount(cell)) return "number";
  if (kinds[column] || looksLikeValue(cell)) return "value";
  return /\d/.test(cell) ? "code" : "word";
}

/** Whether a later sheet starts with no headings, but with rows that have the sorts of values that a table's columns have. */
export function continuesTable(later: SheetTable, { index, first, names, firstData }: SheetTable): boolean {
  if (later.index <= index) return false;
  const columns = names.map((_, at) => {
    const filled = firstData.filter(({ cells }) => isFilled(cells[first + at]));
    return {
      sorts: new Set(filled.map((row) => sortOf(row, first + at))),
      values: new Set(filled.map(({ cells }) => cells[first + at])),
    };
  });
  // Titles and notes fill too few cells.
  const usualCells = filledCells({ cells: firstData.at(firstData.length >> 1)?.cells ?? [] }).length;
  const rows = later.firstRows.filter((row) => filledCells(row).length * 2 > usualCells);

  /** How much a row's cells speak for its being the table's. A number says little, and a new word may be a heading. */
  function likeness(row: RawRecord, start: number): number {
    let score = 0;
    for (const [column, cell] of row.cells.entries()) {
      if (!isFilled(cell)) continue;
      const own = columns[column - start] as (typeof columns)[number] | undefined;
      const sort = sortOf(row, column);
      if (!own?.sorts.has(sort)) score--;
      else if (sort === "number") score++;
      else if (sort !== "word" || own.values.has(cell)) score += 2;
    }
    return score;
  }
  return [first, later.first].some((start) => {
    const scores = rows.map((row) => likeness(row, start));
    const isMostlyAlike = scores.filter((score) => score >= 0).length * 2 > rows.length;
    return isMostlyAlike && scores[0] >= (rows.length < ROWS_OF_A_LIST ? 3 : 1);
  });
}

export const continuedMessage = (label: string, sheet: string) =>
  `${label} has no headings, and seems to go on with the rows of the sheet ${sheet}. If it does, move its rows there. ` +
  "If not, remove or hide it. Set Sheet to a name to read only one sheet";
