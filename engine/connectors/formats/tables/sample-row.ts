import { looksLikeValue } from "../detection/detect-type.ts";

export type Cells = readonly (string | null | undefined)[];

/** A row of a file or sheet that holds anything. */
export interface SampleRow {
  /** Its line in the file or its row in the sheet, from 1. */
  number: number;
  cells: Cells;
  /** Whether an empty row comes next. */
  beforeGap: boolean;
  /** One of its cells has a formula that adds up other rows of its column. */
  hasSumFormula?: boolean;
}

export const isFilled = (cell: string | null | undefined): cell is string => !!cell?.trim();
export const startsWithDigit = (cell: Cells[number]) => !!cell && cell.charCodeAt(0) >= 48 && cell.charCodeAt(0) <= 57;
export const filledCells = ({ cells }: Pick<SampleRow, "cells">) => cells.filter(isFilled);
export const isAllWords = (row: Pick<SampleRow, "cells">) =>
  !row.cells.some((cell) => isFilled(cell) && looksLikeValue(cell));
export const isComment = ({ cells }: SampleRow) => /^\s*(#|\/\/|--\s)/.test(cells[0] ?? "");

const SHOWN_CHARACTERS = 60;

/** The start of a row, in quotes, for a message. */
export function quoteRow(row: Pick<SampleRow, "cells">): string {
  const text = filledCells(row).join(", ").replace(/\s+/g, " ");
  return `"${text.slice(0, SHOWN_CHARACTERS)}${text.length > SHOWN_CHARACTERS ? "…" : ""}"`;
}
