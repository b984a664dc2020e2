import type { z } from "zod";
import type { Field } from "../../../../shared/fields.ts";
import { SettingError } from "../../../base/errors.ts";
import { setting } from "../../../sdk/settings.ts";
import type { PlanContext } from "../../../sdk/step.ts";

const comparisons = {
  "=": "=",
  same: "=, or both null",
  "<>": "≠",
  "<": "<",
  "<=": "≤",
  ">": ">",
  ">=": "≥",
  like: "is like",
  between: "is between",
  null: "is null",
  "not-null": "is not null",
};

export type Comparison = keyof typeof comparisons;

const key = setting.object({
  column: setting.column(),
  comparison: setting.choice("Comparison", comparisons).default("="),
  field: setting.field("Field", { placeholder: "Same name", sameAs: "column" }).optional(),
  upperField: setting.field("and", { when: { comparison: ["between"] }, advanced: true }).optional(),
});

export const keysSetting = setting
  .list("Keys", key, { description: "A row of the table matches when its columns compare like this with the fields." })
  .default([]);

export type KeySetting = z.output<typeof key>;

/** A condition on a column, with the incoming fields that it is compared with. */
export interface PlannedKey {
  column: string;
  comparison: Comparison;
  operands: { index: number; field: Field }[];
}

export function planKeys(keys: KeySetting[], context: PlanContext): PlannedKey[] {
  if (keys.length === 0) throw new SettingError("keys", "Choose at least one key: with none, every row would match");
  return keys.map(({ column, comparison, field = column, upperField }, at) => {
    const operand = (name: string | undefined, key: string) => {
      if (name === undefined) throw new SettingError(["keys", at, key], `"${column}" is between needs a second field`);
      const index = context.field(name, ["keys", at, key]);
      return { index, field: context.input[index] };
    };
    const operands = comparison.endsWith("null") ? [] : [operand(field, "field")];
    if (comparison === "between") operands.push(operand(upperField, "upperField"));
    return { column, comparison, operands };
  });
}
