import { posix } from "node:path";
import { Readable } from "node:stream";
import { sameName } from "../../../../shared/names.ts";
import type { FileInfo } from "../../../sdk/file-system.ts";
import { escapeAttribute, escapeText, UNFIT_FOR_XML } from "../xml/parse-xml.ts";
import type { ZipEntry } from "../../files/zip.ts";
import { openZip } from "../../files/zip.ts";
import { columnLetters, MOST_ROWS } from "./cell-values.ts";
import { readPackage } from "./read-xlsx.ts";
import type { SheetCell, SheetContent } from "./sheet-content.ts";
import { allFormats, areaOf, checkRowLimit, noModel, ownStyles, uncopiable } from "./sheet-content.ts";
import { addStyles, BLANK_PARTS, LINK_TYPES, MAIN_NAMESPACE, PART_TYPES } from "./xlsx-parts.ts";
import { grownTable, lastUsedRow, overEmptyRows, startOfRowsAfter } from "./sheet-end.ts";
import { withoutValues } from "./xlsx-cells.ts";

const UNFIT = new RegExp(`${UNFIT_FOR_XML.source}|_(?=x[\\da-fA-F]{4}_)`, "g");
const SPECIAL = new RegExp(`${UNFIT.source}|[&<>\\r]|^\\s|\\s$|\\n`);

export function textElement(text: string): string {
  if (!SPECIAL.test(text)) return `<t>${text}</t>`;
  const fit = text.replace(UNFIT, (each) => `_x${each.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`);
  return `<t xml:space="preserve">${escapeText(fit)}</t>`;
}

/** Text is always an inline string, which Excel never takes for a formula. */
function rowsXml(
  columns: (readonly SheetCell[])[],
  first: number,
  letters: string[],
  styles: number[],
  ownStyle: (decimals: number) => number,
): string {
  const starts = letters.map((letter) => `<c r="${letter}`);
  const styled = styles.map((style) => (style ? ` s="${style}"` : ""));
  let xml = "";
  for (let row = 0; row < (columns[0]?.length ?? 0); row++) {
    const number = `${first + row}"`;
    xml += `<row r="${number}>`;
    for (let index = 0; index < columns.length; index++) {
      const cell = columns[index][row];
      if (typeof cell === "number") xml += `${starts[index]}${number}${styled[index]}><v>${cell}</v></c>`;
      else if (typeof cell === "string")
        xml += `${starts[index]}${number}${styled[index]} t="inlineStr"><is>${textElement(cell)}</is></c>`;
      else if (typeof cell === "boolean")
        xml += `${starts[index]}${number}${styled[index]} t="b"><v>${Number(cell)}</v></c>`;
      else if (cell) xml += `${starts[index]}${number} s="${ownStyle(cell.decimals)}"><v>${cell.value}</v></c>`;
    }
    xml += "</row>";
  }
  return xml;
}

function blankSheet({ widths, firstColumn, firstRow, headings }: SheetContent): string {
  const columns = widths.map(
    (width, index) =>
      `<col min="${firstColumn + index + 1}" max="${firstColumn + index + 1}" width="${width}" customWidth="1"/>`,
  );
  const frozen = `<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>`;
  return `<worksheet xmlns="${MAIN_NAMESPACE}">${headings && firstRow === 0 ? frozen : ""}${columns.length > 0 ? `<cols>${columns.join("")}</cols>` : ""}<sheetData/></worksheet>`;
}

