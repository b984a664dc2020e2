import { withoutContent } from "../../../../shared/fields.ts";
import type { Field } from "../../../../shared/fields.ts";
import type { SettingPath } from "../../../../shared/settings.ts";
import { SettingError } from "../../../base/errors.ts";
import { aType, convert, mixesTypes } from "../../../compute/expression/coerce.ts";
import { fieldTerm, typedValue } from "../../../compute/expression/compile.ts";
import { firstNotNull } from "../../../compute/expression/functions/logic.ts";
import type { Term } from "../../../compute/expression/term.ts";
import { inUsualDigits, isCode } from "../../../data/codes.ts";
import { fieldFormatSettings, onSetting } from "../../../sdk/field-settings.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

/** A filler is no code, so it gets the digits that its field's values usually have. */
const writtenAsField = (filler: Term, field: Field): Term => ({
  ...filler,
  constant: undefined,
  evaluate: (batch, reject) => inUsualDigits(field, filler.evaluate(batch, reject)),
});

export default defineStep({
  label: "Fill nulls",
  icon: "paint-bucket",
  help: "Puts a value in place of null: in one field, in all fields of a type, or in all fields.",
  keywords: ["if field value is null", "if null", "default", "coalesce", "missing"],
  settings: setting.object({
    fills: setting
      .list(
        "Values",
        setting.object({
          field: setting.field("Field", { placeholder: "Every field" }).optional(),
          ofType: setting.type("Of type", { placeholder: "Any" }).optional(),
          value: setting.text("Value", { placeholder: "Empty text" }).default(""),
          mask: fieldFormatSettings.mask,
        }),
        { description: "A field takes the first line that fits it." },
      )
      .default([]),
  }),
  caption: ({ fills }) => fills.map(({ field, ofType }) => field ?? `all ${ofType ?? "fields"}`).join(", "),

  plan({ fills }, context) {
    const named = fills.map(({ field }, index) =>
      field === undefined ? -1 : context.field(field, ["fills", index, "field"]),
    );
    function filled(field: Field, column: number) {
      const index = fills.findIndex(
        ({ ofType = field.type }, at) => ofType === field.type && [-1, column].includes(named[at]),
      );
      if (index < 0) return undefined;
      const { value, mask = field.mask } = fills[index];
      const path: SettingPath = ["fills", index, "value"];
      const filler = onSetting(path, () =>
        convert({ ...typedValue(value), name: field.name }, { ...field, mask }, context),
      );
      // In Kettle a value that does not suit a field is a fault only once that field is null.
      if (filler.constant === undefined && !mixesTypes(context))
        throw new SettingError(path, `"${value}" is not ${aType(field.type)}, as ${field.name} needs`);
      const own = isCode(field) && filler.constant !== undefined ? writtenAsField(filler, field) : filler;
      return firstNotNull([fieldTerm(field.name, context, path), own], context);
    }
    const terms = context.input.map(filled);
    return {
      kind: "stateless",
      // The filler need not be one of an enum's values, a UUID or a time.
      fields: context.input.map((field, at) =>
        terms[at] && ["enum", "uuid", "time"].includes(field.content ?? "") ? withoutContent(field) : field,
      ),
      open: () => ({
        process: (batch, reject) => batch.with(terms.map((term, column) => term?.evaluate(batch, reject) ?? column)),
      }),
    };
  },

  examples: [
    {
      title: "One field, then all integers",
      settings: {
        fills: [
          { field: "city", value: "unknown" },
          { ofType: "integer", value: "0" },
        ],
      },
      input: {
        fields: { city: "text", note: "text", sold: "integer" },
        rows: [
          [null, null, null],
          ["Oslo", "", 4],
        ],
      },
      output: {
        fields: { city: "text", note: "text", sold: "integer" },
        rows: [
          ["unknown", null, 0],
          ["Oslo", "", 4],
        ],
      },
    },
  ],
});
