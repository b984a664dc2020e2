import type { Batch } from "../../data/batch.ts";
import { asText } from "../../data/column.ts";
import { SettingError } from "../../base/errors.ts";
import type { PlanContext } from "../../sdk/step.ts";

/** The values of the text field that a setting names, such as paths. There are none if it names no field. */
export function textOfField(
  name: string | undefined,
  setting: string,
  context: PlanContext,
): (batch: Batch) => readonly (string | null)[] {
  if (!name) return () => [];
  const position = context.field(name, setting);
  if (context.input[position].type !== "text") throw new SettingError(setting, `${name} must be text`);
  return (batch) => asText(batch.column(position)).strings;
}
