import { headerRange, isHeader, joinHeadings, mayBeUnits } from "./find-header.ts";
import { dataAbove, findTable, rowWithNames, titlesSetApart } from "./find-table.ts";
import type { Cells, SampleRow } from "./sample-row.ts";
import type { TablePlace } from "./table-messages.ts";
import { headerDoubtError, tableAboveError, unitsDoubtError } from "./table-messages.ts";
import type { TableSettings } from "./table-settings.ts";

export interface TableQuery extends TableSettings {
  header?: boolean;
  /** The headings of the fields, where those are found by heading. */
  wanted: readonly string[];
  /** Someone has chosen the fields, so a header with their names is the table that is meant. */
  listed: boolean;
  /** The settings say that the table starts at the first row. */
  placed: boolean;
}

export interface TableStart {
  /** The position of the table's first row. */
  index: number;
  /** 0 for no header. */
  headerRows: number;
  headings?: Cells;
}

/** Finds the table among the first rows of a file or sheet. Throws where it would have to guess, or to pass over data. */
export function locateTable(rows: readonly SampleRow[], query: TableQuery, place: TablePlace): TableStart {
  const { header, headerRows, wanted, listed, placed, otherTables } = query;
  if (rows.length === 0) return { index: 0, headerRows: 0 };
  const headedAt = (index: number, count = headerRows ?? 1): TableStart => ({
    index,
    headerRows: Math.min(count, rows.length - index),
    headings: joinHeadings(rows.slice(index, index + count)),
  });
  const wholeHeaderAt = (index: number) => headedAt(index, headerRows ?? headerRange(rows, index).last - index + 1);
  const width = Math.max(2, ...rows.map(({ cells }) => cells.length));
  if (headerRows === undefined && rowWithNames(rows.slice(0, 1), wanted).matches === width) return headedAt(0);
  const likeliest = placed ? 0 : header === false ? titlesSetApart(rows) : findTable(rows);

  function byNames(): TableStart | undefined {
    const named = rowWithNames(placed ? rows.slice(0, 1) : rows, wanted);
    const whole = wholeHeaderAt(likeliest);
    const { matches } = rowWithNames([{ ...rows[likeliest], cells: whole.headings! }], wanted);
    if (matches > 0 && matches >= named.matches) return whole;
    return named.matches > 0 ? headedAt(named.index) : undefined;
  }

  const named = wanted.length > 0 ? byNames() : undefined;
  if (named && listed) return named;
  let index = named?.index ?? likeliest;
  const above = dataAbove(rows, index);
  if (above && otherTables === "fail") throw tableAboveError(place, above, rows[index]);
  if (above) index = rows.indexOf(above);
  else if (named) return named;
  const isHeaded = header ?? (headerRows !== undefined || wholeHeaderAt(index).headerRows > 1 || isHeader(rows, index));
  // Fields that were detected without a header are named by their places.
  const isByPlace = wanted.length > 0 && wanted.every((name) => /^field_\d+$/.test(name));
  if (isHeaded === undefined && wanted.length === 0) throw headerDoubtError(place, rows[index]);
  if (!(isHeaded ?? !isByPlace)) return { index, headerRows: 0 };
  const start = listed ? headedAt(index) : wholeHeaderAt(index);
  const next = index + start.headerRows;
  if (!listed && headerRows === undefined && mayBeUnits(rows, next))
    throw unitsDoubtError(place, rows[next], start.headerRows);
  return start;
}
