import { isNumeric } from "../../../../shared/fields.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import { sameButForZeros } from "../detection/detect-number.ts";
import type { Choices, DetectedField, Remark } from "../detection/detect-type.ts";
import { currencySigns, signsOf } from "../detection/signs.ts";
import { choicesIn, bothSpellingsRemark, mayBeCodes } from "../detection/detect-type.ts";
import { headingKind } from "../detection/heading-words.ts";
import type { Detected } from "../detection/detection.ts";
import { detectRecords, SAMPLED_CELLS } from "../records/detect-records.ts";
import type { RawRecord } from "../records/record.ts";
import { filesToDetect } from "../records/record-source.ts";
import { isFilled } from "../tables/sample-row.ts";
import type { LeftOut } from "../tables/table-messages.ts";
import { leftOutRemarks } from "../tables/table-messages.ts";
import { placesOfFields } from "./excel-reader.ts";
import type { ExcelInputSettings } from "./input-settings.ts";
import { isCodeUnder, isSameUnit, shownQualified, showNumber, showsInText } from "./number-formats.ts";
import { passedOverRemark, refuseSheetsAlike } from "./other-sheets.ts";
import type { SheetSettings, SheetTable } from "./sheet-tables.ts";
import { sheetTables } from "./sheet-tables.ts";

type Field = ExcelInputSettings["fields"][number];

const MOST_SAMPLED_FILES = 200;

/** The values of a row at these columns. */
const picked = ({ number, cells, kinds, formats }: RawRecord, columns: number[]): RawRecord => ({
  number,
  cells: columns.map((column) => cells[column]),
  kinds: columns.map((column) => kinds[column]),
  formats: formats && columns.map((column) => formats[column]),
});

/** A column's values, with the zeros and letters of their formats. */
const shownIn = (column: number, sample: RawRecord[]) =>
  sample.flatMap(({ cells: { [column]: cell }, formats }) => {
    const format = formats?.[column];
    return cell && format?.templates ? showNumber(cell, format) : (cell ?? []);
  });

/** A field as the number formats of its column would have it, and what to say about that. */
function byFormats(
  field: DetectedField,
  column: number,
  sample: RawRecord[],
  choices: Choices,
): { field: Field; remark?: Remark } {
  const { name, type } = field;
  const formats = [...new Set(sample.map((row) => row.formats?.[column]))].filter((format) => format !== undefined);
  const currencies = [...new Set(formats.flatMap(({ currency }) => currency ?? []))];
  const shown: Field = { name, type: "text", asShown: true };
  const units = [...new Set(formats.flatMap(({ unit }) => unit ?? []))];
  const mixed = currencies.length > 1 ? currencies : units.some((unit) => !isSameUnit(unit, units[0])) && units;
  const [qualified] = sample.flatMap(({ cells: { [column]: cell }, formats: own }) =>
    cell && own?.[column] ? (shownQualified(cell, own[column]) ?? []) : [],
  );
  if (mixed || qualified) {
    const cause = mixed ? `its cells are in ${mixed.join(" and ")}` : `a cell is shown as "${qualified}"`;
    const remark = `${name} is text, as ${cause}. For bare numbers, list it as a decimal and set bareNumbers`;
    return { field: shown, remark };
  }
  if (formats.some((format) => isCodeUnder(name, format))) return { field: shown };
  const hasZeros = formats.some((format) => showsInText(name, format));
  const namesThings = ["text", "serial"].includes(headingKind(name) ?? "") || choices.trailingZeros === "differ";
  const pair = hasZeros && namesThings && mayBeCodes(field, choices) && sameButForZeros(shownIn(column, sample));
  if (pair) return { field: shown, remark: bothSpellingsRemark(name, pair) };
  const scale = formats.at(0)?.decimals;
  const hasScale = ({ cells, formats: own }: RawRecord) =>
    !isFilled(cells[column]) || (own?.[column]?.keepsZeros && own[column].decimals === scale);
  if (type === "decimal" && scale && sample.every(hasScale)) return { field: { ...field, scale } };
  const isAmount = type === "integer" && !field.mask && formats.some(({ hasFraction }) => hasFraction);
  const [currencySymbol = field.currencySymbol] = isNumeric(type) && !field.mask ? currencies : [];
  return { field: { ...field, ...(isAmount && { type: "decimal" }), ...(currencySymbol && { currencySymbol }) } };
}

