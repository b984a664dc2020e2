import type { KeyboardEvent } from "react";
import { counted } from "../../../shared/run-words.ts";
import { valueText } from "./cell-text.ts";
import type { Cell } from "./grid-cell.tsx";
import type { GridProps } from "./grid-props.ts";
import { formatTabSeparated } from "./tab-separated.ts";

/** The block of cells between two corners. `focus` is the corner that the keys move. */
export interface CellSelection {
  anchor: Cell;
  focus: Cell;
}

const MOST_COPIED_CELLS = 1_000_000;

export const range = (from: number, to: number) =>
  Array.from({ length: Math.max(0, to - from + 1) }, (_, at) => from + at);

export function edgesOf({ anchor, focus }: CellSelection) {
  return {
    top: Math.min(anchor[0], focus[0]),
    bottom: Math.max(anchor[0], focus[0]),
    left: Math.min(anchor[1], focus[1]),
    right: Math.max(anchor[1], focus[1]),
  };
}

export function isSelected(selection: CellSelection | undefined, row: number, column: number): boolean {
  if (!selection) return false;
  const { top, bottom, left, right } = edgesOf(selection);
  return row >= top && row <= bottom && column >= left && column <= right;
}

/** Where a key moves the focus, if it does. The cell may lie beyond the grid's edge. */
export function cellAfterKey(event: KeyboardEvent, [row, column]: Cell, pageRows: number): Cell | undefined {
  const toEdge = event.ctrlKey || event.metaKey;
  const step = toEdge ? Infinity : 1;
  const moves: Record<string, Cell> = {
    ArrowUp: [row - step, column],
    ArrowDown: [row + step, column],
    ArrowLeft: [row, column - step],
    ArrowRight: [row, column + step],
    PageUp: [row - pageRows, column],
    PageDown: [row + pageRows, column],
    Home: [toEdge ? 0 : row, 0],
    End: [toEdge ? Infinity : row, Infinity],
  };
  return moves[event.key];
}

/** Copies as a spreadsheet does. Whole columns come with their headings. `chosen` takes the place of the selection's columns. */
export async function copyCells(
  { fields, rowCount, fetchRows }: GridProps,
  selection: CellSelection,
  chosen?: number[],
): Promise<void> {
  const { top, bottom, left, right } = edgesOf(selection);
  const height = Math.min(bottom, rowCount - 1) - top + 1;
  const columns = chosen ?? range(left, Math.min(right, fields.length - 1));
  if (height * columns.length > MOST_COPIED_CELLS)
    throw new Error(`At most ${counted(MOST_COPIED_CELLS, "cell")} can be copied at once`);
  const lines = (await fetchRows(top, height, true)).map(({ values }) =>
    columns.map((column) => valueText(values[column] ?? "", fields[column].type)),
  );
  const headings = height === rowCount && height > 1 ? [columns.map((column) => fields[column].name)] : [];
  const isOneCell = height * columns.length === 1;
  await navigator.clipboard.writeText(isOneCell ? lines[0][0] : formatTabSeparated([...headings, ...lines]));
}
