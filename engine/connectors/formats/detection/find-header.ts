import { looksLikeNumber } from "./detect-number.ts";
import { looksLikeValue, withoutNullWord } from "./detect-type.ts";
import { looseName } from "./match-columns.ts";

/** One of the first rows of a file or sheet that hold anything. */
export interface SampleRow {
  cells: readonly (string | null)[];
  /** Whether an empty row comes next. */
  beforeGap: boolean;
}

/** A header is looked for this far down. */
const DEEPEST = 100;

const filled = ({ cells }: SampleRow) => cells.filter((cell): cell is string => !!cell?.trim());
export const isComment = ({ cells }: SampleRow) => /^\s*(#|\/\/|--\s)/.test(cells[0] ?? "");
const isAllWords = (row: SampleRow) => !filled(row).some(looksLikeValue);

/** Whether some column has a word in this row and only numbers or dates below it, or a date or rate over amounts. */
export function headsValues(rows: readonly SampleRow[], index: number): boolean {
  const below = rows.slice(index + 1, index + 21);
  const isAmount = (text: string) => looksLikeNumber(text) && !text.endsWith("%");
  return rows[index].cells.some((cell, column) => {
    const [heading] = withoutNullWord([cell]).values;
    const { values } = withoutNullWord(below.map(({ cells }) => cells[column] ?? null));
    if (!heading || values.length === 0 || isAmount(heading)) return false;
    return values.every(looksLikeValue(heading) ? isAmount : looksLikeValue);
  });
}

/** As in `country, 2022, 2023`. */
function namesYears(row: SampleRow): boolean {
  const values = filled(row).filter(looksLikeValue);
  const follows = (value: string, index: number) => index === 0 || Math.abs(+value - +values[index - 1]) <= 10;
  return (
    values.length < filled(row).length &&
    values.length > 1 &&
    values.every((value, index) => /^(19|20)\d\d$/.test(value) && follows(value, index))
  );
}

/** A row is taken for a header unless it looks like the data below it. */
export function isHeader(rows: readonly SampleRow[], index: number): boolean {
  if (isAllWords(rows[index]) || headsValues(rows, index)) return true;
  return namesYears(rows[index]) && !rows.slice(index + 1, index + 3).some(namesYears);
}

/** The first row with the most of the wanted names, and how many it has. */
export function rowWithNames(
  rows: readonly SampleRow[],
  wanted: readonly string[],
): { index: number; matches: number } {
  const loose = new Set(wanted.map(looseName));
  const counts = rows.slice(0, DEEPEST).map((row) => filled(row).filter((cell) => loose.has(looseName(cell))).length);
  const matches = Math.max(0, ...counts);
  return { index: counts.indexOf(matches), matches };
}

/** The row where the table starts, below any titles and comments. A row that might be data is never passed over. */
export function findTable(rows: readonly SampleRow[]): number {
  const counts = rows.map((row) => filled(row).length);
  const sorted = counts.filter((_, index) => !isComment(rows[index])).sort((one, other) => one - other);
  const full = sorted[Math.floor(sorted.length * 0.75)] ?? 0;
  const proven = rows
    .slice(0, DEEPEST)
    .findIndex((row, index) => counts[index] >= full && !isComment(row) && isAllWords(row) && headsValues(rows, index));
  // A header may start like a comment, as `# of items` does. A sentence has spaces after its commas.
  const isSentence = ({ cells }: SampleRow) =>
    /^\s*(#|\/\/|--)\s+\S/.test(cells[0] ?? "") && cells.slice(1).every((cell) => !cell || cell.startsWith(" "));
  const isAside = (row: SampleRow, index: number) =>
    isComment(row) && (counts[index] < full || index < proven || isSentence(row));
  const isTitle = (row: SampleRow, index: number) =>
    isAside(row, index) ||
    (index < proven && row.beforeGap && !rows[proven].beforeGap) ||
    (counts[index] < full && (counts[index] <= full / 2 || row.beforeGap || index < proven));
  const start = rows.findIndex((row, index) => !isTitle(row, index));
  if (start >= 0 && start < DEEPEST && isHeader(rows, start)) return start;
  const setApart = (row: SampleRow, index: number) => row.cells.length === 1 && row.beforeGap && counts[index] < full;
  return Math.max(
    0,
    rows.findIndex((row, index) => !isAside(row, index) && !setApart(row, index)),
  );
}