/** Finds the columns of the first table, and their types from the first rows of all the tables. */
export async function detectWorkbook(
  settings: ExcelInputSettings,
  context: PlanContext,
): Promise<Detected<Partial<ExcelInputSettings>>> {
  const remarks: Remark[] = [];
  let found: Partial<ExcelInputSettings> | undefined;
  let names: string[] = [];
  let sample: RawRecord[] = [];
  let untyped = false;
  let enough = SAMPLED_CELLS;
  let isFull = false;
  /** Where each table's rows start in the sample. */
  const starts: { label: string; at: number }[] = [];
  const textsByTable = (column: number) =>
    starts.map(({ label, at }, index) => ({
      label,
      values: sample
        .slice(at, starts[index + 1]?.at)
        .map(({ cells, kinds }) => (kinds[column] ? null : (cells[column] ?? null))),
    }));
  const judge = () =>
    detectRecords(
      names,
      sample,
      choicesIn(context.conventions, settings),
      untyped ? "typed in" : "cells",
      textsByTable,
    );
  const isEnough = () =>
    sample.length * names.length >= enough && (judge().doubts.length === 0 || (enough *= 2) > SAMPLED_CELLS * 40);
  const asRead = (): SheetSettings => ({
    ...settings,
    ...found,
    fields: names.map((name) => ({ name, type: "text" })),
    detected: true,
  });

  async function addRows({ rows, first, place }: SheetTable, places: number[]): Promise<LeftOut[]> {
    starts.push({ label: place.label, at: sample.length });
    const columns = places.map((place) => first + place);
    const leftOut: LeftOut[] = [];
    for await (const some of rows) {
      leftOut.push(...some.leftOut.filter(({ kind }) => kind !== "empty"));
      isFull = some.records.some((row) => !row.fault && sample.push(picked(row, columns)) > 0 && isEnough());
      if (isFull) break;
    }
    return leftOut;
  }

  async function addFirst(table: SheetTable): Promise<void> {
    const { headed, headerRows, place } = table;
    ({ names, untyped } = table);
    remarks.push(...leftOutRemarks(place, await addRows(table, [...names.keys()]), settings));
    if (table.passedOver.length > 0) remarks.push(passedOverRemark(table));
    const byName = headerRows > 0 && settings.match === "name";
    const used = [...names.keys()].filter(
      (column) => !byName || headed[column] || sample.some(({ cells }) => isFilled(cells[column])),
    );
    const gap = used.findIndex((column, index) => index > 0 && column > used[index - 1] + 1);
    if (gap > 0 && sample.length > 1 && used.slice(gap).every((column) => !isFilled(sample.at(-1)!.cells[column])))
      remarks.push(
        `${place.label}: the columns from ${names[used[gap]]} on stand apart and end sooner, so they may be another table. To leave them out, list the fields`,
      );
    if (used.length < names.length) sample = sample.map((row) => picked(row, used));
    names = used.map((column) => table.names[column]);
    found = { header: headerRows > 0, ...(headerRows > 1 && { headerRows }) };
  }

  for (const [index, file] of (await filesToDetect(settings, context)).entries()) {
    if (isFull || (found && index >= MOST_SAMPLED_FILES)) break;
    try {
      for await (const table of sheetTables(file, found ? asRead() : settings)) {
        if (found) await addRows(table, placesOfFields(asRead(), table).places);
        else await refuseSheetsAlike(file, table, settings).then(() => addFirst(table));
        if (isFull) break;
      }
    } catch (error) {
      // What is wrong with a later table is told when it is read.
      if (!found) throw error;
    }
  }
  if (!found) return { found: {}, doubts: [], remarks: [] };
  const judged = judge();
  const columns = judged.fields.map((field, column) => byFormats(field, column, sample, settings));
  const shown = columns.filter(({ field }) => field.asShown).map(({ field }) => `${field.name} is text because`);
  const doubts = judged.doubts.filter(({ column }) => !columns[column].field.asShown);
  const keepsZeros = ({ name, type }: Field, column: number) =>
    type === "text" &&
    !doubts.some((doubt) => doubt.column === column) &&
    sample.some(({ formats }) => formats?.[column] && showsInText(name, formats[column]));
  const fields = columns.map(({ field }, column) => (keepsZeros(field, column) ? { ...field, asShown: true } : field));
  // A cell's format, not its value, has its zeros and its percent sign.
  const isByValues = ({ column, habit }: (typeof judged.ways)[number]) =>
    !columns[column].field.asShown &&
    habit !== "currency" &&
    !(habit === "percent" && sample.some(({ formats }) => formats?.[column]));
  return {
    found: { ...found, fields },
    doubts,
    ways: [
      ...judged.ways.filter(isByValues),
      ...fields.flatMap((field, column) =>
        columns[column].field.asShown
          ? signsOf(field, column, shownIn(column, sample)).filter(({ habit }) => habit === "zeros")
          : currencySigns(field, column),
      ),
    ],
    remarks: [
      ...judged.remarks.filter((remark) => typeof remark !== "string" || !shown.some((s) => remark.startsWith(s))),
      ...columns.flatMap(({ remark }) => remark ?? []),
      ...remarks,
    ],
  };
}