/** A sheet's XML with what `over` makes of its rows after row `last`, and without the note of its size. */
async function* withRows(
  sheet: AsyncIterable<string> | string[],
  last: number,
  over: (emptyRows: string) => Iterable<string>,
): AsyncGenerator<string> {
  let held = "";
  let emptyRows = "";
  let done = false;
  for await (const chunk of sheet) {
    held = (held + chunk).replace(/<dimension [^>]*\/>/, "").replace(/<sheetData\s*\/>/, "<sheetData></sheetData>");
    const end: number = done ? -1 : held.indexOf("</sheetData>");
    const cut = end >= 0 ? end : Math.max(0, held.lastIndexOf("<"));
    const whole = held.slice(0, cut);
    const empty = done ? -1 : emptyRows ? 0 : startOfRowsAfter(whole, last);
    if (empty !== 0) yield empty < 0 ? whole : whole.slice(0, empty);
    if (empty >= 0) emptyRows += whole.slice(empty);
    held = held.slice(cut);
    if (end >= 0) yield* over(emptyRows);
    done ||= end >= 0;
  }
  if (!done) throw new Error("that sheet is not one that rows can be added to");
  yield held;
}

/** A workbook's XML with one sheet hidden, and the sheet at the position `shown` in front. */
const withSheetHidden = (xml: string, id: number, shown: number) =>
  xml
    .replace(new RegExp(`<sheet\\s[^>]*sheetId="${id}"[^>]*>`), (tag) =>
      tag.replace(/\sstate="\w+"/, "").replace("<sheet", '<sheet state="hidden"'),
    )
    .replace(/\sactiveTab="\d+"/, "")
    .replace(/<workbookView\b/, `$& activeTab="${shown}"`);

const entryOf = (name: string, text: string): ZipEntry => ({
  name,
  chunks: { [Symbol.asyncIterator]: () => Readable.from([Buffer.from(text)])[Symbol.asyncIterator]() },
  progress: () => 0,
});

/** Packs the parts of a workbook. */
export async function zipped(
  parts: Iterable<[string, AsyncIterable<Buffer | string> | Iterable<string>]>,
  mtime = new Date(),
): Promise<Readable> {
  const packed = new (await import("yazl")).ZipFile();
  const output = packed.outputStream as Readable;
  packed.on("error", (error: Error) => output.destroy(error));
  for (const [name, chunks] of parts) {
    const stream = Readable.from(chunks, { objectMode: false, highWaterMark: 2 ** 22 }).on("error", (error) =>
      output.destroy(error),
    );
    packed.addReadStream(stream, name, { compressionLevel: 2, mtime });
  }
  packed.end();
  return output;
}

