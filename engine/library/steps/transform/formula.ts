import type { z } from "zod";
import type { Field } from "../../../../shared/fields.ts";
import { findField, isTemporal } from "../../../../shared/fields.ts";
import { MAIN } from "../../../../shared/flow.ts";
import { Batch } from "../../../data/batch.ts";
import { holdsTimestamps } from "../../../data/java-text.ts";
import { isTimestamp } from "../../../data/masks/date-mask.ts";
import { spellingOf } from "../../../data/spelling.ts";
import type { Reject } from "../../../data/value.ts";
import { convert, mixesTypes, withAllDigits } from "../../../compute/expression/coerce.ts";
import { compileExpression } from "../../../compute/expression/compile.ts";
import { fieldOf, firstFailures } from "../../../compute/expression/term.ts";
import { dropScaleSetting, fieldFormatSettings } from "../../../sdk/field-settings.ts";
import { setting } from "../../../sdk/settings.ts";
import type { PlanContext, StepPlan } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

const advanced = true;

const formula = setting.object({
  field: setting.newField("Field", { description: "A new field, or an incoming one to replace." }),
  expression: setting.expression("Expression", { placeholder: "[unit price] * quantity" }),
  type: setting.type("Type", { advanced, placeholder: "That of the expression" }).optional(),
  ...fieldFormatSettings,
  mask: fieldFormatSettings.mask.meta({ advanced }),
  temporary: setting.flag("Temporary", { advanced, description: "Only for the formulas below." }).default(false),
  keepBoth: setting
    .flag("Never replace", {
      advanced,
      importedOnly: true,
      description: "If the name is taken, the new field gets a number after it.",
    })
    .default(false),
  leastLength: setting
    .count("Length at least", { advanced, importedOnly: true, description: "A field that is longer keeps its length." })
    .optional(),
  dropScale: dropScaleSetting,
});

/** One column for each incoming field and each formula. A column that a later one has hidden has no name. */
function planColumns(formulas: z.output<typeof formula>[], lengthFrom: string[], context: PlanContext) {
  const usualSize = lengthFrom.length > 0 && { length: Math.max(...lengthFrom.map((text) => text.length)) };
  const columns: Field[] = [...context.input];
  const output = columns.map((field, column) => ({ field, column }));
  const terms = formulas.map(
    ({ field: name, expression, type, temporary, keepBoth, leastLength, dropScale, ...format }, index) => {
      const hidden = keepBoth ? -1 : findField(columns, name);
      const old = columns[hidden] as Field | undefined;
      const term = compileExpression(expression, columns, context, ["formulas", index, "expression"], (found) => {
        const wanted = type ?? (found.written === "null" ? old?.type : undefined);
        const typed = wanted
          ? withAllDigits(found, convert(found, { ...format, type: wanted }, context), context)
          : found;
        const inherited = old?.type === typed.type && (mixesTypes(context) ? old : spellingOf(old));
        const result = { ...usualSize, ...inherited, ...typed, ...format, name: old?.name ?? name };
        // Only a plain copy of a code is still one.
        if (!typed.mayBeCode || format.rounding || format.scale !== undefined) delete result.mayBeCode;
        const copiesTimestamps = isTemporal(result.type) && holdsTimestamps(found) && mixesTypes(context);
        if (copiesTimestamps && !isTimestamp(result)) result.holdsTimestamps = true;
        else delete result.holdsTimestamps;
        // A new value has its own zeros. Only with a length does the field's scale spell it.
        const hasOwnZeros = result.type === "decimal" && !result.length && mixesTypes(context);
        if (hasOwnZeros) result.scale = format.scale ?? typed.scale;
        if (dropScale && result.type === "float") result.scale = format.scale;
        return leastLength ? { ...result, length: Math.max(leastLength, old?.length ?? 0) } : result;
      });
      const made = { field: fieldOf(term), column: columns.length };
      const place = output.findIndex(({ field }) => old && field.name === old.name);
      if (!temporary) output[place < 0 ? output.length : place] = made;
      if (old) columns[hidden] = { ...old, name: "" };
      columns.push(made.field);
      return term;
    },
  );
  return { terms, output };
}

