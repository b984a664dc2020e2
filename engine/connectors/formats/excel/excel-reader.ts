import { withPlainRules } from "../../../../shared/conversion-rules.ts";
import type { Field } from "../../../../shared/fields.ts";
import { isTemporal } from "../../../../shared/fields.ts";
import type { Conventions } from "../../../../shared/flow.ts";
import { valueConverter } from "../../../data/convert.ts";
import { decimalToText } from "../../../data/exact.ts";
import { spellingOf } from "../../../data/spelling.ts";
import { SettingError, withFixes } from "../../../base/errors.ts";
import type { PlanContext, StepRun } from "../../../sdk/step.ts";
import type { ListedFile } from "../../files/list-files.ts";
import { looseName, matchColumns } from "../detection/match-columns.ts";
import type { Remark } from "../detection/detect-type.ts";
import type { Detected } from "../detection/detection.ts";
import { detectRecords, SAMPLED_CELLS } from "../records/detect-records.ts";
import type { RawRecord } from "../records/record.ts";
import { Kind } from "../records/record.ts";
import type { Records } from "../records/reader.ts";
import { filesToDetect } from "../records/record-source.ts";
import { isFilled } from "../tables/sample-row.ts";
import type { LeftOut } from "../tables/table-messages.ts";
import { describeLeftOut, describeTitles, leftOutRemarks } from "../tables/table-messages.ts";
import { columnLetters } from "./cell-values.ts";
import type { ExcelInputSettings } from "./input-settings.ts";
import type { SheetSettings, SheetTable } from "./sheet-tables.ts";
import { sheetTables } from "./sheet-tables.ts";

/** The first of the sheets that are passed over which has the same headings as the one that is read. */
async function sheetAlike(
  file: ListedFile,
  { names, headerRows, passedOver }: SheetTable,
  settings: ExcelInputSettings,
) {
  if (headerRows === 0 || passedOver.length === 0) return undefined;
  const sheets = passedOver.map((name) => ({ name }));
  const headings = (all: string[]) => all.map(looseName).sort().join();
  for await (const other of sheetTables(file, { ...settings, sheets, header: true, otherTables: "ignore" }))
    if (headings(other.names) === headings(names)) return other.sheet;
  return undefined;
}

const SHEET_ADVICE = "Set Sheet to choose, or to * for all";
const onlySheetFix = (sheet: string) => ({ label: `Read only ${sheet}`, settings: { sheet } });

/** Throws if a sheet that is not read seems to go on with the same table. */
async function refuseSheetAlike(file: ListedFile, table: SheetTable, settings: ExcelInputSettings): Promise<void> {
  const alike = await sheetAlike(file, table, settings);
  if (alike === undefined) return;
  const message = `${file.label} has the same columns on the sheets ${table.sheet} and ${alike}. ${SHEET_ADVICE}`;
  const all = { label: "Read all sheets", settings: { sheet: "*" } };
  throw withFixes(new SettingError("sheet", message), [all, onlySheetFix(table.sheet)]);
}

async function remarkOnSheets(file: ListedFile, table: SheetTable, settings: ExcelInputSettings): Promise<Remark[]> {
  const { sheet, passedOver } = table;
  await refuseSheetAlike(file, table, settings);
  const message = `Only the sheet ${sheet} is read, not ${passedOver.join(", ")}. ${SHEET_ADVICE}`;
  return passedOver.length > 0 ? [{ message, fixes: [onlySheetFix(sheet)] }] : [];
}

const MOST_FURTHER_FILES = 11;

/** Gives `add` the rows of another workbook's table with the same columns, until it has enough. */
async function sampleFurther(
  file: ListedFile,
  names: string[],
  settings: ExcelInputSettings,
  add: (row: RawRecord, first: number) => boolean,
): Promise<void> {
  for await (const table of sheetTables(file, settings)) {
    if (table.names.join("\t") !== names.join("\t")) return;
    for await (const { records } of table.rows) if (records.some((row) => add(row, table.first))) return;
  }
}

export async function detectWorkbook(
  settings: ExcelInputSettings,
  context: PlanContext,
): Promise<Detected<Partial<ExcelInputSettings>>> {
  const files = await filesToDetect(settings, context);
  for (const file of files) {
    for await (const table of sheetTables(file, settings)) {
      const { names, headed, first, headerRows, place } = table;
      const sample: RawRecord[] = [];
      const leftOut: LeftOut[] = [];
      const judge = () => detectRecords(names, sample, settings, table.untyped ? "typed in" : "cells");
      let enough = SAMPLED_CELLS;
      const isEnough = () =>
        sample.length * names.length >= enough && (judge().doubts.length === 0 || (enough *= 2) > SAMPLED_CELLS * 40);
      function add(row: RawRecord, from = first): boolean {
        if (!row.fault) sample.push({ ...row, cells: row.cells.slice(from), kinds: row.kinds.slice(from) });
        return isEnough();
      }
      for await (const some of table.rows) {
        leftOut.push(...some.leftOut.filter(({ kind }) => kind !== "empty"));
        if (some.records.some((row) => add(row))) break;
      }
      for (const other of files.slice(files.indexOf(file) + 1).slice(0, MOST_FURTHER_FILES)) {
        if (isEnough()) break;
        await sampleFurther(other, names, settings, add);
      }
      const { fields, doubts, remarks } = judge();
      const byName = headerRows > 0 && settings.match === "name";
      const used = fields.filter(
        (_, column) => !byName || headed[column] || sample.some(({ cells }) => isFilled(cells[column])),
      );
      return {
        found: { header: headerRows > 0, ...(headerRows > 1 && { headerRows }), fields: used },
        doubts,
        remarks: [
          ...remarks,
          ...leftOutRemarks(place, leftOut, settings),
          ...(await remarkOnSheets(file, table, settings)),
        ],
      };
    }
  }
  return { found: {}, doubts: [], remarks: [] };
}

