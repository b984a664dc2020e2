import type { RawRecord } from "../records/record.ts";
import type { SampleRow } from "../tables/sample-row.ts";
import { filledCells } from "../tables/sample-row.ts";
import type { TableBody } from "../tables/table-body.ts";
import { ROWS_AHEAD } from "../tables/table-body.ts";
import type { LeftOut, TablePlace } from "../tables/table-messages.ts";
import { likelyTotalFailure, tableBelowError } from "../tables/table-messages.ts";
import type { ExcelInputSettings } from "./input-settings.ts";

const MOST_ROWS_AT_ONCE = 8192;
/** At least so many rows are judged together, so the first of them show which kinds of rows are totals. */
const JUDGED_ROWS = 2000;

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

  /** Judges the first `count` of the rows that are held. */
  function judge(count: number, goesOn: boolean): SheetRows {
    const result: SheetRows = { records: [], leftOut: [] };
    const filled = sampleOf(
      held.filter(({ cells }) => cells.length > 0),
      first,
    );
    let next = 0;
    for (const record of held.slice(0, count)) {
      if (record.cells.length === 0) {
        result.records.push(record);
        continue;
      }
      const ahead = filled.slice(next, next + ROWS_AHEAD);
      const odd = body.next(filled, next++, record.number > lastFilled + 1, goesOn);
      if (odd === "table" && otherTables === "fail") throw tableBelowError(place, ahead);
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
      else result.leftOut.push({ kind: odd === "likely-total" ? "total" : odd, row: ahead[0] });
      if (odd === "table") break;
    }
    held = held.slice(count);
    return result;
  }

  for await (const rows of chunks) {
    held = held.concat(rows);
    if (held.length < JUDGED_ROWS) continue;
    const some = judge(held.length - 2 * ROWS_AHEAD, true);
    yield some;
    if (some.leftOut.at(-1)?.kind === "table") return;
  }
  yield judge(held.length, false);
}
