import type { Field, FieldType } from "../../shared/fields.ts";
import type { Failure } from "../../shared/run.ts";
import type { SettingPath } from "../../shared/settings.ts";
import type { Batch } from "../data/batch.ts";
import { columnOf } from "../data/column.ts";
import { valueConverter } from "../data/convert.ts";
import type { Value } from "../data/value.ts";
import { messageOf } from "../base/errors.ts";
import { redact } from "../base/secrets.ts";
import type { PlanContext } from "./step.ts";

/** Reads a field of a batch's first row as text, spelt by its mask. For steps that take one row at a time. */
export function textOfField(name: string, setting: SettingPath | string, context: PlanContext) {
  const index = context.field(name, setting);
  const field = context.input[index];
  const spell = valueConverter(field, { ...field, type: "text" }, context.conventions);
  return (batch: Batch) => spell(batch.column(index).get(0)) as string | null;
}

/** The new fields that the user has given names, out of those that a step can add, and their columns for one row. */
export function namedFields<Key extends string>(
  names: Partial<Record<NoInfer<Key>, string>>,
  types: Record<Key, FieldType>,
) {
  const keys = (Object.keys(types) as Key[]).filter((key) => names[key]);
  return {
    fields: keys.map((key): Field => ({ name: names[key]!, type: types[key] })),
    columns: (values: Record<Key, Value>) => keys.map((key) => columnOf(types[key], [values[key]])),
  };
}

/** What went wrong outside, as the failure of one row. Stopping the run is no row's fault. */
export function failureOf(error: unknown, code: string, reason: string, signal: AbortSignal): Failure {
  signal.throwIfAborted();
  return { code, reason, message: redact(messageOf(error)) };
}
