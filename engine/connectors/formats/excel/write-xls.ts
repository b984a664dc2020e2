import { sameName } from "../../../../shared/names.ts";
import type { FileInfo } from "../../../sdk/file-system.ts";
import { readBytes } from "../../file-systems/file-systems.ts";
import type { SheetCell, SheetContent } from "./sheet-content.ts";
import { allFormats, areaOf, checkRowLimit, noModel, ownStyles, uncopiable } from "./sheet-content.ts";
import {
  AFTER_FORMULA,
  BIFF8,
  blankWorkbook,
  fontRecord,
  formatRecord,
  IN_ROWS,
  kindOf,
  readRecords,
  RECORD,
  record,
  sheetName,
  sheetRecord,
  startRecord,
  stringRecords,
  styleRecord,
} from "./xls-records.ts";
import { FIRST_OWN_FORMAT } from "./xlsx-parts.ts";
import { overCells } from "./xls-cells.ts";

export const XLS_ROWS = 65_536;
export const XLS_COLUMNS = 256;
const USUAL_STYLE = 15;

const ofKind = (records: Buffer[], kind: number) => records.filter((each) => kindOf(each) === kind);
const lastOf = (records: Buffer[], ...kinds: number[]) => records.findLastIndex((each) => kinds.includes(kindOf(each)));
const lengthOf = (records: Buffer[]) => records.reduce((bytes, each) => bytes + each.length, 0);

/** The position of a record among those of its kind. If it is new, it goes after them, or else after those of `before`. */
function positionOf(book: Buffer[], wanted: Buffer, ...before: number[]): number {
  const others = ofKind(book, kindOf(wanted));
  const known = others.findIndex((each) => each.equals(wanted));
  if (known < 0) book.splice(lastOf(book, kindOf(wanted), ...before) + 1, 0, wanted);
  return known < 0 ? others.length : known;
}

function addStyles(book: Buffer[], formats: (string | undefined)[]) {
  function formatId(code: string): number {
    const ids = ofKind(book, RECORD.format).map((each) => each.readUInt16LE(4));
    const known = ofKind(book, RECORD.format).findIndex((each, index) => each.equals(formatRecord(ids[index], code)));
    const id = ids[known] ?? Math.max(FIRST_OWN_FORMAT - 1, ...ids) + 1;
    positionOf(book, formatRecord(id, code), RECORD.font);
    return id;
  }
  const bold = positionOf(book, fontRecord(700));
  return {
    // No font has the number 4.
    header: positionOf(book, styleRecord(bold < 4 ? bold : bold + 1, 0)),
    columns: formats.map((format) => (format ? positionOf(book, styleRecord(0, formatId(format))) : USUAL_STYLE)),
  };
}

function cellRecords(
  columns: (readonly SheetCell[])[],
  firstRow: number,
  firstColumn: number,
  styles: number[],
  ownStyle: (decimals: number) => number,
  numberOf: (text: string) => number,
): Buffer {
  const rows = columns[0]?.length ?? 0;
  const out = Buffer.alloc(rows * columns.length * 18);
  let at = 0;
  for (let row = 0; row < rows; row++) {
    for (let index = 0; index < columns.length; index++) {
      const given = columns[index][row];
      if (given === null) continue;
      const cell = typeof given === "object" ? given.value : given;
      const style = typeof given === "object" ? ownStyle(given.decimals) : styles[index];
      const [kind, size] =
        typeof cell === "number"
          ? [RECORD.numberCell, 14]
          : typeof cell === "string"
            ? [RECORD.textCell, 10]
            : [RECORD.booleanCell, 8];
      for (const word of [kind, size, firstRow + row, firstColumn + index, style]) at = out.writeUInt16LE(word, at);
      if (typeof cell === "number") at = out.writeDoubleLE(cell, at);
      else at = typeof cell === "string" ? out.writeUInt32LE(numberOf(cell), at) : out.writeUInt16LE(Number(cell), at);
    }
  }
  return out.subarray(0, at);
}

const blankSheet = ({ widths, firstColumn }: SheetContent, selected: boolean) => [
  startRecord(0x10),
  ...widths.map((width, index) =>
    record(RECORD.columnWidth, firstColumn + index, firstColumn + index, width * 256, USUAL_STYLE, 0, 0),
  ),
  record(RECORD.size, 0, 0, 0, 0, 0, 0, 0),
  record(RECORD.sheetWindow, selected ? 0x6b6 : 0xb6, 0, 0, 64, 0, 0, 0, 0, 0),
  record(RECORD.end),
];

