import { decimalToText } from "../../../data/exact.ts";
import type { NumberFormat, RawRecord } from "../records/record.ts";
import { Kind } from "../records/record.ts";
import { numberFormatOf, withDecimals } from "./number-formats.ts";

/** A cell that is merged over several rows, which count from 1. */
export interface Merge {
  column: number;
  top: number;
  bottom: number;
}

/** The sheets of a spreadsheet file. Cells are by column, from 0. */
export interface Workbook {
  sheets: { name: string; hidden: boolean }[];
  /** Its cells have no types, as those of a web page have none. */
  untyped?: boolean;
  rows(sheet: number): AsyncIterable<RawRecord[]> | Iterable<RawRecord[]>;
  merges(sheet: number): Promise<Merge[]>;
  progress(): number;
  close(): void | Promise<void>;
}

export const MOST_COLUMNS = 16_384;
export const MOST_ROWS = 1_048_576;

const SUM_OF_COLUMN = /^(?:of:)?[=+]?(?:SUM\(|SUBTOTAL\(\d+[,;] ?)\[?\.?\$?([A-Z]+)\$?\d+:\.?\$?\1\$?\d+\]?\)$/;

/** Whether a cell's formula is `SUM` or `SUBTOTAL` over rows of its own column. */
export function sumsOwnColumn(formula: string, column: number): boolean {
  const letters = SUM_OF_COLUMN.exec(formula)?.[1];
  return letters !== undefined && columnOfReference(letters) === column;
}

/** What a cell's number format makes of its number. A number is the count of digits that zeros fill it up to. */
type Shown = "time" | "clock" | "duration" | number;

function shownBy(code: string): Shown {
  const [bare] = code.replace(/"[^"]*"|\\.|[_*].|\[(?![hms]+\])[^\]]*\]|general|e[+-]|am\/pm/gi, "").split(";");
  if (/\[[hms]/i.test(bare)) return "duration";
  if (/[dy]/i.test(bare) || (/m/i.test(bare) && !/[hs]/i.test(bare))) return "time";
  if (/[hs]/i.test(bare)) return "clock";
  // As in the formats for postcodes and other ids, such as `[$-409]00000\-0000;@`.
  const digits = code.replace(/^\[\$-\w+\]|;@$|(?<=0)(\\?-|"-")(?=0)/g, "");
  return /^0+$/.test(digits) ? digits.length : 0;
}

/** For the formats that Excel knows by number. Those from 27 on are East Asian. */
function shownByBuiltIn(id: number): Shown {
  if (id === 46) return "duration";
  if ([18, 19, 20, 21, 32, 33, 45, 47].includes(id)) return "clock";
  return (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58) ? "time" : 0;
}

export interface CellFormat {
  shown: Shown;
  number?: NumberFormat;
}

export const GENERAL: CellFormat = { shown: 0 };

export function cellFormat(code: string): CellFormat {
  const shown = shownBy(code);
  return { shown, number: typeof shown === "number" ? numberFormatOf(code) : undefined };
}

export function builtInFormat(id: number): CellFormat {
  if (id === 2) return cellFormat("0.00");
  if (id === 9 || id === 10) return cellFormat("0%");
  const hasFraction = [4, 7, 8, 11, 12, 13, 39, 40, 43, 44].includes(id);
  return hasFraction ? cellFormat("#,##0.00") : { shown: shownByBuiltIn(id) };
}

/** `cellFormat`, which works each code out once. */
export function cellFormats(): (code: string) => CellFormat {
  const known = new Map<string, CellFormat>();
  return (code) => known.get(code) ?? known.set(code, cellFormat(code)).get(code)!;
}

const DAY = 86_400_000;
/** The serial number of 1970-01-01, counted from 1900 and from 1904. */
export const epochOf = (from1904: boolean) => (from1904 ? 24_107 : 25_569);
const FIRST_SERIAL = -693_593;
const LAST_SERIAL = 2_957_003;
const PAIRS = Array.from({ length: 100 }, (_, value) => String(value).padStart(2, "0"));
const twoDigits = (value: number) => PAIRS[Math.floor(value)] ?? String(Math.floor(value));

export function clockText(milliseconds: number): string {
  const fraction = milliseconds % 1000 ? `.${String(milliseconds % 1000).padStart(3, "0")}` : "";
  return `${twoDigits(milliseconds / 3_600_000)}:${twoDigits((milliseconds / 60_000) % 60)}:${twoDigits((milliseconds / 1000) % 60)}${fraction}`;
}

const dayTexts = new Map<number, string>();

function timeText(serial: number, from1904: boolean): string {
  // Excel counts a 29 February 1900. The programs that write negative serials do not.
  const total = Math.round((serial + Number(!from1904 && serial >= 0 && serial < 60)) * DAY);
  const days = Math.floor(total / DAY) - epochOf(from1904);
  if (dayTexts.size > 50_000) dayTexts.clear();
  if (!dayTexts.has(days)) dayTexts.set(days, new Date(days * DAY).toISOString().slice(0, 10));
  return total % DAY === 0 ? dayTexts.get(days)! : `${dayTexts.get(days)}T${clockText(total % DAY)}`;
}

/** Puts a stored number into a row, as what its format shows. */
export function putNumber(row: RawRecord, column: number, stored: string, format: CellFormat, from1904: boolean): void {
  const { shown } = format;
  const value = Number(stored);
  let text = stored;
  let kind: Kind = Kind.number;
  if (!Number.isFinite(value)) kind = Kind.text;
  else if (value < 0 && value > -LAST_SERIAL && (shown === "duration" || shown === "clock"))
    [text, kind] = [`-${clockText(Math.round(-value * DAY))}`, Kind.clock];
  else if (
    typeof shown === "string" &&
    value >= FIRST_SERIAL &&
    value <= LAST_SERIAL + (from1904 ? 0 : 1462.999999994)
  ) {
    const isClock = shown === "duration" || (value >= 0 && value < 1 && (shown === "clock" || !from1904));
    text = isClock ? clockText(Math.round(value * DAY)) : timeText(value, from1904);
    kind = isClock ? Kind.clock : Kind.time;
  } else if (typeof shown === "number" && stored.length < shown && /^\d+$/.test(stored)) {
    text = stored.padStart(shown, "0");
    kind = Kind.text;
  } else if (stored.length > 15 ? !/^-?\d+$/.test(stored) : /[eE]|\.0*$/.test(stored)) text = decimalToText(value);
  if (kind === Kind.number && format.number?.keepsZeros) text = withDecimals(text, format.number.decimals);
  row.cells[column] = text;
  row.kinds[column] = kind;
  if (format.number) (row.formats ??= [])[column] = format.number;
}

export function columnLetters(column: number): string {
  return (column >= 26 ? columnLetters(Math.floor(column / 26) - 1) : "") + String.fromCharCode(65 + (column % 26));
}

/** The column of a reference such as `AB12`, from 0. */
export function columnOfReference(reference: string): number {
  let column = 0;
  for (let at = 0; reference.charCodeAt(at) >= 65; at++) column = column * 26 + (reference.charCodeAt(at) & 31);
  return column - 1;
}
