import type { ListedFile } from "../../files/list-files.ts";
import { hasWildcard, wildcardPattern } from "../../files/wildcards.ts";
import { columnNames, looseName } from "../detection/match-columns.ts";
import type { RawRecord } from "../records/record.ts";
import { rowWithNames } from "../tables/find-table.ts";
import { locateTable } from "../tables/locate-table.ts";
import type { SampleRow } from "../tables/sample-row.ts";
import { isFilled } from "../tables/sample-row.ts";
import { firstTable, TableBody } from "../tables/table-body.ts";
import type { TablePlace } from "../tables/table-messages.ts";
import type { Workbook } from "./cell-values.ts";
import type { ExcelInputSettings } from "./input-settings.ts";
import { MergedCells } from "./merged-cells.ts";
import { openWorkbook } from "./open-workbook.ts";
import type { SheetRows } from "./sheet-rows.ts";
import { sampleOf, withoutFooter, withoutOddRows } from "./sheet-rows.ts";

/** So many filled rows show where the table starts, and so many which columns it has. */
const LOOKED_AT = 200;
const MEASURED = 2000;

/** With `detected`, nobody chose the fields, so a column or a table beyond them must not go unseen. */
export type SheetSettings = ExcelInputSettings & {
  detected?: boolean;
  /** With no fields: every visible sheet is looked at, and its header is the row that has the most of these. */
  likelyHeadings?: string[];
};

export interface SheetTable {
  sheet: string;
  /** The sheet's place in its workbook. */
  index: number;
  place: TablePlace;
  /** Its cells have no types, as those of a web page have none. */
  untyped: boolean;
  /** The other sheets, where none was chosen. */
  passedOver: string[];
  /** 0 for no header. */
  headerRows: number;
  /** The rows above the table, and the row where it starts. */
  titles: SampleRow[];
  start: number;
  /** The table's first column, from 0, and the names of those from there on. */
  first: number;
  names: string[];
  /** Whether each of them has a heading. */
  headed: boolean[];
  /** The first filled rows of the sheet, and the first below the header. */
  firstRows: RawRecord[];
  firstData: RawRecord[];
  rows: AsyncIterable<SheetRows>;
  progress(): number;
}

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

const placeOf = (label: string): TablePlace => ({
  label,
  unit: "row",
  startSetting: "Table starts in row (firstRow)",
  startAt: (firstRow) => ({ firstRow }),
});

/** The table of a sheet whose first filled rows are `head`, and whose others are yet to come in `rest`. */
function tableOf(
  head: RawRecord[],
  rest: AsyncIterable<RawRecord[]>,
  { firstRow, firstColumn }: Pick<ExcelInputSettings, "firstRow" | "firstColumn">,
  settings: SheetSettings,
  place: TablePlace,
  merged: MergedCells,
) {
  const left = (firstColumn ?? 1) - 1;
  const sample = sampleOf(head.slice(0, MEASURED), left);
  const wanted = settings.likelyHeadings ?? headingsOf(settings);
  const listed = (settings.likelyHeadings ?? settings.fields).length > 0 && !settings.detected;
  const query = {
    ...settings,
    header: wanted.length > 0 || settings.header,
    wanted,
    listed,
    placed: firstRow !== undefined,
  };
  const located = locateTable(sample.slice(0, LOOKED_AT), query, place);
  const { index, headerRows } = located;
  const start = firstRow ?? sample[index].number;
  // A header that is set to be in an empty row has no headings.
  const headings = headerRows > 0 ? (sample[index].number === start ? located.headings! : []) : undefined;
  const below = index + (headings?.length ? headerRows : 0);
  const above = below > index ? sample[below - 1].number : start - Number(!headings);
  const rows = sample.slice(below);
  // Where the header spans every row, the columns are the same whichever rows are data.
  const allFit =
    isFilled(headings?.[0]) &&
    isFilled(headings?.at(-1)) &&
    rows.every(({ cells }) => cells.length <= headings!.length);
  const data = allFit ? [] : firstTable(headings, rows, settings).data;
  const measured = [headings ?? [], ...data.map(({ cells }) => cells)].filter((cells) => cells.some(isFilled));
  const offset =
    firstColumn || measured.length === 0 ? 0 : Math.min(...measured.map((cells) => cells.findIndex(isFilled)));
  const end = Math.max(offset, ...measured.map((cells) => cells.findLastIndex(isFilled) + 1));
  const cells = Array.from({ length: end - offset }, (_, column) => headings?.[offset + column]);
  const first = left + offset;
  const body = new TableBody(headings && cells, sampleOf(head.slice(below, below + LOOKED_AT), first), settings);
  async function* all() {
    yield head.slice(below);
    yield* rest;
  }
  return {
    headerRows,
    titles: sample.slice(0, index),
    start,
    first,
    names: columnNames(cells),
    headed: cells.map(isFilled),
    firstRows: head.slice(0, LOOKED_AT),
    firstData: head.slice(below, below + LOOKED_AT),
    rows: merged.fill(
      withoutOddRows(
        withoutFooter(merged.note(all()), above, settings),
        { body, place, above, first, width: cells.length },
        settings,
      ),
    ),
  };
}

/** The table of each chosen sheet that holds anything. Each must be read, or left, before the next is asked for. */
export async function* sheetTables(file: ListedFile, settings: SheetSettings): AsyncGenerator<SheetTable> {
  const book = await openWorkbook(file);
  const chosen = settings.sheet !== undefined || settings.sheets.length > 0 || settings.likelyHeadings !== undefined;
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
        number >= (firstRow ?? 1) &&
        cells.some((cell, column) => column >= left && (settings.spacesAreValues ? !!cell : isFilled(cell)));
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
      const { name } = book.sheets[index];
      const place = placeOf(book.sheets.length > 1 ? `${file.label} (${name})` : file.label);
      yield {
        ...tableOf(
          head,
          reading,
          choice,
          settings,
          place,
          new MergedCells(() => book.merges(index), settings.mergedCells),
        ),
        sheet: name,
        index,
        place,
        untyped: book.untyped ?? false,
        passedOver: chosen
          ? []
          : choices
              .filter((other) => other !== choice && (other.index > index || covers.includes(other)))
              .map((other) => book.sheets[other.index].name),
        progress: () => book.progress(),
      };
      if (!chosen) return;
    }
  } finally {
    await book.close();
  }
}