/** The bytes of the workbook at `base`, or of a new one, with the content on its sheet. All else in it stays as it is. */
export async function* writeXlsx(content: SheetContent, base: FileInfo | undefined): AsyncGenerator<Buffer> {
  const zip = base ? await openZip(base) : undefined;
  try {
    const entries = zip?.entries ?? Object.entries(BLANK_PARTS).map(([name, text]) => entryOf(name, text));
    const book = await readPackage(entries);
    const parts = new Map<string, AsyncIterable<Buffer | string> | string[]>(
      entries.map(({ name, chunks }) => [name, chunks]),
    );
    async function edit(part: string, change: (xml: string) => string): Promise<void> {
      let xml = "";
      for await (const chunk of Array.isArray(parts.get(part)) ? (parts.get(part) as string[]) : book.textOf(part))
        xml += chunk;
      parts.set(part, [change(xml)]);
    }
    const insert = (part: string, parent: string, element: string) =>
      edit(part, (xml) => {
        if (!xml.includes(`</${parent}>`))
          throw new Error("it is laid out in an unusual way. Save it from Excel first");
        return xml.replace(`</${parent}>`, (end) => element + end);
      });

    const existing = book.sheets.find(({ name }) => sameName(name, content.name));
    let id = Math.max(0, ...book.sheets.map((sheet) => sheet.id)) + 1;
    const folder = posix.dirname(book.main);
    while (parts.has(`${folder}/worksheets/sheet${id}.xml`)) id++;
    const part = existing?.part ?? `${folder}/worksheets/sheet${id}.xml`;
    if (!existing) {
      await insert(
        book.main,
        "sheets",
        `<sheet xmlns:r="${LINK_TYPES}" name="${escapeAttribute(content.name)}" sheetId="${id}" r:id="sheet${id}"/>`,
      );
      await insert(
        book.linksPart(book.main),
        "Relationships",
        `<Relationship Id="sheet${id}" Type="${LINK_TYPES}/worksheet" Target="worksheets/sheet${id}.xml"/>`,
      );
      await insert(
        "[Content_Types].xml",
        "Types",
        `<Override PartName="/${part}" ContentType="${PART_TYPES}.worksheet+xml"/>`,
      );
    }
    // Formulas on other sheets may use these cells. Excel works them out again, and their order too.
    await edit(book.main, (xml) => xml.replace(/<calcPr(?![^>]*fullCalcOnLoad)/, '<calcPr fullCalcOnLoad="1"'));
    if (parts.delete(book.partOf("calcChain") ?? "")) {
      for (const list of [book.linksPart(book.main), "[Content_Types].xml"])
        await edit(list, (xml) => xml.replace(/<[^<>]*calcChain[^<>]*>/g, ""));
    }
    let styles = { header: 0, columns: [0] };
    await edit(book.partOf("styles") ?? "xl/styles.xml", (xml) => {
      const added = addStyles(xml, allFormats(content));
      styles = added;
      return added.xml;
    });

    const appends = existing !== undefined && content.append;
    const model = appends ? undefined : content.model;
    const copied = model && book.sheets.find(({ name }) => sameName(name, model.name));
    if (model && !copied) throw noModel(model.name);
    const source = appends ? part : copied?.part;
    const overwrites = content.overwrite || copied !== undefined;
    const used = source ? await lastUsedRow(book.textOf(source)) : 0;
    const last = overwrites ? 0 : used;
    if (source !== part) {
      parts.delete(book.linksPart(part));
      if (copied && parts.has(book.linksPart(copied.part))) {
        const links = await book.linksOf(copied.part);
        if (links.some(({ type }) => type !== "hyperlink" && type !== "printerSettings")) throw uncopiable(copied.name);
        parts.set(book.linksPart(part), book.textOf(book.linksPart(copied.part)));
      }
      if (copied && model.hide) {
        const shown = existing ? book.sheets.indexOf(existing) : book.sheets.length;
        await edit(book.main, (xml) => withSheetHidden(xml, copied.id, shown));
      }
      if (copied) await edit(copied.part, (xml) => xml.replace(/\stabSelected="\w+"/, ""));
    }
    const headings = last > content.firstRow ? undefined : content.headings;
    const letters = content.formats.map((_, index) => columnLetters(content.firstColumn + index));
    let next = Math.max(last, content.firstRow) + 1;
    const end = next - 1 + Number(!!headings) + content.rows;
    checkRowLimit(end, MOST_ROWS);
    for (const link of source === part && parts.has(book.linksPart(part)) ? await book.linksOf(part) : [])
      if (link.type === "table") await edit(link.part, (xml) => grownTable(xml, used, end, letters[0]));
    const ownStyle = ownStyles(content, styles.columns);
    function* rows() {
      if (headings)
        yield rowsXml(
          headings.map((heading) => [heading]),
          next++,
          letters,
          letters.map(() => styles.header),
          ownStyle,
        );
      for (const columns of content.cells(book.from1904)) {
        yield rowsXml(columns, next, letters, styles.columns, ownStyle);
        next += columns[0]?.length ?? 0;
      }
    }
    const givesWay = (style: number) => content.keepStyles || (overwrites && style === styles.header);
    const over = (old: string) =>
      overEmptyRows(overwrites ? withoutValues(old, areaOf(content)) : old, rows(), givesWay);
    const start =
      source === part ? book.textOf(part) : source ? (parts.get(source) as string[]) : [blankSheet(content)];
    parts.set(part, withRows(start, last, over));

    yield* await zipped(parts);
  } finally {
    await zip?.close();
  }
}