/** Adds the content's cells to a sheet, and what they need to the workbook's own records. */
function fillSheet(book: Buffer[], sheet: Buffer[], content: SheetContent): void {
  const styles = addStyles(book, allFormats(content));
  const [table] = ofKind(book, RECORD.strings);
  const [size] = ofKind(sheet, RECORD.size);
  if (!table || !size) throw new Error("it is laid out in an unusual way. Save it from Excel first");
  const texts = new Map<string, number>();
  let uses = 0;
  function numberOf(text: string): number {
    uses++;
    if (!texts.has(text)) texts.set(text, table.readUInt32LE(8) + texts.size);
    return texts.get(text)!;
  }
  const window = sheet.findIndex((each) => kindOf(each) === RECORD.sheetWindow);
  const chart = sheet.findIndex((each, index) => index > 0 && kindOf(each) === RECORD.start);
  const own = sheet.slice(0, chart > 0 ? Math.min(chart, window) : window);
  const used = own.reduce(
    (rows, each) => (IN_ROWS.has(kindOf(each)) ? Math.max(rows, each.readUInt16LE(4) + 1) : rows),
    0,
  );
  const last = content.overwrite ? 0 : used;
  const headings = last > content.firstRow ? undefined : content.headings;
  let next = Math.max(last, content.firstRow);
  checkRowLimit(next + Number(!!headings) + content.rows, XLS_ROWS);
  const cells: Buffer[] = [];
  function add(columns: (readonly SheetCell[])[], chosen: number[]): void {
    cells.push(cellRecords(columns, next, content.firstColumn, chosen, ownStyles(content, styles.columns), numberOf));
    next += columns[0]?.length ?? 0;
  }
  if (headings)
    add(
      headings.map((heading) => [heading]),
      headings.map(() => styles.header),
    );
  for (const columns of content.cells(ofKind(book, RECORD.from1904)[0]?.[4] === 1)) add(columns, styles.columns);

  let end = lastOf(own, RECORD.size, ...IN_ROWS) + 1;
  while (AFTER_FORMULA.has(kindOf(sheet[end]))) end++;
  if (content.overwrite && used > 0) {
    const start = sheet.indexOf(size) + 1;
    const givesWay = (style: number) => content.keepStyles || style === USUAL_STYLE || style === styles.header;
    const merged = overCells(sheet.slice(start, end), Buffer.concat(cells), areaOf(content), givesWay);
    sheet.splice(start, end - start, Buffer.concat(merged));
  } else sheet.splice(end, 0, Buffer.concat(cells));
  size.writeUInt32LE(Math.min(size.readUInt32LE(4), content.firstRow), 4);
  size.writeUInt16LE(Math.min(size.readUInt16LE(12), content.firstColumn), 12);
  size.writeUInt32LE(Math.max(used, next), 8);
  size.writeUInt16LE(Math.max(size.readUInt16LE(14), content.firstColumn + content.formats.length), 14);

  let after = book.indexOf(table) + 1;
  while (kindOf(book[after]) === RECORD.continued) after++;
  const added = stringRecords(texts.keys());
  const wasEmpty = table.readUInt32LE(8) === 0;
  table.writeUInt32LE(table.readUInt32LE(4) + uses, 4);
  table.writeUInt32LE(table.readUInt32LE(8) + texts.size, 8);
  // Some readers expect the first text in the table's own record.
  if (wasEmpty && added.length > 0)
    book[book.indexOf(table)] = record(RECORD.strings, table.subarray(4, 12), added.shift()!.subarray(4));
  book.splice(after, 0, ...added);
}

interface Sheet {
  entry: Buffer;
  records: Buffer[];
}

/** The bits of a sheet's window that say it is selected, and in front. */
const SELECTED = 0x600;

function select({ records }: Sheet, isSelected: boolean): void {
  const [window] = ofKind(records, RECORD.sheetWindow);
  window?.writeUInt16LE((window.readUInt16LE(4) & ~SELECTED) | (isSelected ? SELECTED : 0), 4);
}

function showSheet(book: Buffer[], sheets: Sheet[], shown: Sheet): void {
  for (const sheet of sheets) select(sheet, sheet === shown);
  ofKind(book, RECORD.bookWindow)[0]?.writeUInt16LE(sheets.indexOf(shown), 14);
}

/** A sheet's own entry, with a copy of its records. */
function copiedSheet(sheets: Sheet[], name: string): Sheet {
  const model = sheets.find(({ entry }) => sameName(sheetName(entry), name));
  if (!model) throw noModel(name);
  if (ofKind(model.records, RECORD.object).length > 0) throw uncopiable(name);
  // A drawing with no objects in it has a number that no other sheet may have.
  const kept = model.records.filter((each) => kindOf(each) !== RECORD.drawing);
  const copy = { ...model, records: kept.map((each) => Buffer.from(each)) };
  select(copy, false);
  return copy;
}

/** As `writeXlsx`. The file is put together in memory, which the format's 65,536 rows keep in bounds. */
export async function* writeXls(content: SheetContent, base: FileInfo | undefined): AsyncGenerator<Buffer> {
  const { default: compound } = await import("cfb");
  const container = base ? compound.parse(await readBytes(base)) : compound.utils.cfb_new();
  const stream = base
    ? Buffer.from(compound.find(container, "/Workbook")?.content ?? [])
    : Buffer.concat(blankWorkbook());
  if (stream.length < 6 || stream.readUInt16LE(4) !== BIFF8)
    throw new Error("it is not in the format of Excel 97 to 2003");
  const book = readRecords(stream, 0);
  if (ofKind(book, RECORD.password).length > 0) throw new Error("it is protected by a password");
  const sheets = ofKind(book, RECORD.sheet).map((entry) => ({
    entry,
    records: readRecords(stream, entry.readUInt32LE(4)),
  }));

  let sheet = sheets.find(({ entry }) => sameName(sheetName(entry), content.name));
  const model = sheet && content.append ? undefined : content.model;
  const copy = model && copiedSheet(sheets, model.name);
  if (!sheet) {
    sheet = { entry: sheetRecord(content.name), records: copy?.records ?? blankSheet(content, sheets.length === 0) };
    sheets.push(sheet);
    positionOf(book, sheet.entry, RECORD.namedStyle);
  } else if (!content.append) sheet.records = copy?.records ?? blankSheet(content, sheets.length === 1);
  if (copy && model.hide && copy.entry !== sheet.entry) {
    copy.entry[8] = 1;
    showSheet(book, sheets, sheet);
  }
  fillSheet(book, sheet.records, copy ? { ...content, overwrite: true } : content);

  let offset = lengthOf(book);
  for (const { entry, records } of sheets) {
    entry.writeUInt32LE(offset, 4);
    offset += lengthOf(records);
  }
  compound.utils.cfb_add(container, "/Workbook", Buffer.concat([book, ...sheets.map(({ records }) => records)].flat()));
  yield Buffer.from(compound.write(container, { type: "buffer" }) as Uint8Array);
}
