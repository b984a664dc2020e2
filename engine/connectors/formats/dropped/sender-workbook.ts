// Rejected rows as their sender wrote them, with what is wrong with each.
import { basename } from "node:path";
import { buffer } from "node:stream/consumers";
import type { Field, JsonValue } from "../../../../shared/fields.ts";
import { findField, isNumeric } from "../../../../shared/fields.ts";
import { defaultConventions } from "../../../../shared/flow.ts";
import type { DroppedSource, Failure, RowSource } from "../../../../shared/run.ts";
import { describeFailure } from "../../../../shared/run.ts";
import { groupBy } from "../../../base/groups.ts";
import { Logger } from "../../../base/logger.ts";
import { stampOf } from "../../../sdk/environment/read-files.ts";
import type { Location } from "../../../sdk/file-system.ts";
import { inFolder, nameKey, readChunks, statFile } from "../../file-systems/file-systems.ts";
import type { ListedFile } from "../../files/list-files.ts";
import type { MarkedRow, MarkedSheet } from "../excel/marked-workbook.ts";
import type { Cell } from "../excel/sheet-content.ts";
import { Kind } from "../records/record.ts";
import { markedWorkbook } from "../excel/marked-workbook.ts";
import { detailForSender, withoutSettings } from "./advice.ts";
import { digestOf } from "./ledger.ts";
import { cellOf, plainCells } from "./plain-cells.ts";
import { ADDED_ENDING, problemHeading, sendersHeadings } from "./returned-rows.ts";
import { readTable } from "./tables.ts";

export interface FailedRow {
  source?: RowSource;
  /** Its line or row there. */
  position: number;
  fields: Field[];
  values: JsonValue[];
  failures: Failure[];
}

/** The file of a drop folder that rows came from, wherever it has been moved. Undefined if it is gone or has changed. */
export async function findDropped({ file, label, stamp, dropped }: RowSource): Promise<ListedFile | undefined> {
  for (const path of [file!, ...dropped!.movedTo]) {
    const found = await statFile(path);
    if (found?.regular && (stampOf(found) === stamp || (await digestOf(found)).digest === dropped!.digest))
      return { ...found, label };
  }
  return undefined;
}

const LINE_CODES = ["TOO_MANY_FIELDS", "TOO_FEW_FIELDS", "STRAY_QUOTE", "TOTAL_ROW", "CELL_ERROR"];

const isOfLine = ({ field, code }: Failure) => field === undefined && LINE_CODES.includes(code);

/** By line or row, all the cells that a file has there. */
async function cellsAt(
  file: ListedFile,
  dropped: DroppedSource,
  positions: Map<number, FailedRow[]>,
): Promise<Map<number, Cell[]>> {
  const table = dropped.table!;
  const spellings = new Map(Object.entries(dropped.spellings).map(([name, each]) => [dropped.columns[name], each]));
  const columns = table.headings.map((name, at) => ({ name, type: "text" as const, at, asShown: !spellings.has(at) }));
  const makers = columns.map(({ at }) => plainCells(spellings.get(at)));
  const log = new Logger(() => {}, "nothing", "");
  const reading = {
    totals: "keep",
    otherTables: "rows",
    conventions: defaultConventions,
    batchRows: 4096,
    log,
  } as const;
  const found = new Map<number, Cell[]>();
  for await (const {
    table: { numbers, cells, kinds },
  } of readTable(file, table, columns, reading)) {
    for (const [row, number] of numbers.entries()) {
      if (!positions.has(number)) continue;
      const fault = positions
        .get(number)!
        .flatMap(({ failures }) => failures)
        .find(isOfLine);
      // Nothing shows which values of a misshapen line are in their columns, so none is read, and a long one stays whole.
      const isLong = fault?.reason === "has too many fields";
      const made = cells.map((column, at) => {
        if (isLong) return at === 0 ? fault.value! : null;
        return (fault ? cellOf : makers[at])(column.get(row) as string | null, kinds.at(at)?.[row] ?? Kind.text);
      });
      found.set(number, made);
    }
    if (found.size === positions.size) break;
  }
  return found;
}

/** `placeOf` gives the column of a field, or -1. A failure is worded with that column's heading. */
function marked(
  cells: Cell[],
  position: number,
  failures: Failure[],
  headings: string[],
  placeOf: (field: string) => number,
): MarkedRow {
  const shown = [...cells];
  const notes = new Map<number, string>();
  const problems = new Set<string>();
  for (const failure of failures) {
    const at = failure.field === undefined ? -1 : placeOf(failure.field);
    const words = describeFailure({
      ...failure,
      detail: detailForSender(failure.detail),
      field: at < 0 ? failure.field : headings[at],
    });
    // A bare number would hide what its format said, and load when it came back.
    if (at >= 0 && failure.code === "CELL_FORMAT") shown[at] = failure.value!;
    // The value of a misshapen row is its whole line, some of which no cell shows.
    const isCut =
      failure.field === undefined &&
      failure.value !== undefined &&
      !failure.message &&
      !words.includes(JSON.stringify(failure.value));
    const text = isCut ? `${words}: ${failure.value}` : words;
    if (problems.has(text)) continue;
    problems.add(text);
    const column = at < 0 ? headings.length + 1 : at;
    notes.set(column, notes.has(column) ? `${notes.get(column)}\n${text}` : text);
  }
  return { cells: [...shown, position || null, [...problems].join("; ")], notes };
}

