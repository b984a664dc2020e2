import { looksLikeNumber } from "../detection/detect-number.ts";
import { looksLikeValue, withoutNullWord } from "../detection/detect-type.ts";
import { headingKind, isUsualHeading } from "../detection/heading-words.ts";
import type { Cells, SampleRow } from "./sample-row.ts";
import { filledCells, isAllWords, isFilled } from "./sample-row.ts";
import { hasTotalLabel } from "./total-labels.ts";

const COMPARED_ROWS = 20;
const MOST_HEADER_ROWS = 4;

const sameCells = (one: SampleRow, other: SampleRow) => filledCells(one).join("\0") === filledCells(other).join("\0");

/** The rows that a row would head: those below it as far as words that are set apart, less totals and copies of itself. */
function rowsBelow(rows: readonly SampleRow[], index: number): SampleRow[] {
  const below = rows.slice(index + 1, index + 1 + COMPARED_ROWS);
  const end = below.findIndex((row, at) => at > 1 && below[at - 1].beforeGap && !below[0].beforeGap && isAllWords(row));
  return below
    .slice(0, end < 0 ? undefined : end)
    .filter((row) => !hasTotalLabel(row.cells) && !sameCells(row, rows[index]));
}

const valuesIn = (rows: readonly SampleRow[], column: number) =>
  withoutNullWord(rows.map(({ cells }) => cells[column] ?? null)).values;

