import type { ListedFile } from "../../files/list-files.ts";
import { hasWildcard, wildcardPattern } from "../../files/wildcards.ts";
import { findTable, isHeader, rowWithNames } from "../detection/find-header.ts";
import { columnNames, looseName } from "../detection/match-columns.ts";
import type { RawRecord } from "../records/record.ts";
import type { Workbook } from "./cell-values.ts";
import type { ExcelInputSettings } from "./input-settings.ts";
import { openWorkbook } from "./open-workbook.ts";

/** So many filled rows show where the table starts, and so many which columns it has. */
const LOOKED_AT = 200;
const MEASURED = 2000;

export interface SheetTable {
  sheet: string;
  label: string;
  /** The other sheets, where none was chosen. */
  passedOver: string[];
  header: boolean;
  /** The table's first column, from 0, and the names of those from there on. */
  first: number;
  names: string[];
  /** Whether each of them has a heading. */
  headed: boolean[];
  rows: AsyncIterable<RawRecord[]>;
  progress(): number;
}

export const isFilled = (cell: string | null | undefined) => !!cell?.trim();

function chooseSheets({ sheets: all }: Workbook, settings: ExcelInputSettings, label: string) {
  const { sheet, sheets, firstRow, firstColumn } = settings;
  const indexes = (keep: (each: Workbook["sheets"][number]) => boolean) =>
    [...all.keys()].filter((index) => keep(all[index]));
  const named = [...(sheet ? [{ name: sheet }] : []), ...sheets];
  if (named.length === 0) return indexes(({ hidden }) => !hidden).map((index) => ({ index, firstRow, firstColumn }));
  return named.flatMap((choice) => {
    const exact = indexes(({ name }) => name === choice.name);
    const fits = (name: string) =>
      hasWildcard(choice.name)
        ? choice.name === "*" || wildcardPattern(choice.name).test(name)
        : looseName(name) === looseName(choice.name);
    const found = exact.length > 0 ? exact : indexes(({ name }) => fits(name));
    if (found.length === 0 && !settings.optionalSheets)
      throw new Error(
        `${label} has no sheet "${choice.name}" (its sheets are: ${all.map(({ name }) => name).join(", ")})`,
      );
    return found.map((index) => ({ index, firstRow, firstColumn, ...choice }));
  });
}

const sampleOf = (head: RawRecord[]) =>
  head.map(({ number, cells }, index) => ({
    cells: Array.from(cells, (cell) => cell ?? null),
    beforeGap: (head[index + 1]?.number ?? 0) > number + 1,
  }));

const headingsOf = ({ fields, match, header }: ExcelInputSettings) =>
  header !== false && match === "name"
    ? fields.map(({ name, column }) => column ?? name).filter((name) => !/^field_\d+$/.test(name))
    : [];

/** A sheet of notes: it lacks most of the wanted headings or, where none are, has only a few lines of text. */
function isCover(head: RawRecord[], settings: ExcelInputSettings): boolean {
  const wanted = headingsOf(settings);
  if (wanted.length > 0) return rowWithNames(sampleOf(head), wanted).matches <= wanted.length / 2;
  return head.length < 10 && head.every(({ cells }) => cells.filter(isFilled).length === 1);
}

/** The row of `head` where the table starts, and whether that is a header. */
function findStart(head: RawRecord[], fixed: boolean, settings: ExcelInputSettings) {
  const [sample, wanted, { header }] = [sampleOf(head), headingsOf(settings), settings];
  if (wanted.length > 0) {
    const { index, matches } = rowWithNames(fixed ? sample.slice(0, 1) : sample, wanted);
    return { start: matches > 0 || fixed ? index : findTable(sample), header: true };
  }
  const start = fixed ? 0 : findTable(sample);
  return { start, header: header ?? isHeader(sample, start) };
}

/** Applies the settings for empty rows and footers to the filled rows after row `above`. */
async function* tidyRows(
  chunks: AsyncIterable<RawRecord[]>,
  above: number,
  { emptyRows, footerRows }: ExcelInputSettings,
): AsyncGenerator<RawRecord[], void, void> {
  const held: RawRecord[] = [];
  const ready = () => held.splice(0, Math.max(0, held.length - footerRows));
  for await (const rows of chunks) {
    for (const row of rows) {
      if (emptyRows === "stop" && row.number > above + 1) return yield ready();
      while (emptyRows === "keep" && ++above < row.number)
        if (held.push({ number: above, cells: [], kinds: [] }) > footerRows + 8192) yield ready();
      above = row.number;
      held.push(row);
    }
    yield ready();
  }
}

/** The table of each chosen sheet that holds anything. Each must be read, or left, before the next is asked for. */
export async function* sheetTables(file: ListedFile, settings: ExcelInputSettings): AsyncGenerator<SheetTable> {
  const book = await openWorkbook(file);
  const chosen = settings.sheet !== undefined || settings.sheets.length > 0;
  try {
    const choices = chooseSheets(book, settings, file.label);
    const covers: typeof choices = [];
    // Where no sheet is chosen, a cover is read only if no other sheet has a table.
    for (const choice of (function* () {
      yield* choices;
      yield* covers;
    })()) {
      const { index, firstRow, firstColumn } = choice;
      const left = (firstColumn ?? 1) - 1;
      const counts = ({ number, cells }: RawRecord) =>
        number >= (firstRow ?? 1) && cells.some((cell, column) => column >= left && isFilled(cell));
      const reading = (async function* () {
        for await (const rows of book.rows(index)) yield rows.filter(counts);
      })();
      let head: RawRecord[] = [];
      for (let next; head.length < MEASURED && !(next = await reading.next()).done;) head = head.concat(next.value);
      if (head.length === 0) continue;
      if (!chosen && !covers.includes(choice) && isCover(head, settings)) {
        covers.push(choice);
        await reading.return(undefined);
        continue;
      }
      const { start, header } = findStart(head.slice(0, LOOKED_AT), firstRow !== undefined, settings);
      const table = head.slice(start);
      const above = firstRow === undefined ? table[0].number - Number(!header) : firstRow - Number(!header);
      const headings = header && table[0].number === above ? table.shift()!.cells : [];
      const measured = head.slice(start, MEASURED);
      const first = firstColumn
        ? left
        : measured.reduce((least, { cells }) => Math.min(least, cells.findIndex(isFilled)), Infinity);
      const end = measured.reduce((most, { cells }) => Math.max(most, cells.findLastIndex(isFilled) + 1), 0);
      const cells = Array.from({ length: end - first }, (_, column) => headings[first + column]);
      async function* all() {
        yield table;
        yield* reading;
      }
      const { name } = book.sheets[index];
      yield {
        sheet: name,
        label: book.sheets.length > 1 ? `${file.label} (${name})` : file.label,
        passedOver: chosen
          ? []
          : choices
              .filter((other) => other !== choice && (other.index > index || covers.includes(other)))
              .map((other) => book.sheets[other.index].name),
        header,
        first,
        names: columnNames(cells),
        headed: cells.map(isFilled),
        rows: tidyRows(all(), above, settings),
        progress: () => book.progress(),
      };
      if (!chosen) return;
    }
  } finally {
    await book.close();
  }
}
