import { looseName } from "../detection/match-columns.ts";
import { findTable, rowWithNames } from "../tables/find-table.ts";
import type { SampleRow } from "../tables/sample-row.ts";
import { delimitedCutter } from "./delimited.ts";
import type { Dialect } from "./dialect.ts";
import type { InputSettings } from "./input-settings.ts";
import { lineRuleOf } from "./line-rules.ts";
import type { Cutter, LineRule } from "./records.ts";
import { findLineEnd } from "./records.ts";

export interface Row extends SampleRow {
  /** As it was written. */
  text: string;
  faulty: boolean;
}

/** A file's first rows, as a separator and a quote cut them. */
export interface Survey {
  separator: string;
  quote: string;
  rows: Row[];
}

/** In the order of preference: a comma is the likeliest to be part of a value. */
const SEPARATORS = ["\t", "; ", ";", "||", "|", ", ", ","];
export const SURVEYED_ROWS = 120;
export const MOST_COLUMNS = 20_000;

/** With no columns, every row is a fault that tells its text and its number of cells. */
export const counter = ({ separator, quote, escape }: Dialect, emptyRows: "skip" | "keep", lineRule?: LineRule) =>
  delimitedCutter({ separator, quote, escape, width: 0, fewest: Infinity, spare: Infinity, emptyRows, lineRule });

function survey(bytes: Buffer, firstLine: number, atEnd: boolean, dialect: Dialect, lineRule?: LineRule): Row[] {
  const { faults, lines, gaps } = counter(dialect, "skip", lineRule)(bytes, 0, atEnd, SURVEYED_ROWS);
  const cutters = new Map<number, Cutter>();
  const { separator, quote, escape } = dialect;
  function cellsOf(text: string, width: number) {
    const isPlain = separator.length === 1 && !(quote && text.includes(quote)) && !(escape && text.includes(escape));
    if (isPlain) return text.split(separator, width).map((cell) => cell || null);
    if (!cutters.has(width))
      cutters.set(width, delimitedCutter({ separator, quote, escape, width, fewest: 0, spare: 0, emptyRows: "keep" }));
    const record = cutters.get(width)!(Buffer.from(text), 0, true, 1);
    return Array.from({ length: width }, (_, index) => {
      const { bytes: cut, starts, ends } = record.column(index);
      return starts[0] < 0 ? null : cut.toString("utf8", starts[0], ends[0]);
    });
  }
  return faults.map(({ row, cells: count, text, kind }) => {
    const cells = cellsOf(text, Math.min(count, MOST_COLUMNS + 1));
    const beforeGap = row + 1 < faults.length && gaps.includes(row + 1);
    return { cells, text, number: firstLine + lines[row], beforeGap, faulty: kind === "quote" };
  });
}

/** The commonest number, and how often it occurs. Of equals, the first. */
export function commonest(numbers: readonly number[]): [value: number, count: number] {
  const counts = new Map<number, number>();
  for (const number of numbers) counts.set(number, (counts.get(number) ?? 0) + 1);
  return [...counts].reduce((best, each) => (each[1] > best[1] ? each : best), [0, 0]);
}

/** How well a separator explains the rows: by the wanted names that it finds, then by the rows that it cuts alike. */
function merit(rows: readonly Row[], wanted: readonly string[]): number {
  const split = rows.filter(({ cells, faulty }) => cells.length > 1 && !faulty);
  const [, alike] = commonest(split.map(({ cells }) => cells.length));
  const startsSplit = () => split.length > 0 && split.includes(rows[findTable(rows)]);
  const share = alike * 2 > rows.length || startsSplit() ? (alike + split.length / 100) / rows.length : 0;
  // Half of a pair of quotes in a cell shows that a quoted value was cut in two.
  const torn = split.filter(({ cells }) =>
    cells.some((cell) => cell?.includes('"') && cell.split('"').length % 2 === 0),
  );
  return rowWithNames(rows, wanted).matches * 2 + share * (1 - torn.length / (rows.length || 1) / 100);
}

/** The separators in the first line, if one of them cuts it into nothing but wanted names. No other can then do better. */
function separatorsOfHeader(bytes: Buffer, quote: string, wanted: readonly string[]): string[] | undefined {
  if (wanted.length < 2) return undefined;
  const line = bytes.toString("utf8", 0, findLineEnd(bytes, 0));
  const separators = SEPARATORS.filter((each) => line.includes(each));
  const names = new Set(wanted.map(looseName));
  const isName = (cell: string) => names.has(looseName(cell.replaceAll(quote, "")));
  return separators.some((each) => line.split(each).every(isName)) ? separators : undefined;
}

/** The first rows of `bytes`, cut by the given separator or else by the one that fits best. */
export function surveyRows(
  bytes: Buffer,
  firstLine: number,
  atEnd: boolean,
  { separator: given, quote, escape, comment }: Pick<InputSettings, "separator" | "quote" | "escape" | "comment">,
  wanted: readonly string[],
): Survey {
  const comments = lineRuleOf({ comment, lineFilters: [] });
  const cutBy = (separator: string) => ({
    separator,
    quote,
    rows: survey(bytes, firstLine, atEnd, { separator, quote, escape }, comments),
  });
  if (given !== undefined) return cutBy(given);
  const inHeader = separatorsOfHeader(bytes, quote, wanted);
  const tried = (inHeader ?? SEPARATORS.filter((each) => bytes.includes(each))).map(cutBy);
  if (inHeader?.length === 1) return tried[0];
  const [best] = tried.map((each) => ({ each, merit: merit(each.rows, wanted) })).sort((a, b) => b.merit - a.merit);
  return best?.merit > 0 ? best.each : cutBy(",");
}
