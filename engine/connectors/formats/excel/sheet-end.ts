/* Where a sheet of an xlsx workbook ends, and what lies there: rows that are only formatted, and Excel's tables. */
import { parseWholeXml } from "../xml/parse-xml.ts";

const lastRowOf = (range: string) => Number(/\d+$/.exec(range)?.[0] ?? 0);

/** The last row that has a value, a formula or merged cells. */
export async function lastUsedRow(sheet: AsyncIterable<string>): Promise<number> {
  let row = 0;
  let last = 0;
  await parseWholeXml(sheet, {
    open(name, { r, ref }) {
      if (name === "row") row = r ? Number(r) : row + 1;
      // A row without a number could not be found again to be replaced.
      if (name === "v" || name === "is" || name === "f" || (name === "row" && !r)) last = row;
      if (name === "mergeCell") last = Math.max(last, lastRowOf(ref ?? ""));
    },
  });
  return last;
}

const numberOf = (element: string) => Number(/^<row\b[^>]*?\sr="(\d+)"/.exec(element)?.[1] ?? 0);
const rowElements = (xml: string) => xml.split(/(?=<row[\s/>])/).filter((each) => each.startsWith("<row"));

/** Where the first row after `last` starts in some of a sheet's XML; -1 if it has none. */
export function startOfRowsAfter(xml: string, last: number): number {
  for (const { 0: tag, index } of xml.matchAll(/<row\b[^>]*>/g)) if (last === 0 || numberOf(tag) > last) return index;
  return -1;
}

type GivesWay = (style: number) => boolean;

const cellsIn = (row: string) =>
  new Map(
    Array.from(row.matchAll(/<c\s(?:[^>]*?\s)?r="([A-Z]+)\d+"[^>]*?(?:\/>|>[^]*?<\/c>)/g), ([cell, at]) => [at, cell]),
  );

/** A new row with the height and the cells' styles of the empty one in its place, but for styles of its own that must not give way. */
function inFormatsOf(empty: string, row: string, givesWay: GivesWay): string {
  const cells = cellsIn(empty);
  for (const [column, cell] of cellsIn(row)) {
    const style = /\ss="\d+"/.exec(cells.get(column) ?? "")?.[0] ?? "";
    const [start, address, own] = /^(<c r="\w+")(?: s="(\d+)")?/.exec(cell)!;
    cells.set(column, style && (!own || givesWay(Number(own))) ? address + style + cell.slice(start.length) : cell);
  }
  const inOrder = [...cells].sort(([one], [other]) => one.length - other.length || (one < other ? -1 : 1));
  const tag = /^<row[^>]*?(?=\/?>)/.exec(empty)![0].replace(/\s(spans|hidden)="[^"]*"/g, "");
  return `${tag}>${inOrder.map(([, cell]) => cell).join("")}</row>`;
}

/** New rows laid over the empty ones that end a sheet. Both are XML. */
export function* overEmptyRows(emptyRows: string, rows: Iterable<string>, givesWay: GivesWay): Generator<string> {
  const empties = rowElements(emptyRows).reverse();
  function placed(row: string): string {
    let above = "";
    while (empties.length > 0 && numberOf(empties.at(-1)!) < numberOf(row)) above += empties.pop();
    return (
      above + (numberOf(empties.at(-1) ?? "") === numberOf(row) ? inFormatsOf(empties.pop()!, row, givesWay) : row)
    );
  }
  for (const some of rows) yield empties.length === 0 ? some : rowElements(some).map(placed).join("");
  yield empties.reverse().join("");
}

/** The XML of a table, grown to the row `end` if it reaches the row `last` in the given column, and has no row of totals. */
export function grownTable(xml: string, last: number, end: number, column: string): string {
  const [, from, top, to, bottom] = /<table\b[^>]*?\sref="([A-Z]+)(\d+):([A-Z]+)(\d+)"/.exec(xml) ?? [];
  if (!from) return xml;
  const [left, own, right] = [from, column, to].map((letters) => letters.padStart(3));
  const isBelow = Number(top) <= last && Number(bottom) >= last && Number(bottom) < end && left <= own && own <= right;
  if (!isBelow || /\stotalsRowCount="[1-9]/.test(xml)) return xml;
  return xml.replaceAll(`ref="${from}${top}:${to}${bottom}"`, `ref="${from}${top}:${to}${end}"`);
}
