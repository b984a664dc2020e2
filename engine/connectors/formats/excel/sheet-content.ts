import type { Field } from "../../../../shared/fields.ts";
import { isTemporal } from "../../../../shared/fields.ts";
import type { Conventions } from "../../../../shared/flow.ts";
import { formatCount } from "../../../../shared/run-words.ts";
import type { Column } from "../../../data/column.ts";
import { asNumbers, asText, columnOf, valuesOf } from "../../../data/column.ts";
import { converter } from "../../../data/convert.ts";
import { decimalToText, scaleOf } from "../../../data/exact.ts";
import { toJson } from "../../../data/json.ts";
import { isNonFinite } from "../../../data/non-finite.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import { TextColumn } from "../../../data/text-column.ts";
import { clockOf, DAY, daysFromDate, truncateTime } from "../../../data/time.ts";
import type { Time } from "../../../data/time.ts";
import type { Reject, Value } from "../../../data/value.ts";
import { decimalsByNote } from "../../../data/written-decimals.ts";
import { columnLetters, epochOf } from "./cell-values.ts";
import { keepingFormat, showNumber } from "./number-formats.ts";

const LONGEST_TEXT = 32_767;
const FIRST_TIME = daysFromDate(1900, 3, 1) * DAY;

export type Cell = string | number | boolean | null;

/** A number may have decimals of its own, which its column's format would not show. */
export type SheetCell = Cell | { value: number; decimals: number };

/** What a writer puts on one sheet. */
export interface SheetContent {
  name: string;
  /** Whether the user chose that name. */
  isNamed?: boolean;
  /** Rows go below those that the sheet has. Otherwise they replace it. */
  append: boolean;
  /** With `append`, they go over the sheet's cells instead, and all others stay. */
  overwrite?: boolean;
  /** A cell that is there keeps its style even where the column has a format. */
  keepStyles?: boolean;
  /** A null leaves the cell that is there as it is. */
  skipNulls?: boolean;
  /** A new sheet starts as a copy of this one, and is written over. */
  model?: { name: string; hide: boolean };
  /** Where the table starts, from 0. */
  firstRow: number;
  firstColumn: number;
  /** The header is written only on a sheet without rows. */
  headings?: string[];
  formats: (string | undefined)[];
  /** Each count of decimals that some cell has of its own. */
  ownDecimals?: number[];
  widths: number[];
  rows: number;
  /** The cells of some rows at a time, by column. */
  cells(from1904: boolean): Iterable<(readonly SheetCell[])[]>;
}

/** The formats of the columns, and after them those of single cells. */
export const allFormats = ({ formats, ownDecimals = [] }: SheetContent) => [
  ...formats,
  ...ownDecimals.map(keepingFormat),
];

/** Given the styles of `allFormats`, the one for a cell's own decimals. */
export const ownStyles =
  ({ formats, ownDecimals = [] }: SheetContent, styles: number[]) =>
  (decimals: number) =>
    styles[formats.length + ownDecimals.indexOf(decimals)];

/** The cells that a table covers, from 0. Its ends are the first row and column beyond it. */
export interface Area {
  rows: [start: number, end: number];
  columns: [start: number, end: number];
  /** Whether the cells that get no value are emptied. */
  isEmptied: boolean;
}

export const areaOf = ({ firstRow, firstColumn, headings, rows, formats, skipNulls }: SheetContent): Area => ({
  isEmptied: !skipNulls,
  rows: [firstRow, firstRow + Number(!!headings) + rows],
  columns: [firstColumn, firstColumn + formats.length],
});

export const isInArea = ({ rows, columns }: Area, row: number, column: number) =>
  row >= rows[0] && row < rows[1] && column >= columns[0] && column < columns[1];

export const cutFormula = (row: number, column: number) =>
  new Error(`its cell ${columnLetters(column)}${row + 1} holds the formula of cells that are not all written over`);

export const noModel = (name: string) => new Error(`it has no sheet ${name} to copy`);

export const uncopiable = (name: string) =>
  new Error(`its sheet ${name} has pictures, comments or tables, which cannot be copied`);

export function checkRowLimit(rows: number, most: number): void {
  if (rows <= most) return;
  const advice = `${most < 100_000 ? "Write xlsx, or set" : "Set"} "New file every so many rows"`;
  throw new Error(`a sheet holds ${formatCount(most)} rows, and there are more. ${advice}`);
}

/** Excel's format for a mask, which may have Java's letters for dates. */
export function numberFormat(field: Field, mask: string | undefined): string | undefined {
  const { type, scale = 0 } = field;
  if (mask === undefined && type === "decimal" && scale > 0) return keepingFormat(scale);
  if (!isTemporal(type)) return mask?.replaceAll("¤", "$");
  const letters: Record<string, string> = { M: "m", H: "h", S: "0", E: "d" };
  const translate = (part: string) =>
    part.startsWith("'") ? `"${part.slice(1, -1)}"` : part === "a" ? "AM/PM" : (letters[part] ?? part);
  return (
    mask?.replace(/'[^']*'|"[^"]*"|\[[^\]]*\]|AM\/PM|[MHSEa]/g, translate) ??
    (type === "date" ? "yyyy-mm-dd" : "yyyy-mm-dd hh:mm:ss")
  );
}

