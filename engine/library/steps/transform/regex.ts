import type { Field } from "../../../../shared/fields.ts";
import { findField } from "../../../../shared/fields.ts";
import type { Batch } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { asText } from "../../../data/column.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import { TextColumn } from "../../../data/text-column.ts";
import type { Reject } from "../../../data/value.ts";
import { SettingError } from "../../../base/errors.ts";
import { asTextTerm } from "../../../compute/expression/coerce.ts";
import { fieldTerm } from "../../../compute/expression/compile.ts";
import { countGroups, javaRegex } from "../../../base/java-regex.ts";
import { partSettings, planParts } from "../../../compute/expression/parts.ts";
import { onSetting } from "../../../sdk/field-settings.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

export default defineStep({
  label: "Regex",
  icon: "regex",
  help: "Tests a field with a regular expression, and makes a field of each of its groups.",
  keywords: ["regex evaluation", "regular expression", "extract", "pattern", "parse"],
  settings: setting.object({
    field: setting.field(),
    pattern: setting.regex("Pattern", { placeholder: String.raw`([A-Z]+)-(\d+)` }),
    match: setting.choice("It must fit", { whole: "The whole value", part: "Any part of it" }).default("whole"),
    ignoreCase: setting
      .flag("Ignore letter case", { description: "`a` in the pattern matches `A` too." })
      .default(false),
    fields: setting
      .list("Groups", setting.object(partSettings), { description: "One for each group, in order." })
      .default([]),
    noMatch: setting
      .choice("If it does not fit", { null: "The groups are null", fail: "Fail the row" })
      .default("null"),
    result: setting.newField("Field for whether it fits").optional(),
    replaceFields: setting
      .flag("Replace fields of the same name", {
        advanced: true,
        description: "Otherwise the new field gets a number after its name.",
      })
      .default(true),
    keepNulls: setting
      .flag("Null gives null groups", {
        advanced: true,
        importedOnly: true,
        description: "Even those with a value for null.",
      })
      .default(false),
  }),
  caption: ({ field, pattern }) => `${field} ~ ${pattern}`,

  plan({ field, pattern, match, ignoreCase, fields, noMatch, result, replaceFields, keepNulls }, context) {
    const text = asTextTerm(fieldTerm(field, context, "field"), context);
    const regex = onSetting("pattern", () => javaRegex(pattern, { whole: match === "whole", ignoreCase }));
    if (fields.length > 0 && fields.length !== countGroups(regex)) {
      const counts = `it has ${countGroups(regex)}, and ${fields.length} are listed`;
      throw new SettingError(
        "fields",
        `Each group of the pattern needs a field: ${counts}. Write (?:…) for a group with none`,
      );
    }
    const parts = planParts(fields, context);
    const made: Field[] = [...(result ? [{ name: result, type: "boolean" as const }] : []), ...parts.fields];
    const places = made.map(({ name }) => (replaceFields ? findField(context.input, name) : -1));
    function arrange<Item>(old: Item[], added: Item[]): Item[] {
      const kept = old.map((item, index) => added[places.indexOf(index)] ?? item);
      return [...kept, ...added.filter((_, index) => places[index] < 0)];
    }

    function process(batch: Batch, reject: Reject) {
      const values = asText(text.evaluate(batch, reject)).strings;
      const fits = new Float64Array(values.length);
      const groups = fields.map(() => new Array<string | null>(values.length));
      values.forEach((value, row) => {
        const found = value === null ? null : regex.exec(value);
        for (let group = 0; group < groups.length; group++) groups[group][row] = found?.[group + 1] ?? null;
        if (found) fits[row] = 1;
        else if (noMatch === "fail" && value !== null)
          reject(row, { field: text.name, value, reason: "does not fit the pattern", code: "NO_MATCH" });
      });
      const read = parts.read(
        batch,
        groups.map((strings) => TextColumn.fromStrings(strings)),
        reject,
      );
      const present = keepNulls && Int32Array.from(values, (value, row) => (value ? row : -1));
      const typed = present ? read.map((column) => column.take(present)) : read;
      const columns = result ? [new NumberColumn("boolean", fits), ...typed] : typed;
      return batch.with(arrange<Column | number>([...context.input.keys()], columns));
    }
    return { kind: "stateless", fields: arrange(context.input, made), open: () => ({ process }) };
  },

  examples: [
    {
      title: "Take a code apart",
      settings: {
        field: "code",
        pattern: String.raw`([A-Z]+)-(\d+)`,
        result: "valid",
        fields: [{ name: "series" }, { name: "number", type: "integer" }],
      },
      input: { fields: { code: "text" }, rows: [["AB-12"], ["see AB-12"]] },
      output: {
        fields: { code: "text", valid: "boolean", series: "text", number: "integer" },
        rows: [
          ["AB-12", true, "AB", 12],
          ["see AB-12", false, null, null],
        ],
      },
    },
  ],
});
