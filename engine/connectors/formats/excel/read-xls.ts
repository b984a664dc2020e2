import type { CellObject } from "@e965/xlsx";
import type { FileInfo } from "../../../sdk/file-system.ts";
import { readBytes } from "../../file-systems/file-systems.ts";
import { declaredEncoding, decodeText } from "../../files/encoding.ts";
import type { RawRecord } from "../records/record.ts";
import { Kind } from "../records/record.ts";
import type { Workbook } from "./cell-values.ts";
import { cellFormats, putNumber } from "./cell-values.ts";

/** These formats cannot be streamed, so the whole file is held in memory. */
const MOST_BYTES = 2 ** 28;

const markupOf = (bytes: Buffer) =>
  decodeText(bytes, "its text", declaredEncoding(bytes), "Save it as xlsx").trimStart();

/** Opens xls and xlsb files, and the web pages and XML that some programs save as xls. */
export async function openXls(file: FileInfo, isMarkup = false): Promise<Workbook> {
  if (file.size > MOST_BYTES)
    throw new Error(`it is over ${MOST_BYTES / 2 ** 20} MB, the limit for this format. Save it as xlsx`);
  const library = await import("@e965/xlsx");
  const bytes = await readBytes(file);
  const book = library.read(isMarkup ? markupOf(bytes) : bytes, {
    type: isMarkup ? "string" : "buffer",
    dense: true,
    raw: true,
    cellNF: true,
    cellText: false,
    cellFormula: false,
    cellHTML: false,
  });
  const from1904 = Boolean(book.Workbook?.WBProps?.date1904);
  const formatOf = cellFormats();
  let progress = 0;

  function put(row: RawRecord, column: number, { t: type, v: value, z: format = "" }: CellObject): void {
    if (value === undefined || type === "z") return;
    if (type === "n") return putNumber(row, column, String(value), formatOf(String(format)), from1904);
    if (value instanceof Date) row.cells[column] = value.toISOString().replace(/(T00:00:00)?(\.000)?Z$/, "");
    else row.cells[column] = type === "e" ? library.utils.format_cell({ t: type, v: value }) : String(value);
    row.kinds[column] = { b: Kind.boolean, e: Kind.error, d: Kind.time, s: Kind.text }[type];
  }

  return {
    sheets: book.SheetNames.map((name, index) => ({ name, hidden: Boolean(book.Workbook?.Sheets?.[index]?.Hidden) })),
    untyped: isMarkup && !/<(\w+:)?Workbook\b/.test(bytes.toString("latin1", 0, 4096)),
    *rows(sheet) {
      const data = book.Sheets[book.SheetNames[sheet]]?.["!data"];
      if (!data) throw new Error(`its sheet ${book.SheetNames[sheet]} is damaged`);
      const some: RawRecord[] = [];
      for (const [index, cells] of data.entries()) {
        const row: RawRecord = { number: index + 1, cells: [], kinds: [] };
        cells?.forEach((cell, column) => cell && put(row, column, cell));
        progress = index / data.length;
        if (some.push(row) >= 4096) yield some.splice(0);
      }
      yield some;
    },
    merges: async (sheet) =>
      (book.Sheets[book.SheetNames[sheet]]["!merges"] ?? []).map(({ s, e }) => ({
        column: s.c,
        top: s.r + 1,
        bottom: e.r + 1,
      })),
    progress: () => progress,
    close() {},
  };
}
