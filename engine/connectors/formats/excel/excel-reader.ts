import { withPlainRules } from "../../../../shared/conversion-rules.ts";
import type { Field } from "../../../../shared/fields.ts";
import { isNumeric, isTemporal } from "../../../../shared/fields.ts";
import type { Conventions } from "../../../../shared/flow.ts";
import { valueConverter } from "../../../data/convert.ts";
import { decimalToText } from "../../../data/exact.ts";
import { halfCharacterFailure } from "../../../data/half-characters.ts";
import { spellingOf } from "../../../data/spelling.ts";
import type { Failure } from "../../../../shared/run.ts";
import type { ListedFile } from "../../files/list-files.ts";
import { matchColumns } from "../detection/match-columns.ts";
import type { NumberFormat, RawRecord } from "../records/record.ts";
import { Kind } from "../records/record.ts";
import type { Records } from "../records/reader.ts";
import { isFilled } from "../tables/sample-row.ts";
import { mergedAmountFailure, repeatsNumber } from "./merged-cells.ts";
import type { LeftOutListener } from "../tables/table-messages.ts";
import { describeLeftOut, describeTitles } from "../tables/table-messages.ts";
import { columnLetters } from "./cell-values.ts";
import { isCodeUnder, isSameUnit, shownQualified, showNumber, showsInText } from "./number-formats.ts";
import { passedOverRemark, refuseSheetsAlike } from "./other-sheets.ts";
import type { SheetSettings, SheetTable } from "./sheet-tables.ts";
import { sheetTables } from "./sheet-tables.ts";
import { LIST_THE_FIELDS } from "../records/retried-faults.ts";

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

/** For a field of numbers: finds the cells whose formats say more than it would keep. */
function formatGuard({ name }: Field, holdsAmounts: () => boolean) {
  let firstCurrency: string | undefined;
  let firstUnit: string | undefined;
  let passed: NumberFormat | undefined;
  function objection(cell: string, format: NumberFormat): string | undefined {
    const { currency, unit } = format;
    if (shownQualified(cell, format)) return "is formatted as a limit or an estimate";
    if (format.hidesSign) return "is formatted as a credit or debit, which its number does not show";
    if (format.isPercent && holdsAmounts()) return "is a percentage among plain numbers";
    if (currency && currency !== (firstCurrency ??= currency))
      return `is in another currency than the ${firstCurrency} of earlier rows`;
    if (unit && !isSameUnit(unit, (firstUnit ??= unit)))
      return `is in another unit than the ${firstUnit} of earlier rows`;
    return isCodeUnder(name, format) ? "is formatted as a code" : undefined;
  }
  return (cell: string, format: NumberFormat): Failure | undefined => {
    if (format === passed && !format.sections && !format.isPercent) return undefined;
    const reason = objection(cell, format);
    if (!reason) return void (passed = format);
    return {
      code: "CELL_FORMAT",
      field: name,
      value: showNumber(cell, format),
      reason,
      detail: "list it as text that keeps the cell's format (asShown), or set bareNumbers",
    };
  };
}

/** By how many a column's percentages outnumber its other numbers. Those up to 1 may be either, and are not counted. */
function percentLead(rows: RawRecord[], column: number): number {
  let lead = 0;
  for (const { cells, kinds, formats } of rows) {
    if (formats?.[column]?.isPercent || (!kinds[column] && cells[column]?.includes("%"))) lead++;
    else if (Math.abs(Number(cells[column])) > 1) lead--;
  }
  return lead;
}

export function placesOfFields({ fields, match }: SheetSettings, { headerRows, names, place }: SheetTable) {
  const wanted = fields.map(({ name, column }) => column ?? name);
  const byName = headerRows > 0 && match === "name";
  return { byName, places: byName ? matchColumns(wanted, names, place.label) : [...fields.keys()] };
}

/** Throws if the first table of a workbook lacks a listed column, or goes on in a sheet that is not read. */
export async function checkWorkbookColumns(file: ListedFile, settings: SheetSettings): Promise<void> {
  for await (const table of sheetTables(file, settings)) {
    placesOfFields(settings, table);
    return refuseSheetsAlike(file, table, settings);
  }
}

