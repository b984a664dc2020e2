import { locateTable } from "../tables/locate-table.ts";
import type { Cells, SampleRow } from "../tables/sample-row.ts";
import { isFilled } from "../tables/sample-row.ts";
import { firstTable, TableBody } from "../tables/table-body.ts";
import type { TablePlace } from "../tables/table-messages.ts";
import { trimmed } from "../records/tidy-cells.ts";
import { columnsOf, headingsOf } from "./columns.ts";
import { delimitedCutter } from "./delimited.ts";
import { fixedCutter } from "./fixed-width.ts";
import type { ReadSettings } from "./input-settings.ts";
import { isRule, lineRuleOf } from "./line-rules.ts";
import type { Cutter } from "./records.ts";
import { afterLineEnd, findLineEnd, sampleRows } from "./records.ts";
import { detectDialect } from "./separator.ts";
import type { Survey } from "./survey.ts";
import { counter, SURVEYED_ROWS, surveyRows } from "./survey.ts";
import { hasOnlyTextFormulas, withBareCells, withoutTextFormulas } from "./text-formulas.ts";

/** How one file is laid out: what the settings say, and the rest as its first lines show it. */
export interface Layout {
  place: TablePlace;
  separator: string;
  quote: string;
  /** Spaces follow the separators, and are no part of the values. */
  spaced: boolean;
  /** 0 for no header. */
  headerRows: number;
  headings?: Cells;
  /** How many lines are above the table, and those of them that were found to be titles. */
  skipped: number;
  titles: SampleRow[];
  /** The byte and the line (from 1) where the rows start. */
  start: number;
  firstLine: number;
  /** A name for each column of the file. Those from `used` on have no heading, and no value in the first rows. */
  names: string[];
  used: number;
  /** The names of the columns that every row leaves off. */
  absent: string[];
  /** For each field, its column. */
  columns: number[];
  /** How many columns a row has. */
  width: number;
  /** What the first rows show of the table, and those of them that are data. They are judged when first asked for. */
  firstRows(): { profile: TableBody; data: readonly SampleRow[] };
  cut: Cutter;
}

const ENOUGH_ROWS = 3;

const placeOf = (label: string): TablePlace => ({
  label,
  unit: "line",
  startSetting: "Lines above the table (skipLines)",
  startAt: (line) => ({ skipLines: line - 1 }),
});

/** The position after `count` lines; -1 if more bytes are needed. */
function afterLines(bytes: Buffer, count: number, atEnd: boolean): number {
  let at = 0;
  for (let line = 0; line < count && at >= 0 && !(atEnd && at === bytes.length); line++) {
    at = afterLineEnd(bytes, findLineEnd(bytes, at), atEnd);
  }
  return at;
}

/** How many lines come before the first that holds something, once `count` such lines have been passed. */
function linesWithBlanks(bytes: Buffer, count: number, atEnd: boolean): number {
  let lines = 0;
  for (let at = 0, left = count; at >= 0 && at < bytes.length; lines++) {
    const end = findLineEnd(bytes, at);
    if (end > at && left-- === 0) break;
    at = afterLineEnd(bytes, end, atEnd);
  }
  return lines;
}

const withoutLeadingSpaces =
  (cut: Cutter): Cutter =>
  (...given) => {
    const records = cut(...given);
    return { ...records, column: (index) => trimmed(records.column(index), "left", true) };
  };

/** The first rows below the lines that the settings skip, and below a line such as `sep=;`. Undefined if more bytes are needed. */
function surveyHead(head: Buffer, atEnd: boolean, settings: ReadSettings, wanted: string[], place: TablePlace) {
  const { skipLines } = settings;
  const declared =
    skipLines === undefined ? /^"?sep=([^\r\n])"?[;,\t]*[\r\n]/i.exec(head.toString("utf8", 0, 2000)) : null;
  const above = skipLines ?? (declared ? 1 : 0);
  const from = afterLines(head, above, atEnd);
  if (from < 0) return undefined;
  const bytes = head.subarray(from);
  const separator = settings.separator ?? declared?.[1];
  const { escape, comment } = settings;
  const surveyBy = ({ separator, quote = settings.quote }: Partial<Omit<Survey, "rows">>) =>
    surveyRows(bytes, above + 1, atEnd, { separator, quote, escape, comment }, wanted);
  const detects = separator === undefined;
  const survey = detects ? detectDialect(surveyBy, bytes, settings, wanted, place) : surveyBy({ separator });
  return survey.rows.length < ENOUGH_ROWS && !atEnd ? undefined : { survey, above, detects };
}

