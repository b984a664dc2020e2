/* A retry converts a row's values again. What was wrong with its line or cell does not show in those values. */
import type { Field } from "../../../../shared/fields.ts";
import type { StepPlan } from "../../../sdk/step.ts";

/** The advice for a row that has a value which no detected field takes. */
export const LIST_THE_FIELDS = "list the fields that you want";

interface FaultSettings {
  fields: readonly (Field & { nullIf?: string })[];
  detected?: boolean;
  totals?: string;
  shortRows?: string;
  bareNumbers?: boolean;
  badValues?: string;
}

/** A reader's `judgeAgain`. Such a fault lasts until the row is edited, or a setting says how to read it. */
export const judgeFaults =
  ({ fields, detected, totals, shortRows, bareNumbers, badValues }: FaultSettings): StepPlan["judgeAgain"] =>
  ({ code, field: name, value, detail }, edited) => {
    const failsUnless = (isCured: boolean | undefined) => (isCured ? undefined : "fails");
    if (name === undefined) {
      if (edited.length > 0) return undefined;
      if (code === "TOTAL_ROW") return totals === "skip" ? "left-out" : failsUnless(totals === "keep");
      if (code === "TOO_FEW_FIELDS") return failsUnless(shortRows === "fill");
      return failsUnless(!detected && detail?.endsWith(LIST_THE_FIELDS));
    }
    const field = fields.find((each) => each.name === name);
    if (!field || edited.includes(name)) return undefined;
    if (code === "CELL_FORMAT") return failsUnless(bareNumbers || field.type === "text");
    if (code === "CELL_ERROR")
      return failsUnless(field.nullIf === value || (badValues === "null" && field.type !== "text"));
    // A value that could not even be kept as text would come back as null.
    return failsUnless(value !== undefined);
  };
