import type { Field } from "../../../shared/fields.ts";
import { findField } from "../../../shared/fields.ts";
import { defaultConventions } from "../../../shared/flow.ts";
import { Batch } from "../../data/batch.ts";
import { valueConverter } from "../../data/convert.ts";
import { fromJson, toJson } from "../../data/json.ts";
import type { Value } from "../../data/value.ts";

/** Reads what a user typed for a value, in the plain spelling that the window shows. Throws `ValueError`. */
export function typedValue(text: string | null, { name, type }: Field): Value {
  if (text === null || type === "text" || type === "binary") return fromJson(text, { type });
  return valueConverter({ name, type: "text" }, { name, type }, defaultConventions)(text);
}

/** A one-row batch with some values replaced, the edits that changed something, and those in words for the log. */
export function editRow(row: Batch, fields: Field[], edits: Record<string, string | null> = {}) {
  const values = row.row(0);
  const made: [string, string | null][] = [];
  const changes = Object.entries(edits).flatMap(([name, text]) => {
    const index = findField(fields, name);
    if (index < 0) throw new Error(`The row has no field "${name}"`);
    const shown = () => JSON.stringify(toJson(values[index], fields[index]));
    const before = shown();
    values[index] = typedValue(text, fields[index]);
    if (before === shown()) return [];
    made.push([name, text]);
    return [`${name} from ${before} to ${shown()}`];
  });
  return { row: Batch.fromRows(fields, [values], row.origins), changes, changed: Object.fromEntries(made) };
}
