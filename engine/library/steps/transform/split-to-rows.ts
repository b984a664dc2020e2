import type { Field } from "../../../../shared/fields.ts";
import { originRange, rowRange } from "../../../data/batch.ts";
import { asText } from "../../../data/column.ts";
import { keepingConverter } from "../../../data/convert.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import { javaRegex } from "../../../base/java-regex.ts";
import { inPieces } from "../../../compute/rows/pieces.ts";
import { splitAtPattern, splitAtText } from "../../../compute/rows/split-lists.ts";
import { onSetting } from "../../../sdk/field-settings.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

export default defineStep({
  label: "Split to rows",
  icon: "list-tree",
  help: "Gives a row for each part of a list. Empty parts are kept, and a null or empty list gives one row with a null.",
  keywords: ["split field to rows", "explode", "unnest"],
  settings: setting.object({
    field: setting.field(),
    separator: setting
      .text("Separator", { description: "What stands between the parts of the list." })
      .min(1)
      .default(","),
    isPattern: setting
      .flag("It is a regular expression", { description: "Otherwise the separator is matched as it is written." })
      .default(false),
    partField: setting.newField("Field for each part").default("part"),
    numberField: setting.newField("Field for the part's number", { placeholder: "No field" }).optional(),
    countOn: setting
      .flag("Keep counting from row to row", {
        advanced: true,
        importedOnly: true,
        description: "Otherwise the parts of each row are numbered from 1.",
      })
      .default(false),
  }),
  caption: ({ field, separator }) => `${field} at "${separator}"`,
  plan({ field, separator, isPattern, partField, numberField, countOn }, context) {
    const position = context.field(field, "field");
    const from = context.input[position];
    const spell = keepingConverter(from, { ...from, type: "text" }, context.conventions);
    const split = isPattern
      ? splitAtPattern(onSetting("separator", () => javaRegex(separator, { global: true })))
      : splitAtText(separator);
    const numbered: Field[] = numberField ? [{ name: numberField, type: "integer" }] : [];
    return {
      kind: countOn ? "ordered" : "stateless",
      rows: "expands",
      fields: [...context.input, { name: partField, type: "text" }, ...numbered],
      open() {
        let next = 1;
        return {
          *process(batch, reject) {
            const { rows, parts } = split(asText(spell(batch.column(position), reject)));
            const numbers = originRange(next, numberField ? rows.length : 0);
            for (let at = 0; !countOn && at < numbers.length; at++) {
              numbers[at] = at > 0 && rows[at] === rows[at - 1] ? numbers[at - 1] + 1 : 1;
            }
            next += rows.length;
            const made = [parts, ...numbered.map(() => new NumberColumn("integer", numbers))];
            for (let start = 0; start < rows.length; start += context.batchRows) {
              const some = rowRange(start, Math.min(rows.length, start + context.batchRows));
              const repeated = batch.select(rows.subarray(start, start + some.length));
              yield* inPieces(repeated.append(made.map((column) => column.take(some))));
            }
          },
        };
      },
    };
  },
  examples: [
    {
      title: "A row for each tag",
      settings: { field: "tags", partField: "tag", numberField: "number" },
      input: { fields: { tags: "text" }, rows: [["red,,new"], [null], [""]] },
      output: {
        fields: { tags: "text", tag: "text", number: "integer" },
        rows: [
          ["red,,new", "red", 1],
          ["red,,new", "", 2],
          ["red,,new", "new", 3],
          [null, null, 1],
          ["", null, 1],
        ],
      },
    },
  ],
});