function toMilliseconds(times: NumberColumn): Column {
  const cut = (time: Value) => (time === null || isNonFinite(time) ? time : truncateTime(time as Time, "millisecond"));
  return columnOf(times.type, valuesOf(times).map(cut));
}

/** A long fraction is left to its nearest float. A number with too many whole digits keeps them all. */
function withNearestFractions(column: NumberColumn): NumberColumn {
  const { type, values, wide, decimals } = column;
  // Only zeros at the end call for a format of the cell's own.
  const zeros = decimals?.map((note, row) =>
    !wide?.has(row) && decimalsByNote(note, 0) > scaleOf(values[row]) ? note : 0,
  );
  const fitted = new NumberColumn(type, values.slice(), wide?.copy(), zeros);
  for (const [row, value] of wide ?? []) {
    if (!(Math.abs(Number(value)) < 1e15)) continue;
    fitted.wide!.delete(row);
    fitted.values[row] = Number(value);
  }
  return fitted;
}

/** Makes a column fit for a sheet: instants become the flow's wall clock, and binary base64. Long text is rejected. */
export function sheetColumn(field: Field, conventions: Conventions, microseconds: "text" | "drop") {
  const cuts = microseconds === "drop" && isTemporal(field.type);
  const toWall = converter(field, { ...field, type: field.type === "instant" ? "datetime" : field.type }, conventions);
  const failure = {
    field: field.name,
    code: "TOO_LONG",
    reason: "is longer than the 32,767 characters that a cell holds",
  };
  return (column: Column, reject: Reject): Column => {
    if (!(column instanceof TextColumn)) {
      const wall = toWall(column, reject);
      if (field.type === "decimal" && conventions.extraDigits === "drop") return withNearestFractions(asNumbers(wall));
      return cuts ? toMilliseconds(asNumbers(wall)) : wall;
    }
    const encoded = () =>
      Array.from({ length: column.length }, (_, row) => toJson(column.get(row), field) as string | null);
    const text = field.type === "binary" ? TextColumn.fromStrings(encoded()) : column;
    const { starts, ends } = text.slices;
    for (let row = 0; row < starts.length; row++)
      if (ends[row] - starts[row] > LONGEST_TEXT && text.get(row)!.length > LONGEST_TEXT) reject(row, failure);
    return text;
  };
}

/** A value that Excel's 15 digits, its calendar or its milliseconds cannot hold becomes text, so that nothing is lost. */
export function cellsOf(column: Column, from1904: boolean): readonly Cell[] {
  if (column instanceof TextColumn) return asText(column).strings;
  const { values, type, wide } = asNumbers(column);
  const temporal = isTemporal(type);
  const epoch = epochOf(from1904);
  const earliest = from1904 ? -epoch * DAY : FIRST_TIME;
  const cells = new Array<Cell>(values.length);
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (Number.isNaN(value)) cells[row] = null;
    else if (!Number.isFinite(value)) cells[row] = toJson(column.get(row), { type });
    else if (temporal) {
      const time = column.get(row) as Time;
      const fits = value >= earliest && clockOf(time) % 1000 === 0;
      cells[row] = fits ? value / DAY + epoch : toJson(time, { type });
    } else if (type === "boolean") cells[row] = value === 1;
    else if (type === "float") cells[row] = value;
    else cells[row] = wide?.has(row) || Math.abs(value) >= 1e15 ? decimalToText(wide?.get(row) ?? value) : value;
  }
  return cells;
}

/** For a field that may hold codes: by row, the decimals that were written, where the column's format shows others. */
export function ownDecimalsOf(column: Column, { scale = 0 }: Field): Map<number, number> {
  const own = new Map<number, number>();
  asNumbers(column).decimals?.forEach((note, row) => {
    const decimals = decimalsByNote(note, scale);
    if (decimals !== scale) own.set(row, decimals);
  });
  return own;
}

/** As `cellsOf`. A code such as `1.10` stays a number, and its cell's format keeps the last zero. */
export function codeCells(column: Column, field: Field): readonly SheetCell[] {
  const cells: SheetCell[] = [...cellsOf(column, false)];
  for (const [row, decimals] of ownDecimalsOf(column, field)) {
    const value = cells[row];
    if (typeof value === "number") cells[row] = { value, decimals };
    else if (typeof value === "string") cells[row] = showNumber(value, { decimals, hasFraction: true });
  }
  return cells;
}

/** Wide enough for the heading and the first rows. */
export function columnWidth(heading: string, { type }: Field, cells: readonly SheetCell[]): number {
  const longest = isTemporal(type)
    ? type === "date"
      ? 10
      : 19
    : Math.max(
        0,
        ...cells
          .slice(0, 500)
          .map(
            (cell) =>
              (cell && typeof cell === "object" ? cell.value.toFixed(Math.min(cell.decimals, 60)) : String(cell ?? ""))
                .length + 2,
          ),
      );
  return Math.min(60, Math.max(8, heading.length + 1, longest) + 1);
}
