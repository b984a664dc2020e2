import type { RawRecord } from "../records/record.ts";
import type { SampleRow } from "../tables/sample-row.ts";
import { filledCells } from "../tables/sample-row.ts";
import type { TableBody } from "../tables/table-body.ts";
import { ROWS_AHEAD } from "../tables/table-body.ts";
import type { LeftOut, TablePlace } from "../tables/table-messages.ts";
import { likelyTotalFailure, longOutlineError, tableBelowError } from "../tables/table-messages.ts";
import type { ExcelInputSettings } from "./input-settings.ts";

const MOST_ROWS_AT_ONCE = 8192;
/** So many of the first rows are judged together, and show which kinds of rows are totals. */
const STUDIED_ROWS = 2000;
/** An outline is judged whole. */
const MOST_OUTLINE_ROWS = 100_000;
const HELD_BACK = 2 * ROWS_AHEAD;

/** Some of a table's rows, and those among them that are not read. */
export interface SheetRows {
  records: RawRecord[];
  leftOut: LeftOut[];
}

/** Filled rows, with their cells from the table's `first` column on. */
export const sampleOf = (rows: readonly RawRecord[], first = 0): SampleRow[] =>
  rows.map(({ number, cells, hasSumFormula }, index) => ({
    number,
    hasSumFormula,
    cells: first > 0 ? cells.slice(first) : cells,
    beforeGap: (rows[index + 1]?.number ?? 0) > number + 1,
  }));

const emptyRow = (number: number): RawRecord => ({ number, cells: [], kinds: [] });

/** Applies the settings for empty rows and footers to the filled rows after row `above`. */
export async function* withoutFooter(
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
        if (held.push(emptyRow(above)) > footerRows + MOST_ROWS_AT_ONCE) yield ready();
      above = row.number;
      held.push(row);
    }
    yield ready();
  }
}

export interface SheetBody {
  body: TableBody;
  place: TablePlace;
  /** The row above the first, and the table's first column and number of columns. */
  above: number;
  first: number;
  width: number;
}

/** Takes totals, notes and other tables out of the rows below a header. */
export async function* withoutOddRows(
  chunks: AsyncIterable<RawRecord[]>,
  { body, place, above, first, width }: SheetBody,
  { totals, otherTables, emptyRows }: ExcelInputSettings,
): AsyncGenerator<SheetRows, void, void> {
  let held: RawRecord[] = [];
  let lastFilled = above;
  let lastWasData = true;

  const filledRows = () =>
    sampleOf(
      held.filter(({ cells }) => cells.length > 0),
      first,
    );

  /** Judges the first `count` of the rows that are held. */
  function judge(filled: SampleRow[], count: number, goesOn: boolean): SheetRows {
    const result: SheetRows = { records: [], leftOut: [] };
    let next = 0;
    for (const record of held.slice(0, count)) {
      if (record.cells.length === 0) {
        result.records.push(record);
        continue;
      }
      const at = next++;
      const odd = body.next(filled, at, record.number > lastFilled + 1, goesOn);
      if (odd === "table" && otherTables === "fail") throw tableBelowError(place, filled.slice(at, at + ROWS_AHEAD));
      if (emptyRows === "between" && !odd && lastWasData) {
        for (let number = lastFilled + 1; number < record.number; number++) {
          if (width === 1 && !body.isSpacedOut) result.records.push(emptyRow(number));
          else result.leftOut.push({ kind: "empty", row: { number, cells: [], beforeGap: false } });
        }
      }
      lastFilled = record.number;
      lastWasData = !odd;
      if (!odd) result.records.push(record);
      else if (odd === "likely-total" && totals === "check")
        result.records.push({ ...record, fault: likelyTotalFailure(filledCells(record).join(", ")) });
      else result.leftOut.push({ kind: odd === "likely-total" ? "total" : odd, row: filled[at] });
      if (odd === "table") break;
    }
    held = held.slice(count);
    return result;
  }

  let wanted = STUDIED_ROWS;
  for await (const rows of chunks) {
    for (const row of rows) held.push(row);
    if (held.length < wanted) continue;
    if (wanted > MOST_OUTLINE_ROWS) throw longOutlineError(place, `${MOST_OUTLINE_ROWS.toLocaleString("en")} rows`);
    const filled = filledRows();
    if (wanted === STUDIED_ROWS && totals !== "keep" && body.totals.study(filled, true).isOutline) {
      body.totals.forgetStudy();
      wanted = MOST_OUTLINE_ROWS + 1;
      continue;
    }
    wanted = 2 * HELD_BACK;
    const some = judge(filled, held.length - HELD_BACK, true);
    yield some;
    if (some.leftOut.at(-1)?.kind === "table") return;
  }
  yield judge(filledRows(), held.length, false);
}
