// Rows that stand around a table's data or its totals and are no data, though they add nothing up.
import { isAmount, isSum, isWordless, readings } from "./amounts.ts";
import { RowShapes } from "./row-shapes.ts";
import type { Cells } from "./sample-row.ts";
import { isFilled } from "./sample-row.ts";

function shapesOf(rows: readonly Cells[]): RowShapes {
  const shapes = new RowShapes();
  for (const row of rows) shapes.add(row);
  return shapes;
}

/** Whether a table's first row has only words and numbers, where the rows below have a code or date and more besides. */
export function isOpeningBalance(cells: Cells, below: Cells[]): boolean {
  const data = below.filter((row) => row.filter(isFilled).length > cells.filter(isFilled).length);
  const shapes = shapesOf(data);
  const startsOddly = shapes.startsOutOfPlace(cells) || shapes.lacksFirst(cells);
  const isLabelled = isWordless(cells, cells.findIndex(isFilled)) && !cells.filter(isFilled).every(isAmount);
  const lacksAmount = data.every((row) => row.filter(isAmount).length > cells.filter(isAmount).length);
  return (
    data.length > 2 &&
    shapes.gaps(cells) > 1 &&
    startsOddly &&
    cells.some(isAmount) &&
    isLabelled &&
    (lacksAmount || isFilled(cells[0]))
  );
}

/** As in `* estimated`, `Source: census` and `(3 rows)`. */
export const NOTE_START = /^\s*([*†#©]|\(\d+ rows?|[\p{L} ]+:(\s|$))/u;
const NOTE_WORD = /^\s*(notes?|n\.?b\.?|sources?|hinweis|anmerkung|quelle|remarque|nota|fuente) ?:/i;

/** Whether a row starts as a note does and no data has, as in `Note: less returns of,,12.00`. */
export function isNoteWithValues(cells: Cells, above: RowShapes): boolean {
  const text = cells[0];
  if (!text || !NOTE_START.test(text) || above.startsAsData(cells)) return false;
  return NOTE_WORD.test(text) || (above.gaps(cells) > 0 && /\p{L} \p{L}/u.test(text));
}

/** Whether a row has one value, as in `Year 7,,`, that is unlike those of its column `above` and in the full rows `below`. */
export function headsGroup(cells: Cells, above: RowShapes, below: readonly Cells[]): boolean {
  const filled = cells.filter(isFilled);
  if (filled.length !== 1 || !/\p{L}{3}/u.test(filled[0]) || above.startsAsData(cells)) return false;
  const shapes = shapesOf(below.filter((row) => isFilled(row[cells.findIndex(isFilled)])));
  if (!below.at(0)?.some(isAmount) || shapes.gaps(below[0]) > 0 || shapes.startsAsData(cells)) return false;
  const column = cells.findIndex(isFilled);
  if (!isFilled(below[0][column])) return false;
  return shapes.gaps(cells) > 1 ? shapes.hasOneForm(column) : shapes.startsOutOfPlace(cells);
}

/** Whether some rows, each added or taken off, lead from one sum to another, as a tax and a discount do. */
export function makeDifference(from: Cells, rows: Cells[], to: Cells): boolean {
  const column = to.findLastIndex(isAmount);
  return readings(to[column]).some((goal, way) => {
    const [start, ...steps] = [from, ...rows].map((row) => readings(row[column])[way]);
    const reached = steps.reduce((sums, step) => sums.flatMap((sum) => [sum + step, sum - step]), [start]);
    // A tax may also be named that both sums include.
    return start !== 0 && [start, ...reached].some((sum) => isSum(goal, sum));
  });
}
