import type { z } from "zod";
import type { CheckKind } from "../../../shared/checks.ts";
import { checkKinds } from "../../../shared/checks.ts";
import type { SettingHints } from "../../../shared/settings.ts";
import { describeSettings } from "../../sdk/parse-settings.ts";
import { setting } from "../../sdk/settings.ts";

export const onlyFor = (...check: CheckKind[]): SettingHints => ({ when: { check } });

export const kindSetting = setting.choice("Check", checkKinds);

/** The checks that name a field or column. */
export const ofField = onlyFor(
  ...(Object.keys(checkKinds) as CheckKind[]).filter((kind) => kind !== "row-count" && kind !== "condition"),
);
export const ofKey = onlyFor("unique", "relationship");
export const ofTwoSources = onlyFor("relationship", "total");

export const ageUnits = { minutes: "Minutes", hours: "Hours", days: "Days" };

/** What the checks of a step and of an entry have in common, after their kind and their field. */
export const demandSettings = {
  level: setting.choice("If broken", { fail: "Fail", warn: "Warn" }).default("fail"),
  values: setting
    .list("Accepted", setting.text("Value"), { ...onlyFor("accepted"), description: "Any other value offends." })
    .default([]),
  min: setting
    .text("At least", {
      inline: true,
      ...onlyFor("range", "row-count"),
      description: "The lower bound, which is itself allowed.",
    })
    .optional(),
  max: setting
    .text("At most", {
      inline: true,
      ...onlyFor("range", "row-count"),
      description: "The upper bound, which is itself allowed.",
    })
    .optional(),
  pattern: setting.regex("Whole value fits", onlyFor("pattern")).optional(),
  condition: setting.expression("Must hold", { placeholder: "shipped >= ordered", ...onlyFor("condition") }).optional(),
  age: setting
    .number("Newest is at most", {
      inline: true,
      ...onlyFor("freshness"),
      description: "The age that the latest value may have, in the unit beside it.",
    })
    .min(0)
    .optional(),
  unit: setting.choice("Old in", ageUnits, { inline: true, ...onlyFor("freshness") }).default("hours"),
  tolerance: setting
    .text("Tolerance", {
      advanced: true,
      placeholder: "0",
      description:
        "A number, or a percentage such as `0.5%`: of offending rows, or by which a count, an age or a total may be off.",
    })
    .optional(),
  name: setting.text("Name", { advanced: true, placeholder: "What it demands" }).optional(),
};

export interface Check extends z.output<z.ZodObject<typeof demandSettings>> {
  check: CheckKind;
  field?: string;
  /** The further fields of a key. */
  with: string[];
  /** The input that has the second source's rows. */
  other?: string;
  otherField?: string;
  otherWith: string[];
}

export const checksCaption = (checks: { check: CheckKind }[]) =>
  [...new Set(checks.map(({ check }) => checkKinds[check].toLowerCase()))].join(", ");

/** The checks without what the form hides for their kind, which stays in the flow when the kind is changed. */
export function asShown<Schema extends z.ZodObject>(schema: Schema, checks: z.output<Schema>[]): z.output<Schema>[] {
  const { properties = {} } = describeSettings(schema);
  return checks.map((given) => {
    const shown = Object.entries(given).filter(([key]) => properties[key].when?.check.includes(given.check) ?? true);
    return schema.parse(Object.fromEntries(shown));
  });
}
