import { decodeChunks } from "../records/documents.ts";
import type { RawRecord } from "../records/record.ts";
import { Kind } from "../records/record.ts";
import type { Attributes } from "../xml/parse-xml.ts";
import { parseWholeXml, parseXml } from "../xml/parse-xml.ts";
import type { ZipEntry } from "../../files/zip.ts";
import type { CellFormat, Merge, Workbook } from "./cell-values.ts";
import { cellFormats, clockText, MOST_COLUMNS, MOST_ROWS, putNumber, sumsOwnColumn } from "./cell-values.ts";
import { formatShowing } from "./number-formats.ts";

const MOST_SPACES = 32_767;
const isCell = (name: string) => name === "table:table-cell" || name === "table:covered-table-cell";
/** Comments and drawings hold paragraphs that are not the cell's. */
const isAside = (name: string) => name === "office:annotation" || name.startsWith("draw:");
const times = (count: string | undefined) => Math.max(1, Math.floor(Number(count)) || 1);

function putCell(
  row: RawRecord,
  column: number,
  cell: Attributes,
  text: string | undefined,
  formatOf: (code: string) => CellFormat,
): void {
  const type = cell["office:value-type"];
  const put = (value: string | undefined, kind: Kind) => void ([row.cells[column], row.kinds[column]] = [value, kind]);
  const span = /^PT(\d+)H(\d+)M([\d.]+)S$/.exec(cell["office:time-value"] ?? "");
  const number = cell["office:value"];
  row.hasSumFormula ||= sumsOwnColumn(cell["table:formula"] ?? "", column);
  if (cell["calcext:value-type"] === "error") put(text, Kind.error);
  else if (type === "date") put(cell["office:date-value"]?.replace(/T00:00:00(\.0+)?$/, ""), Kind.time);
  else if (type === "boolean") put(cell["office:boolean-value"], Kind.boolean);
  else if (span) put(clockText(Math.round(((+span[1] * 60 + +span[2]) * 60 + +span[3]) * 1000)), Kind.clock);
  else if (type === "string" || number === undefined) put(cell["office:string-value"] ?? text, Kind.text);
  else putNumber(row, column, number, formatOf(formatShowing(text ?? "", cell["office:currency"])), false);
}

export async function openOds(content: ZipEntry, close: () => Promise<void>): Promise<Workbook> {
  const textOf = () => decodeChunks(content.chunks, content.name);
  const sheets: Workbook["sheets"] = [];
  const hiddenStyles = new Set<string>();
  const formatOf = cellFormats();
  const merges: Merge[][] = [];
  let style = "";
  const place = { row: 0, nextRow: 1, column: 0 };
  await parseWholeXml(textOf(), {
    open(name, attributes) {
      if (name === "style:style") style = attributes["style:name"];
      if (name === "style:table-properties" && attributes["table:display"] === "false") hiddenStyles.add(style);
      if (name === "table:table") {
        sheets.push({ name: attributes["table:name"] ?? "", hidden: hiddenStyles.has(attributes["table:style-name"]) });
        merges.push([]);
        place.nextRow = 1;
      } else if (name === "table:table-row") {
        [place.row, place.column] = [place.nextRow, 0];
        place.nextRow += times(attributes["table:number-rows-repeated"]);
      } else if (isCell(name)) {
        const bottom = place.row + times(attributes["table:number-rows-spanned"]) - 1;
        if (bottom > place.row) merges.at(-1)?.push({ column: place.column, top: place.row, bottom });
        place.column += times(attributes["table:number-columns-repeated"]);
      }
    },
  });

  async function* rows(wanted: number): AsyncGenerator<RawRecord[]> {
    const done: [row: RawRecord, repeats: number][] = [];
    let row: RawRecord = { number: 0, cells: [], kinds: [] };
    let sheet = -1;
    let next = 1;
    let repeats = 1;
    let column = 0;
    let asides = 0;
    let inParagraph = false;
    let cell: Attributes = {};
    let text: string | undefined;
    const reading = parseXml(textOf(), {
      open(name, attributes) {
        if (name === "table:table") sheet++;
        if (isAside(name)) asides++;
        if (sheet !== wanted || asides > 0) return;
        if (name === "table:table-row") {
          row = { number: next, cells: [], kinds: [] };
          column = 0;
          next += repeats = times(attributes["table:number-rows-repeated"]);
        } else if (isCell(name)) [cell, text] = [attributes, undefined];
        else if (name === "text:p") [text, inParagraph] = [text === undefined ? "" : `${text}\n`, true];
        else if (name === "text:s") text += " ".repeat(Math.min(times(attributes["text:c"]), MOST_SPACES));
        else if (name === "text:tab") text += "\t";
        else if (name === "text:line-break") text += "\n";
      },
      text(more) {
        if (inParagraph && asides === 0) text += more;
      },
      close(name) {
        if (isAside(name)) asides--;
        if (sheet !== wanted || asides > 0) return;
        if (name === "text:p") inParagraph = false;
        else if (name === "table:table-row" && row.cells.length > 0) {
          if (next > MOST_ROWS * 16) throw new Error(`row ${row.number} is repeated past the end of the sheet`);
          done.push([row, repeats]);
        } else if (isCell(name)) {
          const end = column + times(cell["table:number-columns-repeated"]);
          const filled = text !== undefined || cell["office:value-type"] !== undefined;
          if (filled && end > MOST_COLUMNS) throw new Error(`row ${row.number} has a cell outside the sheet`);
          for (; filled && column < end; column++) putCell(row, column, cell, text, formatOf);
          column = end;
        }
      },
    });
    for await (const _ of reading) {
      const some: RawRecord[] = [];
      for (const [each, count] of done.splice(0)) {
        for (let index = 0; index < count; index++)
          if (some.push({ ...each, number: each.number + index }) > 4096) yield some.splice(0);
      }
      yield some;
      if (sheet > wanted) return;
    }
  }

  return {
    sheets,
    rows,
    merges: async (sheet) => merges[sheet],
    progress: () => Math.max(0, Math.min(1, content.progress() - 1)),
    close,
  };
}
