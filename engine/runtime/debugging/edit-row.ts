import type { Field, JsonValue } from "../../../shared/fields.ts";
import { findField } from "../../../shared/fields.ts";
import { defaultConventions } from "../../../shared/flow.ts";
import { Batch } from "../../data/batch.ts";
import { isCode } from "../../data/codes.ts";
import { valueConverter } from "../../data/convert.ts";
import { withEditedCells } from "../../data/edited-cells.ts";
import { cellToJson, fromJson, toJson } from "../../data/json.ts";
import type { Value } from "../../data/value.ts";

/** Reads what a user typed for a value, in the plain spelling that the window shows. Throws `ValueError`. */
export function typedValue(text: string | null, { name, type }: Field): Value {
  if (text === null || type === "text" || type === "binary") return fromJson(text, { type });
  return valueConverter({ name, type: "text" }, { name, type }, defaultConventions)(text);
}

/** The same as JSON. A decimal keeps the last zeros that were typed, and a code gets no others. */
export function typedJson(text: string | null, field: Field): JsonValue {
  const typed = /\.(\d+)\s*$/.exec(text ?? "")?.[1].length ?? 0;
  const scale = Math.max(typed, isCode(field) ? 0 : (field.scale ?? 0));
  return toJson(typedValue(text, field), { type: field.type, scale });
}

/** A one-row batch with some values replaced, the edits that changed something, and those in words for the log. */
export function editRow(row: Batch, fields: Field[], edits: Record<string, string | null> = {}) {
  const columns = [...row.columns];
  const made: [string, string | null][] = [];
  const changes = Object.entries(edits).flatMap(([name, text]) => {
    const index = findField(fields, name);
    if (index < 0) throw new Error(`The row has no field "${name}"`);
    const value = typedJson(text, fields[index]);
    const before = cellToJson(columns[index], 0, fields[index]);
    if (before === value) return [];
    columns[index] = withEditedCells(columns[index], fields[index], [[0, value]]);
    made.push([name, text]);
    return [`${name} from ${JSON.stringify(before)} to ${JSON.stringify(value)}`];
  });
  return { row: Batch.of(columns, row.origins), changes, changed: Object.fromEntries(made) };
}
