/*
 * A value that is only moved can be written from the bytes that it was read from, and its neighbours with it in one copy.
 * Columns say where they were read, so that a writer can tell when that gives what spelling each value would.
 */
import type { NumberColumn } from "./number-column.ts";
import type { Slices } from "./slices.ts";
import { TextColumn } from "./text-column.ts";

/** Stands for one table of delimited lines. Its separator is one byte. */
export interface ReadLines {
  readonly separator: string;
  readonly quote: string;
}

/** The cells that a column was read from. */
export interface AsRead {
  /** Where it is, if every cell stands bare between separators: it holds no quote, escape or line break, and null is empty. */
  readonly place?: { readonly lines: ReadLines; readonly index: number };
  /** A null is null here too. */
  readonly cells: Slices;
  /** What the cells were read as, unless that is text. */
  readonly numbers?: Pick<NumberColumn, "decimals"> & { spelt: Spelt };
  /** The selections that have led from the cells to the column's rows. */
  readonly picks: readonly Int32Array[];
}

/** How all the values of a column were spelt. */
export interface Spelt {
  /** The decimal point of numbers, or the pattern of times. */
  readonly pattern: string;
  /** For numbers, the bits of `number-forms.ts`. */
  readonly forms: number;
}

/** Whether `next` is the column after `one`, of the same rows. */
export const follows = (one: AsRead, next: AsRead) =>
  one.place !== undefined &&
  next.place?.lines === one.place.lines &&
  next.place.index === one.place.index + 1 &&
  next.picks.length === one.picks.length &&
  next.picks.every((rows, at) => rows === one.picks[at]);

/** Those of the cells that stand for the column's rows. */
export const pickedCells = ({ cells, picks }: Pick<AsRead, "cells" | "picks">): Slices =>
  picks.reduce((column, rows) => column.take(rows), TextColumn.fromSlices(cells)).slices;
