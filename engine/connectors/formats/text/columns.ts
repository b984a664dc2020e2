import { SettingError, withFixes } from "../../../base/errors.ts";
import { looksLikeNumber } from "../detection/detect-number.ts";
import { looksLikeValue } from "../detection/detect-type.ts";
import { headingKind } from "../detection/heading-words.ts";
import { columnNames, matchColumns, matchColumnsOrPlaces } from "../detection/match-columns.ts";
import type { Cells } from "../tables/sample-row.ts";
import { isFilled } from "../tables/sample-row.ts";
import type { InputSettings } from "./input-settings.ts";
import type { Row } from "./survey.ts";
import { commonest, MOST_COLUMNS } from "./survey.ts";

/** So many rows that all end early show that their program leaves off the last columns. */
const FEWEST_SHORT_ROWS = 3;

export const headingsOf = ({ fields }: InputSettings) => fields.map((field) => field.column ?? field.name);

/** How many cells there are up to the last that has more than spaces. */
const usedCells = (cells: Cells) => cells.findLastIndex((cell) => /[^ \t]/.test(cell ?? "")) + 1;

/** How many more of the headings suit the values below them than do not. */
function suitability(headings: Cells, rows: readonly Row[]): number {
  const suits = (heading: Cells[number], column: number) => {
    const kind = headingKind(heading ?? "");
    const values = rows.map(({ cells }) => cells[column]?.trim()).filter(isFilled);
    if (!kind || values.length === 0) return 0;
    const found = values.every(looksLikeNumber)
      ? ["serial", "amount"]
      : values.every(looksLikeValue)
        ? ["time"]
        : ["text"];
    return found.includes(kind) ? 1 : -1;
  };
  return headings.map(suits).reduce((sum: number, each) => sum + each, 0);
}

/** Which column has no heading, where every row has one more value than the header. Undefined if nothing shows it. */
function unnamedSide(headings: Cells, rows: readonly Row[]): "first" | "last" | undefined {
  if (!rows.some(({ cells }) => isFilled(cells.at(-1)))) return "last";
  const firsts = rows.map(({ cells }) => cells[0] ?? "");
  // R writes the names of rows, in quotes, below no heading.
  const areRowNames = rows.every(({ text }) => text.startsWith('"')) && new Set(firsts).size === rows.length;
  // A separator without quotes around it splits `1,50` or `Smith, John` in two, and then no column is missing.
  const splitsValue = (column: number) =>
    rows.every(({ cells }) => /^ /.test(cells[column] ?? "") && !/^ /.test(cells[column + 1] ?? cells[1] ?? "")) ||
    rows.every(({ cells }) => /^-?\d+,\d\d?$/.test(`${cells[column - 1]},${cells[column]}`));
  const isAllQuoted = rows.every(({ text }) => text.endsWith('"'));
  const lead = suitability([null, ...headings], rows) - suitability(headings, rows);
  if (areRowNames && (lead > 0 || (lead === 0 && !isAllQuoted))) return "first";
  if (!isAllQuoted && headings.some((_, column) => splitsValue(column + 1))) return undefined;
  return lead > 0 ? "first" : lead < 0 ? "last" : areRowNames ? "first" : undefined;
}

/** The headings, with an empty one for a column that every row has and the header lacks. */
function completeHeadings(
  headings: Cells,
  rows: readonly Row[],
  settings: InputSettings,
  label: string,
  headerEnd: number,
): Cells {
  const isByPlace = settings.fields.length > 0 && settings.match !== "name";
  const isTitle = {
    label: "The line above is a title, and there is no header",
    settings: { skipLines: headerEnd, header: false },
  };
  const areAllWider =
    rows.length > 1 && rows.every(({ cells, faulty }) => !faulty && usedCells(cells) > headings.length + 1);
  if (areAllWider && settings.fields.length === 0 && settings.longRows !== "cut") {
    const cause = `and the lines below it have more values than the ${headings.length} above, which may be a title or a header`;
    const advice = "Set Lines above the table (skipLines) and Header row (header), or longRows";
    throw withFixes(new SettingError("header", `${label} line ${rows[0].number} ${cause}. ${advice}`), [
      isTitle,
      { label: "It is the header: drop the other values", settings: { longRows: "cut" } },
    ]);
  }
  const isShort = rows.length > 0 && rows.every(({ cells, faulty }) => !faulty && cells.length === headings.length + 1);
  if (!isShort || isByPlace || !rows.some(({ cells }) => usedCells(cells) > headings.length)) return headings;
  const side = settings.unnamedColumn ?? (settings.longRows === "cut" ? undefined : unnamedSide(headings, rows));
  if (side) return side === "first" ? [null, ...headings] : [...headings, null];
  if (settings.longRows === "cut") return headings;
  const cause = `has ${headings.length + 1} values, as every row has, but the header names ${headings.length}`;
  const advice = "If no value holds the separator, set Column without a heading (unnamedColumn)";
  throw withFixes(new SettingError("unnamedColumn", `${label} line ${rows[0].number} ${cause}. ${advice}`), [
    { label: "The first column has no heading", settings: { unnamedColumn: "first" } },
    { label: "The last column has no heading", settings: { unnamedColumn: "last" } },
    isTitle,
  ]);
}

/** The columns of a table, which of them the fields take, and how many cells a row may have. */
export function columnsOf(
  given: Cells | undefined,
  rows: readonly Row[],
  settings: InputSettings,
  label: string,
  headerEnd: number,
) {
  const { fields, match } = settings;
  if ((given ?? rows[0]?.cells ?? []).length > MOST_COLUMNS) {
    throw new Error(`${label} has over ${MOST_COLUMNS.toLocaleString("en")} columns, which is the limit`);
  }
  const headings = given && completeHeadings(given, rows, settings, label, headerEnd);
  const [usualCells, alike] = commonest(rows.map(({ cells }) => cells.length));
  const cellCount = headings?.length ?? usualCells;
  const named = usedCells(headings ?? []);
  const fitting = rows.filter(({ cells }) => cells.length <= cellCount);
  const used = Math.max(named, ...fitting.map(({ cells }) => usedCells(cells)));
  const names = columnNames(Array.from({ length: cellCount }, (_, column) => headings?.[column]));
  const byPosition = fields.length > 0 && (!headings || match === "position");
  const byHeading = () =>
    match === "name"
      ? matchColumns(headingsOf(settings), names, label)
      : matchColumnsOrPlaces(
          headingsOf(settings),
          headings!.map((heading) => heading ?? null),
        );
  const columns = fields.length === 0 ? [...names.keys()] : byPosition ? [...fields.keys()] : byHeading();
  const width = byPosition ? fields.length : columns.reduce((most, column) => Math.max(most, column + 1), used);
  const allEndEarly =
    alike === rows.length && alike >= FEWEST_SHORT_ROWS && usualCells < named && usualCells >= named * 0.75;
  const fewest = byPosition ? width : allEndEarly ? usualCells : headings ? named : used;
  return {
    names,
    used,
    columns,
    width,
    fewest: settings.shortRows === "fill" ? 0 : fewest,
    // Only a file whose lines usually end in a separator may have empty cells to spare; elsewhere one shows a shifted row.
    spare: settings.longRows === "cut" ? Infinity : Math.max(0, Math.max(usualCells, cellCount) - width),
    /** The columns that every row leaves off. */
    absent: allEndEarly && !byPosition && settings.shortRows === "fail" ? names.slice(usualCells, named) : [],
  };
}