function delimitedLayout(head: Buffer, atEnd: boolean, settings: ReadSettings, place: TablePlace): Layout | undefined {
  const { escape, skipLines, emptyRows, strayQuotes, match, fields, likelyHeadings } = settings;
  const wanted = likelyHeadings ?? (match === "name" && settings.header !== false ? headingsOf(settings) : []);
  const surveyed = surveyHead(head, atEnd, settings, wanted, place);
  if (!surveyed) return undefined;
  const { above, detects } = surveyed;
  const { separator, quote, rows: written } = surveyed.survey;
  const unwraps = !settings.keepFormulas && hasOnlyTextFormulas(written);
  const rows = unwraps ? written.map(withBareCells) : written;
  const placed = skipLines !== undefined;
  const listed = (likelyHeadings ?? fields).length > 0 && !settings.detected;
  const { index, headerRows, headings } = locateTable(rows, { wanted, listed, placed, ...settings }, place);
  const header = headerRows > 0;
  const exactlyPlaced = placed && (match === "position" || !header);
  const skipped = exactlyPlaced || (index === 0 && !header) ? above : rows[index].number - 1;
  const tableStart = afterLines(head, skipped, atEnd);
  const dialect = { separator, quote, escape };
  const below = rows.at(index + headerRows);
  const ruled = !placed && header && !!below && !rows[index].beforeGap && isRule(below.text);
  const headerRecords = headerRows + Number(ruled);
  const { end: start, endLine } = header
    ? counter(dialect, headerRecords > 1 ? "skip" : "keep")(head, tableStart, atEnd, headerRecords)
    : { end: tableStart, endLine: 0 };
  const body = rows.slice(index + headerRecords);
  let judged: { profile: TableBody; data: typeof body } | undefined;
  const firstRows = () => (judged ??= firstTable(headings, body, settings));
  // Where every row fits the header, the columns are the same whichever rows are data.
  const allFit = isFilled(headings?.at(-1)) && body.every(({ cells }) => cells.length === headings!.length);
  const { names, used, absent, columns, width, fewest, spare } = columnsOf(
    headings,
    allFit ? body : firstRows().data,
    settings,
    place.label,
    skipped + endLine,
  );
  const laterHeadings = headings?.slice(1, used) ?? [];
  const spaced = detects && laterHeadings.length > 0 && laterHeadings.every((cell) => cell?.startsWith(" "));
  const cutCells = delimitedCutter({
    separator,
    quote,
    escape,
    width,
    fewest,
    spare,
    strayQuotes,
    emptyRows,
    lineRule: lineRuleOf(settings),
  });
  const cut = unwraps ? withoutTextFormulas(cutCells) : cutCells;
  return {
    place,
    separator,
    quote,
    spaced,
    headerRows,
    headings,
    skipped,
    titles: rows.slice(0, index),
    start,
    firstLine: skipped + endLine + 1,
    names,
    used,
    absent,
    columns,
    width,
    firstRows,
    cut: spaced ? withoutLeadingSpaces(cut) : cut,
  };
}

function fixedLayout(
  head: Buffer,
  atEnd: boolean,
  settings: ReadSettings,
  place: TablePlace,
  singleByte: boolean,
): Layout | undefined {
  const { fields, skipLines: skipped = 0, header = false, recordLength, emptyRows } = settings;
  let next = 0;
  const spans = fields.map(({ position, width = 0 }) => {
    const start = position === undefined ? next : position - 1;
    next = start + width;
    return { start, width };
  });
  const shape = { inBytes: settings.countBytes && !singleByte, recordLength, spans };
  const headerRows = header ? (settings.headerRows ?? 1) : 0;
  const lines = skipped + headerRows;
  const above = lines === 0 ? undefined : fixedCutter({ ...shape, emptyRows: "keep" })(head, 0, atEnd, lines);
  if (above && above.count < lines && !atEnd) return undefined;
  const cut = fixedCutter({ ...shape, emptyRows, lineRule: lineRuleOf(settings) });
  const names = fields.map(({ name }) => name);
  const start = above?.end ?? 0;
  const headings = header ? sampleRows(above!, 1, spans.length)(skipped, 1).at(0)?.cells : undefined;
  const rows = sampleRows(cut(head, start, atEnd, SURVEYED_ROWS), lines + 1, spans.length)(0, SURVEYED_ROWS);
  return {
    place,
    separator: "",
    quote: "",
    spaced: false,
    headerRows,
    headings,
    skipped,
    titles: [],
    start,
    firstLine: lines + 1,
    names,
    used: names.length,
    absent: [],
    columns: [...names.keys()],
    width: names.length,
    firstRows: () => ({ profile: new TableBody(headings, rows, settings), data: rows }),
    cut,
  };
}

/** The layout of a file that starts with `head`, in UTF-8; undefined if more of it is needed. */
export function findLayout(head: Buffer, atEnd: boolean, given: ReadSettings, label: string, singleByte: boolean) {
  const settings = given.skipBlankLines
    ? { ...given, skipLines: linesWithBlanks(head, given.skipLines ?? 0, atEnd) }
    : given;
  return settings.format === "fixed"
    ? fixedLayout(head, atEnd, settings, placeOf(label), singleByte)
    : delimitedLayout(head, atEnd, settings, placeOf(label));
}
