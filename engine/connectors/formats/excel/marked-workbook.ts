// A workbook whose bad cells are coloured, and explained by notes.
import type { Readable } from "node:stream";
import { sameName } from "../../../../shared/names.ts";
import { escapeAttribute } from "../xml/parse-xml.ts";
import { columnLetters, MOST_ROWS } from "./cell-values.ts";
import type { Cell } from "./sheet-content.ts";
import { textElement, zipped } from "./write-xlsx.ts";
import { BLANK_PARTS, LINK_TYPES, MAIN_NAMESPACE, PART_TYPES } from "./xlsx-parts.ts";

export interface MarkedRow {
  cells: Cell[];
  /** By column, what is wrong with its cell. */
  notes: Map<number, string>;
}

export interface MarkedSheet {
  name: string;
  headings: string[];
  rows: MarkedRow[];
}

/** Excel takes minutes to open many more. Further cells are only coloured. */
const MOST_NOTES = 10_000;
/** The parts all have this time, so that the same rows give the same bytes. */
const FIXED_TIME = new Date(2000, 0, 1);
const LONGEST_TEXT = 32_767;
const [PLAIN, HEADER, BAD] = [0, 1, 2];

const STYLES = BLANK_PARTS["xl/styles.xml"]
  .replace(
    /<fonts count="1">(<font>(.*?)<\/font>)/,
    '<fonts count="3">$1<font><b/>$2</font><font><sz val="11"/><color rgb="FF9C0006"/><name val="Calibri"/></font>',
  )
  .replace(
    /<fills count="2">(.*)<\/fills>/,
    '<fills count="3">$1<fill><patternFill patternType="solid"><fgColor rgb="FFFFC7CE"/></patternFill></fill></fills>',
  )
  .replace(
    /<cellXfs count="1">(.*)<\/cellXfs>/,
    '<cellXfs count="3">$1<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/>' +
      '<xf numFmtId="0" fontId="2" fillId="2" borderId="0" xfId="0" applyFont="1" applyFill="1"/></cellXfs>',
  );

/** Text is always an inline string, which Excel never takes for a formula. */
function cellXml(cell: Cell, column: number, row: number, style: number): string {
  const start = `<c r="${columnLetters(column)}${row}" s="${style}"`;
  if (cell === null) return style === PLAIN ? "" : `${start}/>`;
  if (typeof cell === "string")
    return `${start} t="inlineStr"><is>${textElement(cell.slice(0, LONGEST_TEXT))}</is></c>`;
  return `${start}${typeof cell === "boolean" ? ' t="b"' : ""}><v>${Number(cell)}</v></c>`;
}

function* sheetXml({ headings, rows }: MarkedSheet, hasNotes: boolean): Generator<string> {
  const columns = headings.map((heading, at) => {
    const longest = Math.max(heading.length, ...rows.slice(0, 500).map(({ cells }) => String(cells[at] ?? "").length));
    return `<col min="${at + 1}" max="${at + 1}" width="${Math.min(90, Math.max(8, longest + 2))}" customWidth="1"/>`;
  });
  yield `<worksheet xmlns="${MAIN_NAMESPACE}" xmlns:r="${LINK_TYPES}"><sheetViews><sheetView workbookViewId="0">`;
  yield `<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>`;
  yield `<cols>${columns.join("")}</cols><sheetData><row r="1">${headings.map((text, at) => cellXml(text, at, 1, HEADER)).join("")}</row>`;
  for (const [index, { cells, notes }] of rows.entries()) {
    const xml = cells.map((cell, at) => cellXml(cell, at, index + 2, notes.has(at) ? BAD : PLAIN));
    yield `<row r="${index + 2}">${xml.join("")}</row>`;
  }
  yield `</sheetData>${hasNotes ? '<legacyDrawing r:id="shapes"/>' : ""}</worksheet>`;
}

/** Its row and column are from 0. */
type Note = { row: number; column: number; text: string };

const notesXml = (notes: Note[]) => [
  `<comments xmlns="${MAIN_NAMESPACE}"><authors><author>Samovar</author></authors><commentList>`,
  ...notes.map(
    ({ row, column, text }) =>
      `<comment ref="${columnLetters(column)}${row + 1}" authorId="0"><text><r>${textElement(text.slice(0, LONGEST_TEXT))}</r></text></comment>`,
  ),
  "</commentList></comments>",
];

