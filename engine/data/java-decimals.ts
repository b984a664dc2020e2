/* Java's BigDecimal knows how many decimals it has, and a checksum of `100.50` is not that of `100.5`. */
import type { Column } from "./column.ts";
import { asNumbers } from "./column.ts";
import { decimalToText, scaleOf } from "./exact.ts";
import { NumberColumn } from "./number-column.ts";
import { decimalsByNote, MOST_DECIMALS } from "./written-decimals.ts";

/** By row, how many decimals a column's numbers have, with the zeros at their end. `scale` is its field's. */
export function decimalsIn(column: Column, scale = 0): (row: number) => number {
  const { type, values, wide, decimals } = asNumbers(column);
  if (type === "integer") return () => 0;
  return (row) => {
    const long = wide?.get(row);
    const needed = long === undefined ? scaleOf(values[row]) : (decimalToText(long).split(".")[1]?.length ?? 0);
    return Math.max(needed, decimalsByNote(decimals?.[row] ?? 0, scale));
  };
}

/** The same numbers, each with the decimals that `count` gives for its row, whatever a later field states. */
export function withDecimals({ type, values, wide }: NumberColumn, count: (row: number) => number): NumberColumn {
  const notes = new Int8Array(values.length);
  for (let row = 0; row < values.length; row++)
    if (Number.isFinite(values[row])) notes[row] = -Math.min(count(row), MOST_DECIMALS) - 1;
  return new NumberColumn(type, values, wide, notes);
}

/** Java makes a decimal from a float's text, in which a whole number of up to seven digits ends in `.0`. */
export function asFromFloats(column: NumberColumn): NumberColumn {
  const needed = decimalsIn(column);
  return withDecimals(column, (row) => Math.max(needed(row), Math.abs(column.values[row]) < 1e7 ? 1 : 0));
}
