// Rows that stand around a table's data or its totals and are no data, though they add nothing up.
import { isUsualHeading } from "../detection/heading-words.ts";
import { isAmount, isSum, isWordless, readings } from "./amounts.ts";
import { RowShapes, wordsIn } from "./row-shapes.ts";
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

/**
 * Whether the first row of a table that has no header to end its titles is one of them: a lone text above full rows, that
 * is worded as their values are not or follows another.
 */
export function mayBeTitle(cells: Cells, below: readonly Cells[], followsLoneText: boolean): boolean {
  const isLone = (row: Cells) => row.filter(isFilled).length === 1;
  const column = cells.findIndex(isFilled);
  const first = below.findIndex((row) => !isLone(row));
  if (!isLone(cells) || !/\p{L}{3}/u.test(cells[column]!) || first < 0) return false;
  const rows = below.slice(first);
  if (rows.length < 2 || rows.some(isLone)) return false;
  const text = cells[column]!;
  const values = rows.map((row) => row[column] ?? "");
  const isWorded = isUsualHeading(text) && !values.some(isUsualHeading);
  const isLonger = values.every((value) => wordsIn(value) < wordsIn(text)) && wordsIn(text) > 2;
  const isSecond = followsLoneText && rows[0].some(isAmount);
  return isSecond || isWorded || isLonger || (wordsIn(text) > 1 && !shapesOf(rows).startsAsData(cells));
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