/** What people and formulas put in place of a number, beside the words that are read as null. */
const PLACEHOLDER = /^(\?+|\.\.+|k\. ?a\.|n\.d\.|tb[acd]|#(div\/0|value|ref|num|name|wert)[!?])$/i;

const standsForValue = (cell: Cells[number]) =>
  isFilled(cell) && (PLACEHOLDER.test(cell.trim()) || withoutNullWord([cell.trim()]).nullIf !== undefined);

/** Whether some column has a word in this row and only numbers or dates below it, or a date or rate over amounts. */
export function headsValues(rows: readonly SampleRow[], index: number): boolean {
  const below = rowsBelow(rows, index);
  const isAmount = (text: string) => looksLikeNumber(text) && !text.endsWith("%");
  return rows[index].cells.some((cell, column) => {
    const [heading] = withoutNullWord([cell ?? null]).values;
    if (!heading || isAmount(heading) || standsForValue(heading)) return false;
    const values = valuesIn(below, column);
    return values.length > 0 && values.every(looksLikeValue(heading) ? isAmount : looksLikeValue);
  });
}

/** As in `country, 2022, 2023`. */
export function namesYears(row: SampleRow): boolean {
  const values = filledCells(row).filter(looksLikeValue);
  const follows = (value: string, index: number) => index === 0 || Math.abs(+value - +values[index - 1]) <= 10;
  return (
    values.length < filledCells(row).length &&
    values.length > 1 &&
    values.every((value, index) => /^(19|20)\d\d$/.test(value) && follows(value, index))
  );
}

/** Names such as `unit_price`, `unitPrice` and `col1`. */
const IDENTIFIER = /^(\p{L}+(_[\p{L}\d]+)+|\p{Ll}+\p{Lu}\p{L}*|(col|c|f|v|x|var|field)\d+)$/u;

/** The share of a row's cells that are worded as headings usually are. */
export function headingShare(row: SampleRow): number {
  const cells = filledCells(row).map((cell) => cell.trim());
  return cells.filter((cell) => headingKind(cell) ?? IDENTIFIER.test(cell)).length / (cells.length || 1);
}

/** Whether a row is worded more like a header than the rows below it are. */
export function isWordedAsHeader(rows: readonly SampleRow[], index: number): boolean {
  const shares = rowsBelow(rows, index).map(headingShare);
  const usual = shares.reduce((sum, share) => sum + share, 0) / (shares.length || 1);
  return headingShare(rows[index]) >= usual + 0.25;
}

/** Marks of data, which a heading seldom has. */
const DATA_MARKS = [/@/, /\d.*\d/, /^\w+:\/\//];
/** Ways of writing that may set a heading apart from its values. */
const STYLES = [...DATA_MARKS, /\d/, /^\p{Lu}/u, /^\p{Ll}/u, /\p{Ll}/u];

/** Whether the top cell of a column is unlike the values below it, like them, or neither. */
function standsOut(top: string, values: readonly string[]): boolean | undefined {
  if (values.length < 2) return undefined;
  if (values.includes(top)) return false;
  if (DATA_MARKS.some((mark) => mark.test(top) && values.every((value) => mark.test(value)))) return false;
  if (STYLES.some((style) => !style.test(top) && values.every((value) => style.test(value)))) return true;
  const isOneLength = values.length > 4 && values.every(({ length }) => length === values[0].length);
  const repeats = values.length >= 3 * new Set(values).size && values.length > 5;
  return repeats || (isOneLength && top.length !== values[0].length) || undefined;
}

/** What data says where a value is still to come. */
const AWAITED = /^(pending|unknown|missing|unbekannt|inconnu)$/i;

/** Whether a row with words over numbers or dates may be data that lacks some values, as `Ann Lee,n/a,pending` is. */
function mayLackValues(rows: readonly SampleRow[], index: number): boolean {
  if (headingShare(rows[index]) >= 0.5) return false;
  const below = rowsBelow(rows, index);
  const tops = rows[index].cells.flatMap((cell, column) => {
    const values = valuesIn(below, column);
    return isFilled(cell) && values.length > 0 && values.every(looksLikeValue) ? { text: cell.trim(), values } : [];
  });
  const formOf = (text: string) => text.replace(/\d+/g, "9");
  const fitting = tops.filter(
    ({ text, values }) =>
      standsForValue(text) ||
      AWAITED.test(text) ||
      (/\d\D\d/.test(text) && values.every((value) => formOf(value) === formOf(text))),
  );
  return fitting.length > 0 && fitting.length * 2 >= tops.length;
}

/** Whether a row is a header. Undefined if nothing tells it from the rows below. */
export function isHeader(rows: readonly SampleRow[], index: number): boolean | undefined {
  const row = rows[index];
  if (headsValues(rows, index)) return mayLackValues(rows, index) ? undefined : true;
  if (!isAllWords(row)) return namesYears(row) && !rows.slice(index + 1, index + 3).some(namesYears);
  const below = rowsBelow(rows, index);
  const isLetters = filledCells(row).every((cell) => /^\s*\p{L}\s*$/u.test(cell));
  const words = filledCells(row).filter((cell) => !standsForValue(cell));
  const isUsual = words.length > 0 && words.every(isUsualHeading);
  if (below.length === 0 || isLetters || isUsual || mayBeUnits(rows, index + 1)) return true;
  if (words.length < filledCells(row).length) {
    // Such a word is unlike the numbers below it wherever it stands, and `NA` may yet be a heading.
    const comesAgain = (cell: Cells[number], column: number) =>
      standsForValue(cell) && below.some(({ cells }) => cells[column] === cell);
    return row.cells.some(comesAgain) && !isWordedAsHeader(rows, index) ? false : undefined;
  }
  if (isWordedAsHeader(rows, index)) return true;
  const signs = row.cells.map((cell, column) =>
    isFilled(cell) ? standsOut(cell.trim(), valuesIn(below, column)) : undefined,
  );
  const count = (sign: boolean) => signs.filter((each) => each === sign).length;
  return count(true) === count(false) ? undefined : count(true) > count(false);
}

/** Whether a row may give the units of a header's columns: it has short words over numbers, and nothing over text. */
export function mayBeUnits(rows: readonly SampleRow[], index: number): boolean {
  if (index >= rows.length) return false;
  const below = rowsBelow(rows, index);
  const isUnit = (cell: Cells[number], column: number) =>
    !isFilled(cell) || (/^([[(].*[\])]|\S{1,6})$/.test(cell.trim()) && valuesIn(below, column).every(looksLikeValue));
  return (
    isAllWords(rows[index]) &&
    rows[index].cells.length > 1 &&
    rows[index].cells.every(isUnit) &&
    headsValues(rows, index)
  );
}

/** Whether `upper` names groups of the columns that `lower` names, as a merged cell of a spreadsheet does. */
function groupsColumns(upper: SampleRow, lower: SampleRow, data: readonly SampleRow[]): boolean {
  const names = filledCells(lower);
  const lacksName = (column: number) => isFilled(upper.cells[column]) && !isFilled(lower.cells[column]);
  const needsGroups = new Set(names).size < names.length || upper.cells.some((_, column) => lacksName(column));
  const first = upper.cells.findIndex(isFilled);
  const continues = (cell: Cells[number], column: number) => {
    if (column <= first || !isFilled(cell) || isFilled(upper.cells[column])) return false;
    const values = valuesIn(data, column);
    return values.length > 0 && values.every(looksLikeValue);
  };
  return !upper.beforeGap && filledCells(upper).length > 1 && needsGroups && lower.cells.some(continues);
}

/** The first and the last row of the header that the row at `index` belongs to. Most headers have one. */
export function headerRange(rows: readonly SampleRow[], index: number): { first: number; last: number } {
  let last = index;
  while (last + 1 < Math.min(rows.length, index + MOST_HEADER_ROWS) && isAllWords(rows[last + 1])) last++;
  const data = rowsBelow(rows, last);
  let first = last;
  while (first > 0 && last - first + 1 < MOST_HEADER_ROWS && groupsColumns(rows[first - 1], rows[first], data)) first--;
  return first <= index ? { first, last } : { first: index, last: index };
}

/** The headings of a header's rows. A cell above others also heads those to its right, as far as the next one. */
export function joinHeadings(rows: readonly Pick<SampleRow, "cells">[]): Cells {
  if (rows.length < 2) return rows[0]?.cells ?? [];
  let groups: Cells = [];
  return Array.from({ length: Math.max(...rows.map(({ cells }) => cells.length)) }, (_, column) => {
    const own = rows.map(({ cells }) => cells[column]);
    const highest = own.findIndex(isFilled);
    groups = own.map((cell, level) => (level < highest ? groups[level] : cell));
    return groups.filter(isFilled).join(" ") || null;
  });
}
