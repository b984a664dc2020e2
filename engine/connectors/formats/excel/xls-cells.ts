// The cells of an xls sheet, for writing over some of them.
import { AFTER_FORMULA, IN_ROWS, kindOf, RECORD, record } from "./xls-records.ts";
import type { Area } from "./sheet-content.ts";
import { cutFormula, isInArea } from "./sheet-content.ts";

/** A cell's record, and those that belong to its formula. Each cell starts with its row, column and style. */
type StoredCell = Buffer[];

const rowOf = ([cell]: StoredCell) => cell.readUInt16LE(4);
const columnOf = ([cell]: StoredCell) => cell.readUInt16LE(6);
const keyOf = (cell: StoredCell) => rowOf(cell) * 256 + columnOf(cell);

/** A record of several neighbours as one for each. */
function singleCells(stored: Buffer): StoredCell[] {
  const kind = kindOf(stored);
  if (kind !== RECORD.shortNumbers && kind !== RECORD.blanks) return [[stored]];
  const [single, size] = kind === RECORD.blanks ? [RECORD.blankCell, 2] : [RECORD.shortNumberCell, 6];
  return Array.from({ length: (stored.length - 10) / size }, (_, index) => {
    const content = stored.subarray(8 + index * size, 8 + (index + 1) * size);
    return [record(single, rowOf([stored]), columnOf([stored]) + index, content)];
  });
}

function* recordsIn(bytes: Buffer): Generator<StoredCell> {
  for (let at = 0; at < bytes.length;) yield [bytes.subarray(at, (at += 4 + bytes.readUInt16LE(at + 2)))];
}

function checkFormula(cell: StoredCell, area: Area): void {
  // What follows a formula for several cells starts with their first and last rows and columns.
  const range = cell.slice(1).find((each) => kindOf(each) !== RECORD.formulaText && kindOf(each) !== RECORD.continued);
  if (range && !isInArea(area, range.readUInt16LE(6), range[9])) throw cutFormula(rowOf(cell), columnOf(cell));
}

/**
 * The records of a sheet's rows, with the `written` cells in place of all in the area. A written cell whose style is
 * one that `givesWay` takes that of the cell which it replaces.
 */
export function overCells(rows: Buffer[], written: Buffer, area: Area, givesWay: (style: number) => boolean): Buffer[] {
  const others: Buffer[] = [];
  const cells = new Map<number, StoredCell>();
  let last: StoredCell | undefined;
  for (const each of rows) {
    if (AFTER_FORMULA.has(kindOf(each)) && last) last.push(each);
    else if (!IN_ROWS.has(kindOf(each)) || kindOf(each) === RECORD.row) others.push(each);
    else for (last of singleCells(each)) cells.set(keyOf(last), last);
  }
  for (const [key, cell] of cells) {
    if (!isInArea(area, rowOf(cell), columnOf(cell))) continue;
    checkFormula(cell, area);
    if (area.isEmptied) cells.set(key, [record(RECORD.blankCell, cell[0].subarray(4, 10))]);
  }
  for (const cell of recordsIn(written)) {
    const old = cells.get(keyOf(cell))?.[0];
    if (old && givesWay(cell[0].readUInt16LE(8))) old.copy(cell[0], 8, 8, 10);
    cells.set(keyOf(cell), cell);
  }
  return [...others, ...[...cells].sort(([one], [other]) => one - other).flatMap(([, cell]) => cell)];
}
