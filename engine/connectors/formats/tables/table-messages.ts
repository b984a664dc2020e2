import type { Logger } from "../../../base/logger.ts";
import type { Fix } from "../../../../shared/fixes.ts";
import type { Settings } from "../../../../shared/flow.ts";
import type { Failure } from "../../../../shared/run.ts";
import { counted } from "../../../../shared/run-words.ts";
import { SettingError, withFixes } from "../../../base/errors.ts";
import type { SampleRow } from "./sample-row.ts";
import { filledCells, quoteRow } from "./sample-row.ts";
import type { Remark } from "../detection/detect-type.ts";
import type { TableSettings } from "./table-settings.ts";

/** A file or sheet, as messages and fixes speak of it. */
export interface TablePlace {
  label: string;
  unit: "line" | "row";
  /** The setting that says where the table starts, as messages name it. */
  startSetting: string;
  /** The settings that make the table start on this line or row. */
  startAt(number: number): Settings;
}

const at = ({ label, unit }: TablePlace, row: SampleRow) => `${label} ${unit} ${row.number}: ${quoteRow(row)}`;

const readFrom = (place: TablePlace, { number }: SampleRow): Fix => ({
  label: `Read the table on ${place.unit} ${number}`,
  settings: { ...place.startAt(number), fields: null, header: null, headerRows: null },
});

/** For a table, the first of `rows` being its title or header, that comes below the one being read. */
export function tableBelowError(place: TablePlace, rows: readonly SampleRow[]): Error {
  const header = rows.find((row) => filledCells(row).length > 1) ?? rows[0];
  const advice = `Set Other tables (otherTables), or ${place.startSetting} to read that one`;
  return withFixes(new SettingError("otherTables", `${at(place, rows[0])} seems to start another table. ${advice}`), [
    { label: "Read only the table above", settings: { otherTables: "ignore" } },
    readFrom(place, header),
    { label: "Read it all as one table", settings: { otherTables: "rows" } },
  ]);
}

export function tableAboveError(place: TablePlace, above: SampleRow, start: SampleRow): Error {
  const cause = `seems to start a table, and another starts on ${place.unit} ${start.number}`;
  const advice = `Set Other tables (otherTables) to read the first, or ${place.startSetting} to read the second`;
  return withFixes(new SettingError("otherTables", `${at(place, above)} ${cause}. ${advice}`), [
    { label: "Read only the first table", settings: { otherTables: "ignore" } },
    readFrom(place, start),
  ]);
}

export function headerDoubtError(place: TablePlace, row: SampleRow): Error {
  const cause = "could be a header or a row of data, as it is like the rows below. Set Header row (header)";
  return withFixes(new SettingError("header", `${at(place, row)} ${cause}`), [
    { label: "It is the header", settings: { header: true } },
    { label: "It is data", settings: { header: false } },
  ]);
}

export function unitsDoubtError(place: TablePlace, row: SampleRow, headerRows: number): Error {
  const cause = "could be units that belong to the header, or a row of data. Set Rows of the header (headerRows)";
  return withFixes(new SettingError("headerRows", `${at(place, row)} ${cause}`), [
    { label: "It belongs to the header", settings: { headerRows: headerRows + 1 } },
    { label: "It is data", settings: { headerRows } },
  ]);
}

export function longOutlineError({ label }: TablePlace, limit: string): Error {
  const cause = `has sums among its rows, as a pivot table's outline has, and they can be told from data only in up to ${limit}`;
  const advice = "Export the rows without their sums, or set Rows of totals (totals) to keep";
  return withFixes(new SettingError("totals", `${label} ${cause}. ${advice}`), [
    { label: "Read every row as data", settings: { totals: "keep" } },
  ]);
}

export const likelyTotalFailure = (value: string): Failure => ({
  code: "TOTAL_ROW",
  reason: "may be a row of totals or a footer, or the heading of a group",
  value,
  detail:
    "say which in Rows in doubt (knownRows), or set Rows of totals (totals): keep reads every row as data, and skip drops every such row, even one that is data",
});

/** Where a reader tells of what it leaves out. */
export interface LeftOutListener {
  log: Logger;
  onLeftOut?: (rows: readonly LeftOut[]) => void;
  /** Hears of each number cell that is shown with a currency. */
  onCurrency?: (field: string, sign: string) => void;
}

const leftOutWords = {
  total: { noun: "total", advice: "Set Rows of totals (totals) to read such rows" },
  header: { noun: "repeated header", advice: "" },
  note: { noun: "note", advice: "Set Other tables (otherTables) to read such rows" },
  empty: { noun: "empty row", advice: "Set Empty rows (emptyRows) to read such rows" },
  table: { noun: "", advice: "" },
};

/** A row that is not read. With `table`, no row after it is either. */
export interface LeftOut {
  kind: keyof typeof leftOutWords;
  row: SampleRow;
}

const SHOWN_ROWS = 5;

/** What the log says of rows that were not read: a line for each kind. */
export function describeLeftOut({ label, unit }: TablePlace, leftOut: readonly LeftOut[]): string[] {
  return Object.entries(leftOutWords).flatMap(([kind, { noun, advice }]) => {
    const rows = leftOut.filter((each) => each.kind === kind).map(({ row }) => row);
    if (rows.length === 0) return [];
    if (kind === "table") return `${label}: another table starts on ${unit} ${rows[0].number}, so reading ends there`;
    const shown = rows
      .slice(0, SHOWN_ROWS)
      .map((row) => `${unit} ${row.number}${kind === "empty" ? "" : ` ${quoteRow(row)}`}`);
    const list = `${shown.join(", ")}${rows.length > SHOWN_ROWS ? ", …" : ""}`;
    return [`${label}: left out ${counted(rows.length, noun)} (${list})`, advice].filter(Boolean).join(". ");
  });
}

/** Tells the designer that totals and notes are left out though nobody chose that, and offers to read them. */
export function leftOutRemarks(place: TablePlace, leftOut: readonly LeftOut[], { totals }: TableSettings): Remark[] {
  const remarkOn = (kind: LeftOut["kind"], what: string, settings: Settings): Remark[] => {
    const row = leftOut.find((each) => each.kind === kind)?.row;
    return row
      ? [{ message: `${at(place, row)} ${what}, so it is left out`, fixes: [{ label: "Read it as a row", settings }] }]
      : [];
  };
  return [
    ...(totals === "check" ? remarkOn("total", "adds up the rows above", { totals: "keep" }) : []),
    ...remarkOn("note", "is a note below the table", { otherTables: "rows" }),
  ];
}

/** What the log says of the rows above a table, so that no line goes unseen. */
export function describeTitles({ label, unit }: TablePlace, titles: readonly SampleRow[], start: number): string {
  const shown = titles.slice(0, SHOWN_ROWS).map(quoteRow).join(", ");
  const above = titles.length > 0 ? `, below ${shown}${titles.length > SHOWN_ROWS ? ", …" : ""}` : "";
  return `${label}: the table starts on ${unit} ${start}${above}`;
}