/** Excel shows a note only if it has a shape. Shapes are numbered in blocks of 1,024, which no two sheets may share. */
function shapesXml(notes: Note[], firstBlock: number): string[] {
  const blocks = Array.from({ length: Math.floor(notes.length / 1024) + 1 }, (_, at) => firstBlock + at);
  return [
    '<xml xmlns:v="urn:schemas-microsoft-com:vml" xmlns:o="urn:schemas-microsoft-com:office:office" xmlns:x="urn:schemas-microsoft-com:office:excel">',
    `<o:shapelayout v:ext="edit"><o:idmap v:ext="edit" data="${blocks.join()}"/></o:shapelayout>`,
    '<v:shapetype id="_x0000_t202" coordsize="21600,21600" o:spt="202" path="m,l,21600r21600,l21600,xe">',
    '<v:stroke joinstyle="miter"/><v:path gradientshapeok="t" o:connecttype="rect"/></v:shapetype>',
    ...notes.map(
      ({ row, column }, at) =>
        `<v:shape id="_x0000_s${firstBlock * 1024 + at + 1}" type="#_x0000_t202" style="position:absolute;width:220pt;height:60pt;visibility:hidden" fillcolor="#ffffe1">` +
        '<v:fill color2="#ffffe1"/><v:textbox/><x:ClientData ObjectType="Note"><x:MoveWithCells/><x:SizeWithCells/>' +
        `<x:Anchor>${column + 1}, 15, ${row}, 2, ${column + 4}, 15, ${row + 4}, 2</x:Anchor><x:AutoFill>False</x:AutoFill>` +
        `<x:Row>${row}</x:Row><x:Column>${column}</x:Column></x:ClientData></v:shape>`,
    ),
    "</xml>",
  ];
}

/** A name that Excel allows, and that is not among the `taken`. */
function sheetName(wanted: string, taken: string[]): string {
  const fit = wanted.replace(/[\\/?*[\]:\p{Cc}]/gu, "_");
  for (let count = 1; ; count++) {
    const suffix = count > 1 ? ` (${count})` : "";
    const name = (fit.slice(0, 31 - suffix.length).replace(/^'|'$/g, "_") || "Rows") + suffix;
    if (!taken.some((each) => sameName(each, name))) return name;
  }
}

const link = (id: string, type: string, target: string) =>
  `<Relationship Id="${id}" Type="${LINK_TYPES}/${type}" Target="${target}"/>`;

/** The bytes of an xlsx file. Rows that one sheet cannot hold go on in the next. */
export function markedWorkbook(given: MarkedSheet[]): Promise<Readable> {
  const most = MOST_ROWS - 1;
  const sheets = given.flatMap((sheet) =>
    Array.from({ length: Math.ceil(sheet.rows.length / most) || 1 }, (_, at) => ({
      ...sheet,
      rows: sheet.rows.slice(at * most, (at + 1) * most),
    })),
  );
  const texts: Record<string, string> = { ...BLANK_PARTS, "xl/styles.xml": STYLES };
  const insert = (part: string, parent: string, xml: string) =>
    void (texts[part] = texts[part].replace(`</${parent}>`, (end) => xml + end));
  const declare = (part: string, type: string) =>
    insert("[Content_Types].xml", "Types", `<Override PartName="/${part}" ContentType="${type}"/>`);
  const parts = new Map<string, Iterable<string>>();
  const names: string[] = [];
  for (const [index, sheet] of sheets.entries()) {
    const id = index + 1;
    const notes = sheet.rows
      .slice(0, MOST_NOTES)
      .flatMap((row, at) => [...row.notes].map(([column, text]) => ({ row: at + 1, column, text })))
      .slice(0, MOST_NOTES);
    names.push(sheetName(sheet.name, names));
    insert(
      "xl/workbook.xml",
      "sheets",
      `<sheet xmlns:r="${LINK_TYPES}" name="${escapeAttribute(names[index])}" sheetId="${id}" r:id="sheet${id}"/>`,
    );
    insert("xl/_rels/workbook.xml.rels", "Relationships", link(`sheet${id}`, "worksheet", `worksheets/sheet${id}.xml`));
    declare(`xl/worksheets/sheet${id}.xml`, `${PART_TYPES}.worksheet+xml`);
    parts.set(`xl/worksheets/sheet${id}.xml`, sheetXml(sheet, notes.length > 0));
    if (notes.length === 0) continue;
    declare(`xl/comments${id}.xml`, `${PART_TYPES}.comments+xml`);
    declare(`xl/drawings/vmlDrawing${id}.vml`, "application/vnd.openxmlformats-officedocument.vmlDrawing");
    parts.set(`xl/comments${id}.xml`, notesXml(notes));
    parts.set(`xl/drawings/vmlDrawing${id}.vml`, shapesXml(notes, index * Math.ceil(MOST_NOTES / 1024) + 1));
    const links =
      link("notes", "comments", `../comments${id}.xml`) +
      link("shapes", "vmlDrawing", `../drawings/vmlDrawing${id}.vml`);
    texts[`xl/worksheets/_rels/sheet${id}.xml.rels`] = BLANK_PARTS["_rels/.rels"].replace(
      /<Relationship [^>]*>/,
      links,
    );
  }
  return zipped(
    [...Object.entries(texts).map(([name, text]): [string, string[]] => [name, [text]]), ...parts],
    FIXED_TIME,
  );
}
