import { posix } from "node:path";
import { decodeChunks } from "../records/documents.ts";
import type { RawRecord } from "../records/record.ts";
import { Kind } from "../records/record.ts";
import type { Attributes } from "../xml/parse-xml.ts";
import { localName, parseWholeXml } from "../xml/parse-xml.ts";
import type { ZipEntry } from "../../files/zip.ts";
import type { CellFormat, Merge, Workbook } from "./cell-values.ts";
import {
  columnOfReference,
  MOST_COLUMNS,
  MOST_ROWS,
  putNumber,
  builtInFormat,
  cellFormat,
  GENERAL,
  sumsOwnColumn,
} from "./cell-values.ts";
import { scanPart } from "./scan-part.ts";

/** In chunks. */
const NEAR_END = 4;
const USUAL_STRING = /<si><t>([^<&\r]*)<\/t><\/si>/y;
const USUAL_CELL =
  /<c r="([A-Z]{1,3})\d+"(?: s="(\d+)")?(?: t="(\w+)")?>(?:<v>([^<&\r]*)<\/v>|<is><t>([^<&\r]*)<\/t><\/is>)<\/c>/y;

const MERGE = /<(?:\w+:)?mergeCell\s+ref=["']([A-Z]{1,3})(\d+):[A-Z]{1,3}(\d+)["']/g;
const LONGEST_MERGE = 100;

/** Characters that XML cannot hold are written as `_x000D_`. */
const unescaped = (text: string) =>
  text.includes("_x") ? text.replace(/_x([\da-f]{4})_/gi, (_, code) => String.fromCharCode(parseInt(code, 16))) : text;

/** Finds the parts of an xlsx file, and its sheets. */
export async function readPackage(entries: ZipEntry[]) {
  const byName = new Map(entries.map((entry) => [entry.name.toLowerCase(), entry]));
  function entryOf(part: string) {
    const entry = byName.get(part.toLowerCase());
    if (!entry) throw new Error(`its part ${part} is missing`);
    return entry;
  }
  const bytesOf = (part: string) => entryOf(part).chunks;
  const textOf = (part: string) => decodeChunks(bytesOf(part), part);
  async function elements(part: string) {
    const found: { name: string; parent?: string; attributes: Attributes }[] = [];
    const open: string[] = [];
    await parseWholeXml(textOf(part), {
      open(name, attributes) {
        found.push({ name: localName(name), parent: open.at(-1), attributes });
        open.push(localName(name));
      },
      close: () => void open.pop(),
    });
    return (name: string, parent?: string) =>
      found.filter((each) => each.name === name && (!parent || each.parent === parent)).map((each) => each.attributes);
  }
  const linksPart = (part: string) => posix.join(posix.dirname(part), "_rels", `${posix.basename(part)}.rels`);
  const linksOf = async (part: string) =>
    (await elements(linksPart(part)))("Relationship").map(({ Id, Type = "", Target = "" }) => ({
      id: Id,
      type: posix.basename(Type),
      part: posix.resolve("/", posix.dirname(part), Target).slice(1),
    }));

  const main = (await linksOf("")).find(({ type }) => type === "officeDocument")?.part ?? "xl/workbook.xml";
  const book = await elements(main);
  const links = await linksOf(main);
  if (book("workbook").length === 0) throw new Error("it is another kind of Office document");
  const all = book("sheet", "sheets").map((sheet) => {
    const link = links.find(({ id }) => id === Object.entries(sheet).find(([key]) => key.endsWith(":id"))?.[1]);
    const hidden = (sheet.state ?? "visible") !== "visible";
    return {
      name: unescaped(sheet.name ?? ""),
      id: Number(sheet.sheetId),
      hidden,
      part: link?.part ?? "",
      type: link?.type,
    };
  });
  return {
    main,
    sheets: all,
    from1904: /^(1|true)$/.test(book("workbookPr")[0]?.date1904 ?? ""),
    partOf: (type: string) => links.find((link) => link.type === type && byName.has(link.part.toLowerCase()))?.part,
    lacks: (type: string) => links.some((link) => link.type === type && !byName.has(link.part.toLowerCase())),
    linksPart,
    linksOf,
    entryOf,
    bytesOf,
    textOf,
    elements,
  };
}

type Package = Awaited<ReturnType<typeof readPackage>>;

async function readStyles({ partOf, elements }: Package): Promise<CellFormat[]> {
  const part = partOf("styles");
  if (!part) return [];
  const styles = await elements(part);
  const codes = new Map(styles("numFmt", "numFmts").map(({ numFmtId, formatCode }) => [numFmtId, formatCode]));
  return styles("xf", "cellXfs").map(({ numFmtId }) =>
    codes.has(numFmtId) ? cellFormat(codes.get(numFmtId) ?? "") : builtInFormat(Number(numFmtId)),
  );
}

/** Gathers the runs of a rich text, without their phonetic readings. */
function richText() {
  let text = "";
  let phonetic = false;
  return {
    open(name: string): void {
      if (name === "rPh") phonetic = true;
    },
    close(name: string, before: () => string): void {
      if (name === "t" && !phonetic) text += before();
      else if (name === "rPh") phonetic = false;
    },
    take(): string {
      const whole = text && unescaped(text);
      text = "";
      return whole;
    },
  };
}

/** The workbook's table of texts, which is read only as far as cells have asked for. */
function sharedStrings({ partOf, bytesOf, textOf }: Package) {
  const part = partOf("sharedStrings");
  const rich = richText();
  const strings: string[] = [];
  const reading =
    part &&
    scanPart(textOf(part), {
      pattern: USUAL_STRING,
      usual: (match) => void strings.push(unescaped(match[1])),
      open: (name) => rich.open(name),
      close(name, before) {
        if (name === "si") strings.push(rich.take());
        else rich.close(name, before);
      },
    });
  let isChecked = false;
  return {
    strings,
    /** The part's checksum is compared only at its end. Texts of other sheets are unpacked for that, and not kept. */
    async check(): Promise<void> {
      if (!reading || isChecked) return;
      for (let chunks = 0; chunks < NEAR_END && !isChecked; chunks++) isChecked = (await reading.next()).done!;
      if (!isChecked) for await (const _ of bytesOf(part));
      isChecked = true;
    },
    async readTo(index: number): Promise<void> {
      while (strings[index] === undefined)
        if (!reading || (await reading.next()).done)
          throw new Error(`a cell refers to text ${index}, which the file lacks`);
    },
  };
}

/** Merged cells are listed after a sheet's rows, which are unpacked for that but not parsed. */
async function readMerges({ preview, chunks }: ZipEntry): Promise<Merge[]> {
  const merges: Merge[] = [];
  let rest = "";
  for await (const chunk of preview ?? chunks) {
    if (!rest.includes("mergeCell") && !chunk.includes("mergeCell")) {
      const joined = rest + chunk.toString("latin1", 0, LONGEST_MERGE);
      if (!joined.includes("mergeCell")) {
        rest = (rest + chunk.toString("latin1", Math.max(0, chunk.length - LONGEST_MERGE))).slice(-LONGEST_MERGE);
        continue;
      }
    }
    const text = rest + chunk.toString("latin1");
    let end = 0;
    for (const { 0: whole, 1: letters, 2: top, 3: bottom, index } of text.matchAll(MERGE)) {
      if (+bottom > +top) merges.push({ column: columnOfReference(letters), top: +top, bottom: +bottom });
      end = index + whole.length;
    }
    rest = text.slice(end).slice(-LONGEST_MERGE);
  }
  return merges;
}

export async function openXlsx(entries: ZipEntry[], close: () => Promise<void>): Promise<Workbook> {
  const book = await readPackage(entries);
  const styles = await readStyles(book);
  const lacksStyles = book.lacks("styles");
  const shared = sharedStrings(book);

  async function* rows(sheet: number): AsyncGenerator<RawRecord[]> {
    const rich = richText();
    let done: RawRecord[] = [];
    let waiting: [row: RawRecord, column: number, index: number][] = [];
    let row: RawRecord = { number: 0, cells: [], kinds: [] };
    let column = -1;
    let style = 0;
    let formula = false;
    let type: string | undefined;
    let stored: string | undefined;

    function put(value: string, kind: Kind): void {
      row.cells[column] = value;
      row.kinds[column] = kind;
    }
    function endCell(): void {
      if (column < 0 || column >= MOST_COLUMNS) throw new Error(`row ${row.number} has a cell outside the sheet`);
      if (type === "inlineStr") put(rich.take() || unescaped(stored ?? ""), Kind.text);
      else if (type === "str" && stored !== undefined) put(unescaped(stored), Kind.text);
      else if (!stored) {
        if (formula) put("a formula with no stored result", Kind.error);
      } else if (type === "s") {
        const known = shared.strings[Number(stored)];
        if (known === undefined && !/^\s*\d+\s*$/.test(stored))
          throw new Error(`row ${row.number} has a cell that refers to a text, but not by its number`);
        if (known === undefined) waiting.push([row, column, Number(stored)]);
        put(known, Kind.text);
      } else if (type === "b") put(String(stored === "1" || stored === "true"), Kind.boolean);
      else if (type === "e") put(stored, Kind.error);
      else if (type === "d")
        put(stored.replace(/(T00:00:00(\.0+)?)?Z?$/, ""), /^\d{4}-/.test(stored) ? Kind.time : Kind.clock);
      else if (lacksStyles && style > 0)
        throw new Error("its styles are missing, and only they tell dates from numbers");
      else putNumber(row, column, stored, styles[style] ?? GENERAL, book.from1904);
    }

    const reading = scanPart(book.textOf(book.sheets[sheet].part), {
      pattern: USUAL_CELL,
      usual(match) {
        column = columnOfReference(match[1]);
        style = match[2] ? Number(match[2]) : 0;
        type = match[3];
        stored = match[4] ?? match[5];
        formula = false;
        endCell();
      },
      open(name, attribute) {
        if (name === "c") {
          const reference = attribute("r");
          column = reference ? columnOfReference(reference) : column + 1;

          type = attribute("t");
          style = type === undefined || type === "n" ? Number(attribute("s") ?? 0) : 0;
          stored = undefined;
          formula = false;
        } else if (name === "row") {
          const number = Number(attribute("r") ?? row.number + 1);
          if (!(number > 0 && number <= MOST_ROWS * 16)) throw new Error(`row ${attribute("r")} is outside the sheet`);
          row = { number, cells: [], kinds: [] };
          column = -1;
        } else if (name === "f") formula = true;
        else if (type === "inlineStr") rich.open(name);
      },
      close(name, before) {
        if (name === "v") stored = before();
        else if (name === "f") row.hasSumFormula ||= sumsOwnColumn(before(), column);
        else if (name === "c") endCell();
        else if (name === "row") done.push(row);
        else if (type === "inlineStr") rich.close(name, before);
      },
    });
    for await (const _ of reading) {
      for (const [{ cells }, at, index] of waiting) {
        if (shared.strings[index] === undefined) await shared.readTo(index);
        cells[at] = shared.strings[index];
      }
      yield done;
      done = [];
      waiting = [];
    }
    await shared.check();
  }

  const merges = (sheet: number) => readMerges(book.entryOf(book.sheets[sheet].part));
  return { sheets: book.sheets, rows, merges, progress: entries[0].progress, close };
}
