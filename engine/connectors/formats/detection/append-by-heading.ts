import { SettingError, withFixes } from "../../../base/errors.ts";
import { setting } from "../../../sdk/settings.ts";
import { looseName } from "./match-columns.ts";

export const appendBySetting = setting
  .choice(
    "Add rows by",
    { heading: "The file's headings", position: "Position" },
    {
      advanced: true,
      description: "By position, the headings and spelling of a file that is there are not looked at.",
    },
  )
  .default("heading");

/** How far down a file its headings are looked for. */
export const MOST_ROWS_ABOVE_HEADINGS = 100;

export interface Destination {
  /** As messages name the file or sheet. */
  label: string;
  /** The cells of its first rows that are not blank. */
  rows: string[][];
  /** Whether it must have the headings. If not, they count only where a row clearly holds them. */
  required: boolean;
  /** Whether it may have further columns to the right, which stay empty. */
  mayHaveMore: boolean;
}

/** The column of each heading in a row, or -1. Exact spellings are matched first, and no cell twice. */
function columnsIn(row: string[], headings: string[]): number[] {
  const columns = headings.map(() => -1);
  const taken = new Set<number>();
  for (const spelling of [(text: string) => text, looseName]) {
    const free = new Map<string, number[]>();
    row.forEach((cell, column) => {
      if (!taken.has(column)) free.set(spelling(cell), [...(free.get(spelling(cell)) ?? []), column]);
    });
    headings.forEach((heading, index) => {
      if (columns[index] < 0) columns[index] = free.get(spelling(heading))?.shift() ?? -1;
      taken.add(columns[index]);
    });
  }
  return columns;
}

export const holdsHeadings = (row: string[], headings: string[]) => !columnsIn(row, headings).includes(-1);

const listed = (cells: string[]) => `${cells.slice(0, 15).join(", ").slice(0, 300)}${cells.length > 15 ? ", …" : ""}`;

export function otherHeadings(label: string, theirs: string[], ours: string[]): SettingError {
  const message =
    `Cannot add rows to ${label}: its columns are "${listed(theirs)}", and this step writes "${listed(ours)}". ` +
    'List the fields with the same headings, write to another file, or set "Add rows by" to Position';
  return withFixes(new SettingError("appendBy", message), [
    { label: "Add the rows by position", settings: { appendBy: "position" } },
  ]);
}

/**
 * For each column of a file that has rows, the index of the heading whose values belong there. Gives nothing if they
 * are in that order already, and throws if the file has other columns.
 */
export function orderOfColumns(
  headings: string[],
  { label, rows, required, mayHaveMore }: Destination,
): number[] | undefined {
  let best: { row: string[]; columns: number[]; found: number } | undefined;
  for (const row of rows) {
    const columns = columnsIn(row, headings);
    const found = columns.filter((column) => column >= 0).length;
    if (!best || found > best.found) best = { row, columns, found };
    if (found === headings.length) break;
  }
  if (!best) return undefined;
  const { row, columns, found } = best;
  const isInPlace = columns.every((column, index) => column < 0 || column === index);
  const isComplete = columns.every((column) => column >= 0 && column < headings.length);
  if (isComplete && (mayHaveMore || row.length === headings.length))
    return isInPlace ? undefined : headings.map((_, column) => columns.indexOf(column));
  // One cell that reads like a heading may be a value.
  if (required || (found > 1 && !(isInPlace && mayHaveMore))) throw otherHeadings(label, row, headings);
  return undefined;
}

export const belowTotal = (label: string) =>
  `The last row of ${label} looks like a total. The new rows go below it, and it does not include them`;
