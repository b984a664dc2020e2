import type { z } from "zod";
import type { Field } from "../../../../shared/fields.ts";
import type { Settings } from "../../../../shared/flow.ts";
import type { Failure } from "../../../../shared/run.ts";
import { SettingError } from "../../../base/errors.ts";
import { setting } from "../../../sdk/settings.ts";
import type { PlanContext, Remedy } from "../../../sdk/step.ts";
import type { Keyed } from "../../../sdk/environment/run-scope.ts";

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

export const isEquality = (comparison: Comparison) => comparison === "=" || comparison === "same";

const key = setting.object({
  column: setting.column(),
  comparison: setting.choice("Comparison", comparisons).default("="),
  field: setting.field("Field", { placeholder: "Same name", sameAs: "column" }).optional(),
  upperField: setting.field("and", { when: { comparison: ["between"] }, advanced: true }).optional(),
});

export const keysSetting = setting
  .list("Keys", key, { description: "A row of the table matches when its columns compare like this with the fields." })
  .default([]);

export const NULL_KEY = "NULL_KEY";
export const BLANK_KEY = "BLANK_KEY";
export const SIMILAR_KEY = "SIMILAR_KEY";
export const SHORT_KEY = "SHORT_KEY";

export const shortKeysSetting = setting
  .choice(
    "A new key that is another but for leading zeros or outer spaces",
    { fail: "Fails its row", differ: "Is a different key" },
    {
      advanced: true,
      description:
        "A spreadsheet makes 12 of the code 00012 when it saves a file again, and a typed key may end in a space.",
    },
  )
  .default("fail");

export const similarKeysSetting = setting
  .choice(
    "Keys that differ in case, accents or spaces",
    { fail: "Fail the row", same: "Are the same key" },
    { advanced: true, description: "Where the table's collation makes them equal." },
  )
  .default("fail");

/** For the steps that change the rows that match. */
export const matchSettings = {
  nullKeys: setting
    .choice(
      "A null in a key",
      { "one-row": "Matches null, with care", match: "Always matches null", never: "Matches nothing" },
      {
        advanced: true,
        description:
          "With care, a row fails if its key has a blank part and it would replace another row of the same run.",
      },
    )
    .default("one-row"),
  similarKeys: similarKeysSetting,
  shortKeys: shortKeysSetting,
};

export const compareFirstSetting = setting
  .flag("Compare only the first match", {
    advanced: true,
    importedOnly: true,
    description:
      "If it has the row's values, no match is updated. Empty text there counts as null, if it does in the flow.",
  })
  .default(false);

export const unroundedKeysSetting = setting
  .flag("Search for keys before they are rounded", {
    advanced: true,
    importedOnly: true,
    description: "A key that its column rounds then matches nothing, so its row is inserted each time.",
  })
  .default(false);

export function keyRemedies(failures: Failure[]): Remedy[] {
  const remedy = (code: string, label: string, message: string, settings: Settings): Remedy => ({
    label,
    message,
    settings,
    cures: (failure) => failure.code === code,
  });
  return [
    remedy(NULL_KEY, "Let null match nothing", "lack a key", { nullKeys: "never" }),
    remedy(BLANK_KEY, "Take them for one record", "share a key that has a blank part", { nullKeys: "match" }),
    remedy(SIMILAR_KEY, "Take them for the same key", "differ from a key only in case, accents or spaces", {
      similarKeys: "same",
    }),
    remedy(SHORT_KEY, "Take them for different keys", "differ from a key only in leading zeros or outer spaces", {
      shortKeys: "differ",
    }),
  ].filter((each) => failures.some((failure) => each.cures(failure)));
}

export type KeySetting = z.output<typeof key>;

/** A condition on a column, with the incoming fields that it is compared with. */
export interface PlannedKey {
  column: string;
  comparison: Comparison;
  operands: { index: number; field: Field }[];
  /** The step rounds the field as it writes this column, so it must search for the rounded value. */
  rounded?: boolean;
  /** It is compared as in memory and not as in SQL: null is the least value, and a time keeps its time of day. */
  asInMemory?: boolean;
}

/** For a step that finds rows by these keys, and changes them with the `updated` fields. */
export const keyedBy = (keys: PlannedKey[], updated: { field: Field }[], { input }: PlanContext): Keyed => ({
  keyFields: keys.flatMap(({ operands }) => operands.map(({ field }) => field.name)),
  keptFields: input.map(({ name }) => name).filter((name) => !updated.some(({ field }) => field.name === name)),
});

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