type Content = Omit<MarkedSheet, "name">;

/** The rows as the file has them, whatever later steps have made of them. */
async function asSent(source: RowSource, rows: FailedRow[]): Promise<Content | undefined> {
  const { table, columns } = source.dropped!;
  if (!table) return asNotice(rows);
  const file = await findDropped(source);
  if (!file) return undefined;
  const headings = sendersHeadings(table);
  const byPosition = groupBy(rows, ({ position }) => position);
  const cells = await cellsAt(file, source.dropped!, byPosition);
  if (cells.size < byPosition.size) return undefined;
  const placeOf = (field: string) =>
    Object.hasOwn(columns, field) && columns[field] < headings.length ? columns[field] : -1;
  const all = [...byPosition].map(([position, same]) =>
    marked(
      cells.get(position)!.slice(0, headings.length),
      position,
      same.flatMap(({ failures }) => failures),
      headings,
      placeOf,
    ),
  );
  return { headings, rows: all };
}

const forSender = (failure: Failure) => ({ ...failure, message: failure.message && withoutSettings(failure.message) });

/** The notice of a bad file has no columns for values, so that it can never load as a row. */
function asNotice(rows: FailedRow[]): Content {
  return { headings: [], rows: rows.map(({ failures }) => marked([], 0, failures.map(forSender), [], () => -1)) };
}

/** The rows as they were when they failed. */
function asRejected(rows: FailedRow[]): Content {
  const headings = [...new Set([...new Set(rows.map(({ fields }) => fields))].flat().map(({ name }) => name))];
  const named = headings.map((name) => ({ name, type: "text" as const }));
  const all = rows.map(({ fields, values, position, failures }) => {
    const cells = headings.map((name) => {
      const at = fields.findIndex((field) => field.name === name);
      const value = values[at] ?? null;
      return value === null ? null : cellOf(String(value), isNumeric(fields[at].type) ? Kind.number : Kind.text);
    });
    return marked(cells, position, failures, headings, (field) => findField(named, field));
  });
  return { headings, rows: all };
}

/** A sheet for each file, sheet or query that the rows came from. */
export async function sheetsOf(rows: FailedRow[]): Promise<MarkedSheet[]> {
  const sheets: MarkedSheet[] = [];
  for (const [source, own] of groupBy(rows, (row) => row.source)) {
    own.sort((one, other) => one.position - other.position);
    const { headings, rows: all } = (source?.dropped && (await asSent(source, own))) ?? asRejected(own);
    const name = source?.dropped?.table?.sheet ?? basename(source?.label ?? "Rows");
    const problem = problemHeading(source?.dropped?.table && source.dropped.digest);
    sheets.push({
      name,
      headings: [...headings, source?.unit === "line" ? "From line" : "From row", problem],
      rows: all,
    });
  }
  return sheets;
}

/** A workbook of some rows, and where it goes. */
export interface SenderWorkbook {
  path: Location;
  bytes: Buffer;
  rows: number;
}

/** A workbook for each file. If another has its name it gets the next free number, so none is replaced except by its like. */
export async function* bySender(rows: FailedRow[], folder: Location): AsyncGenerator<SenderWorkbook> {
  const taken = new Set<string>();
  async function isFree(path: Location, bytes: Buffer): Promise<boolean> {
    if (taken.has(nameKey(path))) return false;
    const file = await statFile(path);
    return !file || (file.size === bytes.length && bytes.equals(await buffer(readChunks(file))));
  }
  for (const [key, own] of groupBy(rows, ({ source }) => source?.file ?? source?.label ?? "rows")) {
    const { source } = own[0];
    const sheet = source?.dropped?.table?.sheet;
    const name = source?.dropped ? source.label.replace(` (${sheet})`, "") : basename(key).replace(/[<>:"\\|?*]/g, "_");
    const stem = `${name.replace(ADDED_ENDING, "")}-rejected`;
    const bytes = await buffer(await markedWorkbook(await sheetsOf(own)));
    let path = inFolder(folder, `${stem}.xlsx`);
    for (let count = 2; !(await isFree(path, bytes)); count++) path = inFolder(folder, `${stem}-${count}.xlsx`);
    taken.add(nameKey(path));
    yield { path, bytes, rows: own.length };
  }
}
