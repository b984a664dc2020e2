import { looksLikeNumber } from "../detection/detect-number.ts";
import type { SampleRow } from "../detection/find-header.ts";
import { findTable, headsValues, isComment, isHeader, rowWithNames } from "../detection/find-header.ts";
import { columnNames, matchColumns, matchColumnsOrPlaces } from "../detection/match-columns.ts";
import { delimitedCutter } from "./delimited.ts";
import { fixedCutter } from "./fixed-width.ts";
import type { InputSettings } from "./input-settings.ts";
import { isRule, lineRuleOf } from "./line-rules.ts";
import type { Cutter } from "./records.ts";
import { afterLineEnd, findLineEnd } from "./records.ts";
import type { Row } from "./survey.ts";
import { commonest, counter, MOST_COLUMNS, surveyRows } from "./survey.ts";
import { trimmed } from "./tidy-cells.ts";

/** How one file is laid out: what the settings say, and the rest as its first lines show it. */
export interface Layout {
  separator: string;
  /** Spaces follow the separators, and are no part of the values. */
  spaced: boolean;
  header: boolean;
  /** The lines above the header, or above the first row if there is no header. */
  skipped: number;
  /** The byte and the line (from 1) where the rows start. */
  start: number;
  firstLine: number;
  /** A name for each column of the file. */
  names: string[];
  /** For each field, its column. */
  columns: number[];
  /** How many columns a row has. */
  width: number;
  cut: Cutter;
}

const ENOUGH_ROWS = 3;

/** The position after `count` lines; -1 if more bytes are needed. */
function afterLines(bytes: Buffer, count: number, atEnd: boolean): number {
  let at = 0;
  for (let line = 0; line < count && at >= 0 && !(atEnd && at === bytes.length); line++) {
    at = afterLineEnd(bytes, findLineEnd(bytes, at), atEnd);
  }
  return at;
}

/** One word above `Smith, John` may be the heading of a single column, so it is not passed over as a title. */
function mayBeOneColumn(rows: readonly Row[]): boolean {
  const [{ cells, beforeGap }] = rows;
  return (
    cells.length === 1 &&
    !beforeGap &&
    /^[\p{L}\d_]+$/u.test(cells[0] ?? "") &&
    rows.length > 1 &&
    !headsValues(rows, 1)
  );
}

/** Below a lone heading, the commas of `1,5` or `Smith, John` separate nothing. */
function hasCommasInOneColumn(rows: readonly Row[], separator: string): boolean {
  if (!separator.startsWith(",") || rows.length < 2 || rows[0].cells.length > 1 || rows[0].beforeGap) return false;
  const below = rows.slice(1).filter(({ cells }) => cells.length > 1);
  const isProse = separator === ", " && !headsValues(rows, findTable(rows)) && !isComment(rows[0]);
  return below.length > 0 && (isProse || below.every(({ cells }) => looksLikeNumber(cells.join(separator))));
}

const withoutLeadingSpaces =
  (cut: Cutter): Cutter =>
  (...given) => {
    const records = cut(...given);
    return { ...records, column: (index) => trimmed(records.column(index), "left", true) };
  };

const headingsOf = ({ fields }: InputSettings) => fields.map((field) => field.column ?? field.name);

function locateTable(rows: readonly Row[], wanted: readonly string[], { skipLines, header }: InputSettings) {
  if (rows.length === 0) return { index: 0, header: false };
  const named = rowWithNames(skipLines === undefined ? rows : rows.slice(0, 1), wanted);
  if (named.matches > 0) return { index: named.index, header: true };
  if (skipLines !== undefined || mayBeOneColumn(rows)) return { index: 0, header: header ?? isHeader(rows, 0) };
  // Without a header nothing shows where titles end, so only what is set apart from the rows is passed over.
  const index =
    header === false ? rows.findIndex(({ cells, beforeGap }) => cells.length > 1 || !beforeGap) : findTable(rows);
  return { index: Math.max(0, index), header: header ?? isHeader(rows, index) };
}

const lastFilled = ({ cells }: SampleRow) => cells.findLastIndex((cell) => cell?.trim()) + 1;

/** The columns of a table, which of them the fields take, and how many cells a row may have. */
function columnsOf(table: readonly Row[], header: boolean, settings: InputSettings, label: string) {
  const { fields, match } = settings;
  const first = table[0]?.cells ?? [];
  if (first.length > MOST_COLUMNS) {
    throw new Error(`${label} has over ${MOST_COLUMNS.toLocaleString("en")} columns, which is the limit`);
  }
  const [usualCells] = commonest(table.slice(header && table.length > 1 ? 1 : 0).map(({ cells }) => cells.length));
  const used = table.filter(({ cells }) => cells.length <= (header ? first.length : usualCells)).map(lastFilled);
  const names = columnNames(Array.from({ length: Math.max(0, ...used) }, (_, at) => (header ? first[at] : null)));
  const byPosition = fields.length > 0 && (!header || match === "position");
  const byHeading = () =>
    match === "name"
      ? matchColumns(headingsOf(settings), columnNames(first), label)
      : matchColumnsOrPlaces(headingsOf(settings), first);
  const columns = fields.length === 0 ? [...names.keys()] : byPosition ? [...fields.keys()] : byHeading();
  const width = byPosition ? fields.length : columns.reduce((most, column) => Math.max(most, column + 1), names.length);
  // Only a file whose lines usually end in a separator may have empty cells to spare; elsewhere one shows a shifted row.
  const trailing = Math.max(0, Math.max(usualCells, header ? first.length : 0) - width);
  return {
    names,
    columns,
    width,
    fewest: settings.shortRows === "fill" ? 0 : header && !byPosition ? lastFilled(table[0]) : width,
    spare: settings.longRows === "cut" ? Infinity : trailing,
  };
}

