import type { Field } from "../../../shared/fields.ts";
import type { Batch } from "../../data/batch.ts";
import { isCode } from "../../data/codes.ts";
import type { KeyPart, Keys } from "../../data/keys.ts";
import { keysOf } from "../../data/keys.ts";
import { setting } from "../../sdk/settings.ts";
import type { PlanContext } from "../../sdk/step.ts";

export const ignoreCaseSetting = setting
  .flag("Ignore case", { description: "`Porto` and `PORTO` count as the same." })
  .default(false);

export const neighboursSetting = setting
  .flag("Neighbours only", {
    advanced: true,
    description: "Starts a new group whenever the key changes, as Kettle does. Unsorted rows then repeat a group.",
  })
  .default(false);

export const wholeGroupsSetting = setting
  .flag("All rows of a group come in one run", {
    advanced: true,
    description: "Otherwise, after a source that gives only new rows, the results may not replace rows of a table.",
  })
  .default(false);

/** For a plan's `totals`. */
export const totalsOf = (
  { wholeGroups }: { wholeGroups: boolean },
  by: number[],
  fields: { name: string }[],
  { input }: PlanContext,
) =>
  wholeGroups || fields.length === 0
    ? undefined
    : { by: by.map((at) => input[at].name), fields: fields.map(({ name }) => name) };

export const groupSetting = setting
  .list("Group by", setting.field(), { placeholder: "All rows are one group" })
  .default([]);

export const wholeAveragesSetting = setting
  .flag("Cut averages of integers to whole numbers", {
    advanced: true,
    importedOnly: true,
    description: "Otherwise such an average is a float, with its fraction.",
  })
  .default(false);

export const emptyDiffersSetting = setting
  .flag("Empty text differs from null", {
    advanced: true,
    importedOnly: true,
    description: "Even in a flow that takes empty text for null everywhere else.",
  })
  .default(false);

/** What making and matching keys needs to know of a step. */
export type KeyContext = Pick<PlanContext, "input" | "inputs" | "field" | "conventions" | "warn">;

export const keyPartOf = (field: Field, { conventions }: KeyContext, own: Partial<KeyPart> = {}): KeyPart => ({
  type: field.type,
  emptyIsNull: conventions.emptyTextIsNull,
  ...own,
  ignoreCase: own.ignoreCase ?? field.ignoreCase,
});

/** Makes the keys of main batches from the columns at these positions. Case counts as a field says, unless given. */
export function keyMaker(
  indexes: number[],
  context: KeyContext,
  ignoreCase: (boolean | undefined)[] = [],
  emptyDiffers = false,
): (batch: Batch) => Keys {
  const parts = indexes.map((index, at) =>
    keyPartOf(context.input[index], context, {
      ignoreCase: ignoreCase[at],
      asWritten: isCode(context.input[index]),
      ...(emptyDiffers && { emptyIsNull: false }),
    }),
  );
  return (batch) => keysOf(batch.with(indexes).columns, parts, batch.length);
}

export const fieldIndexes = (names: string[], path: string, context: PlanContext, port?: string) =>
  names.map((name, index) => context.field(name, [path, index], port));
