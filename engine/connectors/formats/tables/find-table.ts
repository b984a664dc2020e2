import { looksLikeNumber } from "../detection/detect-number.ts";
import { looksLikeValue } from "../detection/detect-type.ts";
import { headerRange, headsValues, isHeader, isWordedAsHeader } from "./find-header.ts";
import { isUsualHeading } from "../detection/heading-words.ts";
import { looseName } from "../detection/match-columns.ts";
import type { SampleRow } from "./sample-row.ts";
import { filledCells, isAllWords, isComment } from "./sample-row.ts";

/** A header is looked for this far down. */
const DEEPEST = 100;
const MOST_FACTS = 12;

/** The first row with the most of the wanted names, and how many it has. */
export function rowWithNames(
  rows: readonly SampleRow[],
  wanted: readonly string[],
): { index: number; matches: number } {
  const loose = new Set(wanted.map(looseName));
  let best = { index: 0, matches: 0 };
  for (const [index, row] of rows.slice(0, DEEPEST).entries()) {
    if (best.matches >= loose.size) break;
    if (row.cells.length <= best.matches) continue;
    const matches = filledCells(row).filter((cell) => loose.has(looseName(cell))).length;
    if (matches > best.matches) best = { index, matches };
  }
  return best;
}

/** Whether the row above the one at `index` is the header after all, with most of its names left empty. */
function isBelowSparseHeader(rows: readonly SampleRow[], index: number): boolean {
  const above = rows[index - 1];
  if (index === 0 || above.beforeGap || isComment(above) || !isAllWords(above)) return false;
  if (headsValues(rows, index) || isWordedAsHeader(rows, index)) return false;
  return filledCells(above).every(isUsualHeading);
}

/** The row where the fullest table starts, below any titles and comments. `dataAbove` tells if those hold data. */
export function findTable(rows: readonly SampleRow[]): number {
  const counts = rows.map((row) => filledCells(row).length);
  /** How many cells are filled in most of the rows from this one on. */
  function fullFrom(first: number): number {
    const sorted = counts
      .filter((_, index) => index >= first && !isComment(rows[index]))
      .sort((one, other) => one - other);
    return sorted[Math.floor(sorted.length * 0.75)] ?? 0;
  }
  const full = fullFrom(0);
  const lastWithValues = rows.findLastIndex((row) => !isAllWords(row));
  const proven = rows
    .slice(0, Math.min(DEEPEST, Math.max(0, lastWithValues)))
    .findIndex(
      (row, index) =>
        !isComment(row) && isAllWords(row) && counts[index] >= fullFrom(index) && headsValues(rows, index),
    );
  // A header may start like a comment, as `# of items` does. A sentence has spaces after its commas.
  const isSentence = ({ cells }: SampleRow) =>
    /^\s*(#|\/\/|--)\s+\S/.test(cells[0] ?? "") && cells.slice(1).every((cell) => !cell || cell.startsWith(" "));
  const isAside = (row: SampleRow, index: number) =>
    isComment(row) && (counts[index] < full || index < proven || isSentence(row));
  const isSentenceAbove = (row: SampleRow, index: number) =>
    index < proven &&
    row.cells.length > rows[proven].cells.length &&
    row.cells.some((cell) => /^ |\S \S+ \S/.test(cell ?? ""));
  const isTitle = (row: SampleRow, index: number) =>
    isAside(row, index) ||
    isSentenceAbove(row, index) ||
    (index < proven && row.beforeGap && !rows[proven].beforeGap) ||
    (counts[index] < full && (counts[index] <= full / 2 || row.beforeGap || index < proven));
  const start = rows.findIndex((row, index) => !isTitle(row, index));
  if (start >= 0 && start < DEEPEST) {
    if (isBelowSparseHeader(rows, start)) return start - 1;
    if (isHeader(rows, start) !== false) return headerRange(rows, start).first;
  }
  return titlesSetApart(rows, isAside);
}

/** Where a table without a header starts. Nothing then shows where titles end, so only those that are set apart count. */
export function titlesSetApart(
  rows: readonly SampleRow[],
  isAside = (_row: SampleRow, _index: number) => false,
): number {
  const isLoneWords = (row: SampleRow) => filledCells(row).length === 1 && isAllWords(row);
  const first = rows.findIndex((row, index) => !isAside(row, index) && !isLoneWords(row));
  if (first >= 0 && filledCells(rows[first]).length > 1)
    return rows.slice(0, first).findLastIndex((row, index) => row.beforeGap || isAside(row, index)) + 1;
  return Math.max(
    0,
    rows.findIndex((row, index) => !isAside(row, index)),
  );
}

const kindOf = (text: string) => (looksLikeNumber(text.trim()) ? "number" : looksLikeValue(text) ? "time" : "word");

/** Whether rows state facts about a report, such as `Account, 1204` and `Printed, 2024-01-31`. */
function areFacts(rows: readonly string[][]): boolean {
  const kinds = rows.map((cells) => kindOf(cells[1]));
  const isPair = (cells: string[]) => cells.length === 2 && kindOf(cells[0]) === "word";
  // One kind of value below a word is a column below its heading.
  const isColumn = new Set(kinds.slice(kinds[0] === "word" ? 1 : 0)).size < 2;
  const isMixed = new Set(kinds).size > 2 || (kinds[0] !== "word" && !isColumn);
  return rows.length <= MOST_FACTS && rows.every(isPair) && isMixed;
}

/** Whether rows that follow one another, each with one cell or each with several, may be a table. */
function mayBeTable(rows: readonly string[][]): boolean {
  if (rows[0].length > 1) return rows.length > 1 && !areFacts(rows);
  const texts = rows.map(([text]) => text.trim());
  const isList = texts.length > 2 && (isUsualHeading(texts[0]) || texts.every((text) => !/[\s=:]/.test(text)));
  return isList || texts.filter(looksLikeValue).length > 1;
}

/** The first row above the one at `start` that seems to begin a table of its own, and so is no title. */
export function dataAbove(rows: readonly SampleRow[], start: number): SampleRow | undefined {
  const isLabelled = (row: SampleRow) => /[:=]\s*$/.test(filledCells(row)[0] ?? "");
  const isProse = ({ cells }: SampleRow) =>
    cells.length > 1 && cells.slice(1).every((cell) => /^ \S+ /.test(cell ?? ""));
  const runs: SampleRow[][] = [];
  let open: SampleRow[] | undefined;
  for (const row of rows.slice(0, start).filter((each) => filledCells(each).length > 0)) {
    const isLone = filledCells(row).length === 1;
    if (isComment(row) || isLabelled(row) || isProse(row)) open = undefined;
    else if (open && (filledCells(open[0]).length === 1) === isLone) open.push(row);
    else {
      open = [row];
      runs.push(open);
    }
    // In a file with a blank line after every row, blank lines part nothing.
    if (row.beforeGap && !rows[start].beforeGap) open = undefined;
  }
  const width = filledCells(rows[start]).length;
  const isLikeData = (row: SampleRow) => {
    const cells = filledCells(row);
    const startsWithNumber = kindOf(cells[0]) === "number" && !/^\s*(19|20)\d\d\s*$/.test(cells[0]);
    return (
      startsWithNumber ||
      (cells.length > 1 && (start === rows.length - 1 || (cells.length === width && !isAllWords(row))))
    );
  };
  return runs.find((run) => mayBeTable(run.map(filledCells)) || (run.length < 2 && isLikeData(run[0])))?.[0];
}