function delimitedLayout(head: Buffer, atEnd: boolean, settings: InputSettings, label: string): Layout | undefined {
  const { quote, escape, skipLines, emptyRows, strayQuotes, match } = settings;
  const declared =
    skipLines === undefined ? /^"?sep=([^\r\n])"?[;,\t]*[\r\n]/i.exec(head.toString("utf8", 0, 2000)) : null;
  const above = skipLines ?? (declared ? 1 : 0);
  const from = afterLines(head, above, atEnd);
  if (from < 0) return undefined;
  const wanted = match === "name" && settings.header !== false ? headingsOf(settings) : [];
  const stated = { ...settings, separator: settings.separator ?? declared?.[1] };
  const surveyBy = (separator?: string) => surveyRows(head.subarray(from), atEnd, { ...stated, separator }, wanted);
  const likeliest = surveyBy(stated.separator);
  const detects = stated.separator === undefined;
  const oneColumn =
    detects &&
    settings.header !== false &&
    settings.fields.length <= 1 &&
    rowWithNames(likeliest.rows.slice(1), wanted).matches === 0 &&
    hasCommasInOneColumn(likeliest.rows, likeliest.separator);
  const { separator, rows } = oneColumn ? surveyBy("") : likeliest;
  if (rows.length < ENOUGH_ROWS && !atEnd) return undefined;

  const { index, header } = locateTable(rows, wanted, settings);
  const exactlyPlaced = skipLines !== undefined && (match === "position" || !header);
  const skipped = above + (exactlyPlaced || (index === 0 && !header) ? 0 : rows[index].line);
  const tableStart = afterLines(head, skipped, atEnd);
  const dialect = { separator, quote, escape };
  const below = rows.at(index + 1);
  const ruled =
    skipLines === undefined && header && !!below && !rows[index].beforeGap && isRule(below.cells.join(separator));
  const { end: start, endLine } = header
    ? counter(dialect, "keep")(head, tableStart, atEnd, ruled ? 2 : 1)
    : { end: tableStart, endLine: 0 };
  const table = rows.slice(index).filter((row) => !ruled || row !== below);
  const { names, columns, ...cells } = columnsOf(table, header, settings, label);
  const headings = header ? table[0].cells.slice(1, names.length) : [];
  const spaced = detects && headings.length > 0 && headings.every((cell) => cell?.startsWith(" "));
  const cut = delimitedCutter({ ...dialect, ...cells, strayQuotes, emptyRows, lineRule: lineRuleOf(settings) });
  return {
    separator,
    spaced,
    header,
    skipped,
    start,
    firstLine: skipped + endLine + 1,
    names,
    columns,
    width: cells.width,
    cut: spaced ? withoutLeadingSpaces(cut) : cut,
  };
}

function fixedLayout(head: Buffer, atEnd: boolean, settings: InputSettings, singleByte: boolean): Layout | undefined {
  const { fields, skipLines: skipped = 0, header = false, recordLength, emptyRows } = settings;
  let next = 0;
  const spans = fields.map(({ position, width = 0 }) => {
    const start = position === undefined ? next : position - 1;
    next = start + width;
    return { start, width };
  });
  const shape = { inBytes: settings.countBytes && !singleByte, recordLength };
  const lines = skipped + Number(header);
  const above =
    lines === 0 ? undefined : fixedCutter({ ...shape, spans: [], emptyRows: "keep" })(head, 0, atEnd, lines);
  if (above && above.count < lines && !atEnd) return undefined;
  const cut = fixedCutter({ ...shape, spans, emptyRows, lineRule: lineRuleOf(settings) });
  const names = fields.map(({ name }) => name);
  return {
    separator: "",
    spaced: false,
    header,
    skipped,
    start: above?.end ?? 0,
    firstLine: lines + 1,
    names,
    columns: [...names.keys()],
    width: names.length,
    cut,
  };
}

/** The layout of a file that starts with `head`, in UTF-8; undefined if more of it is needed. */
export function findLayout(head: Buffer, atEnd: boolean, settings: InputSettings, label: string, singleByte: boolean) {
  return settings.format === "fixed"
    ? fixedLayout(head, atEnd, settings, singleByte)
    : delimitedLayout(head, atEnd, settings, label);
}
