// The tables in a file of any format, and their rows under chosen headings.
import type { Conventions } from "../../../../shared/flow.ts";
import type { DroppedTable } from "../../../../shared/run.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import { loadEncoding } from "../../files/encoding.ts";
import { openContents } from "../../files/input-file.ts";
import type { ListedFile } from "../../files/list-files.ts";
import { continuesTable } from "../excel/continued-table.ts";
import { workbookReader } from "../excel/excel-reader.ts";
import { excelInputSettings } from "../excel/input-settings.ts";
import type { SheetTable } from "../excel/sheet-tables.ts";
import { sheetTables } from "../excel/sheet-tables.ts";
import type { RowTest } from "../json/empty-lists.ts";
import { gathered } from "../records/file-rows.ts";
import type { RawRows } from "../records/reader.ts";
import type { RecordField } from "../records/settings.ts";
import { filledCells } from "../tables/sample-row.ts";
import type { LeftOutListener } from "../tables/table-messages.ts";
import { inputSettings } from "../text/input-settings.ts";
import { openText } from "../text/read-stream.ts";
import { textReader } from "../text/text-reader.ts";
import { jsonRows, jsonTable } from "./json-tables.ts";
import { filledRows, sendersHeadings, withUnmended } from "./returned-rows.ts";
import type { DropSettings } from "./settings.ts";

const endings = {
  text: /\.(csv|tsv|tab|psv|txt|dat)(\.gz)?$/i,
  workbook: /\.(xls[xmb]?|ods)$/i,
  json: /\.(json|jsonl|ndjson)(\.gz)?$/i,
};

/** A compressed or JSON file that is cut short cannot be read, but such a one can. */
export const isPlainText = (name: string) => endings.text.test(name) && !/\.gz$/i.test(name);

const formats = ["text", "workbook", "json"] as const;

const DEFAULTS = {
  text: inputSettings.parse({}),
  workbook: excelInputSettings.parse({}),
};

/** The tables of a file: one, or in a workbook one for each sheet that holds anything. */
export async function findTables(
  file: ListedFile,
  likelyHeadings: string[],
  { sheet, rows, encoding, isRow }: Pick<DropSettings, "sheet" | "rows"> & { encoding: string; isRow?: RowTest },
  context: PlanContext,
): Promise<DroppedTable[]> {
  const { label } = file;
  const format = formats.find((each) => endings[each].test(label));
  if (!format) throw new Error(`${label} is not named as a CSV, Excel or JSON file`);
  if (format === "json") return [await jsonTable(file, likelyHeadings, rows, context, isRow)];
  const tables: DroppedTable[] = [];
  const survey = { header: true, likelyHeadings, otherTables: "ignore" as const };
  if (format === "workbook") {
    const earlier: SheetTable[] = [];
    for await (const table of sheetTables(file, { ...DEFAULTS.workbook, ...survey, sheet })) {
      const { names, place, titles, sheet: name } = table;
      const continues = earlier.filter((each) => continuesTable(table, each)).map((each) => each.sheet);
      earlier.push(table);
      tables.push({
        format,
        label: place.label,
        encoding,
        headings: names,
        sheet: name,
        titles: titles.flatMap(filledCells),
        ...(continues.length > 0 && { continues }),
      });
    }
    return tables;
  }
  for await (const content of openContents(file)) {
    const { layout } = await openText(content, { ...DEFAULTS.text, ...survey }, await loadEncoding(encoding));
    tables.push({
      format,
      label,
      encoding,
      headings: layout.names.slice(0, layout.used),
      separator: layout.separator,
      titles: layout.titles.flatMap(filledCells),
    });
  }
  return tables;
}

export interface TableReading extends Pick<DropSettings, "totals" | "otherTables">, LeftOutListener {
  bareNumbers?: boolean;
  mergedCells?: DropSettings["mergedCells"];
  conventions: Conventions;
  batchRows: number;
}

/** A field, and its place among a table's headings. */
export type PlacedField = RecordField & { at: number; asShown?: boolean };

async function* allRows(
  file: ListedFile,
  table: DroppedTable,
  wanted: PlacedField[],
  {
    totals,
    otherTables,
    bareNumbers = false,
    mergedCells = "check",
    conventions,
    batchRows,
    log,
    onLeftOut,
    onCurrency,
  }: TableReading,
): AsyncGenerator<RawRows> {
  if (table.format === "json")
    return yield* jsonRows(
      file,
      table,
      wanted.map(({ at }) => at),
    );
  const fields = wanted.map((field) => ({ ...field, column: table.headings[field.at] }));
  const settings = { header: true, fields, totals, otherTables };
  if (table.format === "text") {
    const reader = textReader({ ...DEFAULTS.text, ...settings }, await loadEncoding(table.encoding), batchRows);
    return yield* reader.read(file, { log, onLeftOut });
  }
  const read = workbookReader(
    { ...DEFAULTS.workbook, ...settings, bareNumbers, mergedCells, sheet: table.sheet },
    conventions,
  );
  yield* gathered(read(file, { log, onLeftOut, onCurrency }), batchRows, fields.length) as AsyncIterable<RawRows>;
}

/**
 * The rows of a table, with a column for each wanted field. In a workbook that has come back, a line with nothing but its
 * problem is blank, as the sender has cleared it. A cell that was not mended fails again.
 */
export async function* readTable(
  file: ListedFile,
  table: DroppedTable,
  wanted: PlacedField[],
  reading: TableReading,
): AsyncGenerator<RawRows> {
  const own = sendersHeadings(table);
  if (own === table.headings || wanted.some(({ at }) => at >= own.length))
    return yield* allRows(file, table, wanted, reading);
  const fields = own.map((_, at) => wanted.find((each) => each.at === at));
  const columns = table.headings.map((name, at) => fields[at] ?? { name, at, type: "text" as const });
  const places = wanted.map(({ at }) => at);
  for await (const part of allRows(file, table, columns, reading)) {
    const filled = filledRows(withUnmended(part.table, own, fields), own.length, places);
    if (filled.numbers.length > 0) yield { ...part, table: filled };
  }
}
