import type { Field, JsonValue } from "../../shared/fields.ts";
import { rowRange } from "./batch.ts";
import { codeReader } from "./codes.ts";
import type { Column } from "./column.ts";
import { columnOf, joinColumns } from "./column.ts";
import { throwFailure } from "./convert.ts";
import { fromJson } from "./json.ts";

/** A column with the values of some rows replaced. All its decimals, old and new, keep the digits that they were written with. */
export function withEditedCells(column: Column, field: Field, edits: [row: number, value: JsonValue][]): Column {
  const { name, type, scale } = field;
  const values = edits.map(([, value]) => (type === "decimal" ? value : fromJson(value, field)));
  const edited =
    type === "decimal"
      ? codeReader({ name, type, scale })(columnOf("text", values), throwFailure)
      : columnOf(type, values);
  const rows = rowRange(0, column.length).slice();
  for (const [at, [row]] of edits.entries()) rows[row] = column.length + at;
  return joinColumns([column, edited]).take(rows);
}
