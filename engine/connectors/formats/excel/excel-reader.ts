import { withPlainRules } from "../../../../shared/conversion-rules.ts";
import type { Field } from "../../../../shared/fields.ts";
import { isTemporal } from "../../../../shared/fields.ts";
import type { Conventions } from "../../../../shared/flow.ts";
import { valueConverter } from "../../../data/convert.ts";
import { decimalToText } from "../../../data/exact.ts";
import { spellingOf } from "../../../data/spelling.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import type { ListedFile } from "../../files/list-files.ts";
import { matchColumns } from "../detection/match-columns.ts";
import type { Detected } from "../detection/detection.ts";
import { detectRecords, SAMPLED_CELLS } from "../records/detect-records.ts";
import type { RawRecord } from "../records/record.ts";
import { Kind } from "../records/record.ts";
import type { Records } from "../records/record-source.ts";
import { filesToDetect } from "../records/record-source.ts";
import { columnLetters } from "./cell-values.ts";
import type { ExcelInputSettings } from "./input-settings.ts";
import { isFilled, sheetTables } from "./sheet-tables.ts";

export async function detectWorkbook(
  settings: ExcelInputSettings,
  context: PlanContext,
): Promise<Detected<Partial<ExcelInputSettings>>> {
  for (const file of await filesToDetect(settings, context)) {
    for await (const { names, headed, first, header, rows, sheet, passedOver } of sheetTables(file, settings)) {
      const sample: RawRecord[] = [];
      const judge = () => detectRecords(names, sample, settings, "typed in");
      let enough = SAMPLED_CELLS;
      const isEnough = () =>
        sample.length * names.length >= enough && (judge().doubts.length === 0 || (enough *= 2) > SAMPLED_CELLS * 40);
      function add(row: RawRecord): boolean {
        sample.push({ ...row, cells: row.cells.slice(first), kinds: row.kinds.slice(first) });
        return isEnough();
      }
      for await (const some of rows) if (some.some(add)) break;
      const { fields, doubts, remarks } = judge();
      const byName = header && settings.match === "name";
      const used = fields.filter(
        (_, column) => !byName || headed[column] || sample.some(({ cells }) => isFilled(cells[column])),
      );
      if (passedOver.length > 0)
        remarks.push(
          `Only the sheet ${sheet} is read, not ${passedOver.join(", ")}. Set Sheet to choose, or to * for all`,
        );
      return { found: { header, fields: used }, doubts, remarks };
    }
  }
  return { found: {}, doubts: [], remarks: [] };
}

/** Excel shows and compares 15 digits. The others are noise from its binary arithmetic. */
const asShown = (text: string) =>
  text.length > 16 && text.includes(".") ? decimalToText(Number(Number(text).toPrecision(15))) : text;

/** Spells a typed cell for a text field, by that field's mask. */
function speller(field: Field, type: "float" | "datetime", conventions: Conventions) {
  const text: Field = { name: field.name, type: "text" };
  const read = valueConverter(text, { ...text, type }, withPlainRules(conventions));
  const suits = /[#0]/.test(field.mask ?? "") === (type === "float");
  if (!(field.mask && suits) && conventions.defaultMasks === "plain") return (cell: string) => cell;
  const write = valueConverter({ ...text, type, ...(suits && spellingOf(field)) }, text, conventions);
  return (cell: string) => String(write(read(cell)));
}

/** Fits a typed cell to its field, in `record`. */
function cellFitter(field: Field, index: number, conventions: Conventions) {
  const [spellNumber, spellTime] = (["float", "datetime"] as const).map(
    (type) => field.type === "text" && speller(field, type, conventions),
  );
  return ({ cells, kinds }: RawRecord, cell: string, kind: Kind) => {
    if (kind === Kind.number && field.type !== "float")
      cells[index] = spellNumber ? spellNumber(asShown(cell)) : asShown(cell);
    else if (kind === Kind.time && spellTime) cells[index] = spellTime(cell);
    else if (kind === Kind.clock && isTemporal(field.type))
      [cells[index], kinds[index]] = [`1899-12-31T${cell}`, Kind.time];
  };
}

/** Reads the settings' fields from a workbook, and after them the sheet's name and the row, where those are wanted. */
export function workbookReader(settings: ExcelInputSettings, detected: boolean, conventions: Conventions) {
  const { fields, sheetField, rowField, match } = settings;
  const fitters = fields.map((field, index) => cellFitter(field, index, conventions));
  return async function* (file: ListedFile): AsyncGenerator<Records> {
    for await (const table of sheetTables(file, settings)) {
      const { label, first, names, sheet } = table;
      const wanted = fields.map(({ name, column }) => column ?? name);
      const byName = table.header && match === "name";
      const places = byName ? matchColumns(wanted, names, label) : [...fields.keys()];
      const columns = places.map((place) => first + place);
      const taken: boolean[] = [];
      for (const column of columns) taken[column] = true;
      const left = (settings.firstColumn ?? 1) - 1;
      // Listed fields leave other columns out. But by position, a value before the first shows that they are misplaced.
      const watched = detected ? Infinity : byName ? 0 : first;

      function recordOf(row: RawRecord): RawRecord {
        const cells = columns.map((column) => row.cells[column]);
        const kinds = columns.map((column) => row.kinds[column]);
        const record: RawRecord = { number: row.number, cells, kinds };
        for (let index = 0; index < columns.length; index++) {
          const cell = cells[index];
          const kind = kinds[index];
          if (kind && cell) fitters[index](record, cell, kind);
        }
        if (sheetField) record.cells.push(sheet);
        if (rowField) record.kinds[record.cells.push(String(row.number)) - 1] = Kind.number;
        const end = Math.min(watched, row.cells.length);
        let stray = left;
        while (stray < end && (taken[stray] || !isFilled(row.cells[stray]))) stray++;
        if (stray >= end) return record;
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

      for await (const rows of table.rows)
        yield { label, unit: "row", records: rows.map(recordOf), progress: table.progress() };
    }
  };
}