/** Reads the settings' fields from a workbook. */
export function workbookReader(settings: SheetSettings, conventions: Conventions) {
  const { fields, detected, bareNumbers } = settings;
  const fitters = fields.map((field, index) => cellFitter(field, index, conventions));
  /** By field, the `percentLead` of the table so far. */
  const leads = fields.map(() => 0);
  const guards = fields.map((field, index) =>
    !bareNumbers && isNumeric(field.type) ? formatGuard(field, () => leads[index] <= 0) : undefined,
  );
  // Detection has seen only the formats of the first rows.
  const showsFormat = ({ name, type, asShown }: SheetSettings["fields"][number], cell: string, format: NumberFormat) =>
    type === "text" &&
    (asShown || (detected && showsInText(name, format)) || (!bareNumbers && shownQualified(cell, format)));
  /** The sheets that the user knows not to be read. Detection has told of those of the first workbook. */
  let told: Set<string> | undefined;
  return async function* (file: ListedFile, { log, onLeftOut, onCurrency }: LeftOutListener): AsyncGenerator<Records> {
    for await (const table of sheetTables(file, settings)) {
      const { place, first, sheet, titles } = table;
      const { label } = place;
      const { byName, places } = placesOfFields(settings, table);
      await refuseSheetsAlike(file, table, settings);
      if (table.passedOver.length > 0) log.basic(`${label} is read, and not ${table.passedOver.join(", ")}`);
      told ??= new Set(table.passedOver);
      if (detected && table.passedOver.some((name) => !told?.has(name)))
        log.warn(`${file.label}: ${passedOverRemark(table).message}`);
      for (const name of table.passedOver) told.add(name);
      if (titles.length > 0) log.basic(describeTitles(place, titles, table.start));
      const columns = places.map((place) => first + place);
      const letters = Object.fromEntries(fields.map(({ name }, index) => [name, columnLetters(columns[index])]));
      const taken: boolean[] = [];
      for (const column of columns) taken[column] = true;
      const left = (settings.firstColumn ?? 1) - 1;
      // Listed fields leave other columns out. But by position, a value before the first shows that they are misplaced.
      const watched = detected ? Infinity : byName ? 0 : first;

      function settleMerged({ mergedNumbers, formats }: RawRecord, record: RawRecord): void {
        const open: number[] = [];
        for (const [index, column] of columns.entries()) {
          const isBefore = mergedNumbers?.get(column);
          if (isBefore === undefined) continue;
          const number = { cell: record.cells[index]!, format: formats?.[column], isBefore };
          const repeats = repeatsNumber(fields[index], settings.mergedCells, number);
          if (repeats === undefined) open.push(index);
          else if (!repeats) [record.cells[index], record.kinds[index]] = [undefined, undefined];
        }
        const [name, ...others] = open.map((index) => fields[index].name);
        if (open.length > 0) record.fault ??= mergedAmountFailure(name, record.cells[open[0]]!, others);
      }

      function recordOf(row: RawRecord): RawRecord {
        const cells = columns.map((column) => row.cells[column]);
        const kinds = columns.map((column) => row.kinds[column]);
        const record: RawRecord = { number: row.number, cells, kinds, fault: row.fault };
        if (row.mergedNumbers) settleMerged(row, record);
        for (let index = 0; index < columns.length; index++) {
          const cell = cells[index];
          const kind = kinds[index];
          if (!cell) continue;
          if (!kind && settings.halfCharacters !== "replace" && !cell.isWellFormed())
            record.fault ??= halfCharacterFailure(fields[index].name, cell);
          const format = row.formats?.[columns[index]];
          const fault = format && guards[index]?.(cell, format);
          record.fault ??= fault;
          if (format?.currency && guards[index] && !fault) onCurrency?.(fields[index].name, format.currency);
          if (format && (fault || showsFormat(fields[index], cell, format))) {
            cells[index] = showNumber(asShown(cell), format);
            continue;
          }
          if (kind) fitters[index](record, cell, kind);
        }
        const end = Math.min(watched, row.cells.length);
        let stray = left;
        while (stray < end && (taken[stray] || !isFilled(row.cells[stray]))) stray++;
        if (stray >= end || row.fault) return record;
        const detail = `column ${columnLetters(stray)}; ${stray < first ? "set the column where the table starts" : LIST_THE_FIELDS}`;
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

      leads.fill(0);
      for await (const { records, leftOut } of table.rows) {
        for (const [index, column] of columns.entries())
          if (guards[index]) leads[index] += percentLead(records, column);
        onLeftOut?.(leftOut);
        for (const line of describeLeftOut(place, leftOut)) log.warn(line);
        yield {
          label,
          sheet,
          unit: "row",
          about: { letters },
          records: records.map(recordOf),
          progress: table.progress(),
        };
      }
    }
  };
}