/** Excel shows and compares 15 digits. The others are noise from its binary arithmetic. */
const asShown = (text: string) =>
  text.length > 16 && text.includes(".") ? decimalToText(Number(Number(text).toPrecision(15))) : text;

/** Spells a typed cell for a text field, by that field's mask. */
function speller(field: Field, type: "float" | "datetime" | "boolean", conventions: Conventions) {
  const text: Field = { name: field.name, type: "text" };
  const read = valueConverter(text, { ...text, type }, withPlainRules(conventions));
  const suits = type !== "boolean" && /[#0]/.test(field.mask ?? "") === (type === "float");
  if (!(field.mask && suits) && conventions.defaultMasks === "plain") return (cell: string) => cell;
  // A mask that suits no number does no harm while the cells are text.
  let write: typeof read | undefined;
  return (cell: string) => {
    write ??= valueConverter({ ...text, type, ...(suits && spellingOf(field)) }, text, conventions);
    return String(write(read(cell)));
  };
}

/** Fits a typed cell to its field, in `record`. */
function cellFitter(field: Field, index: number, conventions: Conventions) {
  const [spellNumber, spellTime, spellBoolean] = (["float", "datetime", "boolean"] as const).map(
    (type) => field.type === "text" && speller(field, type, conventions),
  );
  return ({ cells, kinds }: RawRecord, cell: string, kind: Kind) => {
    if (kind === Kind.number && field.type !== "float")
      cells[index] = spellNumber ? spellNumber(asShown(cell)) : asShown(cell);
    else if (kind === Kind.time && spellTime) cells[index] = spellTime(cell);
    else if (kind === Kind.boolean && spellBoolean) cells[index] = spellBoolean(cell);
    else if (kind === Kind.clock && isTemporal(field.type))
      [cells[index], kinds[index]] = [`1899-12-31T${cell}`, Kind.time];
  };
}

function placesOfFields({ fields, match }: SheetSettings, { headerRows, names, place }: SheetTable) {
  const wanted = fields.map(({ name, column }) => column ?? name);
  const byName = headerRows > 0 && match === "name";
  return { byName, places: byName ? matchColumns(wanted, names, place.label) : [...fields.keys()] };
}

/** Throws if the first table of a workbook lacks a listed column. */
export async function checkWorkbookColumns(file: ListedFile, settings: SheetSettings): Promise<void> {
  for await (const table of sheetTables(file, settings)) return void placesOfFields(settings, table);
}

/** Reads the settings' fields from a workbook. */
export function workbookReader(settings: SheetSettings, conventions: Conventions) {
  const { fields, detected } = settings;
  const fitters = fields.map((field, index) => cellFitter(field, index, conventions));
  return async function* (file: ListedFile, { log }: StepRun): AsyncGenerator<Records> {
    for await (const table of sheetTables(file, settings)) {
      const { place, first, sheet, titles } = table;
      const { label } = place;
      if (titles.length > 0) log.basic(describeTitles(place, titles, table.start));
      const { byName, places } = placesOfFields(settings, table);
      await refuseSheetAlike(file, table, settings);
      if (table.passedOver.length > 0) log.basic(`${label} is read, and not ${table.passedOver.join(", ")}`);
      const columns = places.map((place) => first + place);
      const taken: boolean[] = [];
      for (const column of columns) taken[column] = true;
      const left = (settings.firstColumn ?? 1) - 1;
      // Listed fields leave other columns out. But by position, a value before the first shows that they are misplaced.
      const watched = detected ? Infinity : byName ? 0 : first;

      function recordOf(row: RawRecord): RawRecord {
        const cells = columns.map((column) => row.cells[column]);
        const kinds = columns.map((column) => row.kinds[column]);
        const record: RawRecord = { number: row.number, cells, kinds, fault: row.fault };
        for (let index = 0; index < columns.length; index++) {
          const cell = cells[index];
          const kind = kinds[index];
          if (kind && cell) fitters[index](record, cell, kind);
        }
        const end = Math.min(watched, row.cells.length);
        let stray = left;
        while (stray < end && (taken[stray] || !isFilled(row.cells[stray]))) stray++;
        if (stray >= end || row.fault) return record;
        const detail = `column ${columnLetters(stray)}; ${stray < first ? "set the column where the table starts" : "list the fields that you want"}`;
        return {
          ...record,
          fault: {
            code: "TOO_MANY_FIELDS",
            reason: "has a value outside the detected columns",
            value: row.cells[stray]!,
            detail,
          },
        };
      }

      for await (const { records, leftOut } of table.rows) {
        for (const line of describeLeftOut(place, leftOut)) log.warn(line);
        yield { label, sheet, unit: "row", records: records.map(recordOf), progress: table.progress() };
      }
    }
  };
}