export default defineStep({
  label: "Formula",
  icon: "square-function",
  help: "Works out new fields, or new values for incoming ones. Each formula can use the results of those above it.",
  keywords: [
    "mail validator",
    "calculator",
    "expression",
    "add constants",
    "string operations",
    "replace in string",
    "strings cut",
    "concat fields",
    "null if",
    "number range",
    "java expression",
    "checksum",
    "random value",
    "get variables",
    "system info",
    "set field value",
  ],
  settings: setting.object({
    formulas: setting
      .list("Formulas", formula, {
        description: "Worked out from top to bottom. One with the name of an incoming field replaces its value.",
      })
      .default([]),
    remove: setting
      .list("Then remove", setting.field(), {
        advanced,
        description: "Incoming fields to leave out once the formulas have used them.",
      })
      .default([]),
    lengthFrom: setting
      .list("Texts that give the length", setting.text("Text"), {
        advanced,
        importedOnly: true,
        description: "A field with no length of its own gets that of the longest.",
      })
      .default([]),
    oneRow: setting
      .flag("Make one row if no hop arrives", { advanced, description: "To start a flow from variables or the date." })
      .default(false),
  }),
  inputs: ({ oneRow }) => [{ name: MAIN, optional: oneRow }],
  caption: ({ formulas }) =>
    formulas.length === 1
      ? `${formulas[0].field} = ${formulas[0].expression}`
      : [...new Set(formulas.filter(({ temporary }) => !temporary).map(({ field }) => field))].join(", "),

  plan({ formulas, remove, lengthFrom }, context): StepPlan {
    const { terms, output } = planColumns(formulas, lengthFrom, context);
    const removed = remove.map((name, index) => context.field(name, ["remove", index]));
    const kept = output.filter((_, place) => !removed.includes(place));
    const fields = kept.map(({ field }) => field);
    function process(batch: Batch, rejectAgain: Reject) {
      const reject = firstFailures(rejectAgain);
      const all = terms.reduce((known, term) => known.append([term.evaluate(known, reject)]), batch);
      return all.with(kept.map(({ column }) => column));
    }
    if (MAIN in context.inputs) return { kind: "stateless", fields, open: () => ({ process }) };
    return {
      kind: "source",
      fields,
      rejectedFields: [],
      whyNoRetry: "makes its own row",
      open: (run) => ({
        read() {
          const row = Batch.of([], Float64Array.of(run.source() + 1));
          return process(row, run.rejecter(row));
        },
      }),
    };
  },

  examples: [
    {
      title: "Add a total and a size, and tidy a field",
      settings: {
        formulas: [
          { field: "total", expression: "[unit price] * quantity" },
          { field: "size", expression: "if(total > 50, 'large', 'small')" },
          { field: "email", expression: "lower(trim(email))" },
        ],
      },
      input: {
        fields: { email: "text", "unit price": "decimal", quantity: "integer" },
        rows: [
          [" Ana@Example.org", "19.99", 3],
          [null, "0.1", 3],
        ],
      },
      output: {
        fields: { email: "text", "unit price": "decimal", quantity: "integer", total: "decimal", size: "text" },
        rows: [
          ["ana@example.org", "19.99", 3, "59.97", "large"],
          [null, "0.1", 3, "0.3", "small"],
        ],
      },
    },
    {
      title: "A row whose value cannot be worked out is rejected",
      settings: { formulas: [{ field: "each", expression: "round(cost / parts, 2)" }] },
      input: {
        fields: { cost: "integer", parts: "integer" },
        rows: [
          [10, 3],
          [10, 0],
        ],
      },
      output: { fields: { cost: "integer", parts: "integer", each: "decimal" }, rows: [[10, 3, "3.33"]] },
      rejected: ["round(cost / parts, 2) cannot be divided by zero"],
    },
  ],
});
