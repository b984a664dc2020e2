import { converter } from "../../../data/convert.ts";
import { lineLevelSetting } from "../../common/line-level.ts";
import { setting } from "../../../sdk/settings.ts";
import type { ExampleTable } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

const orders: ExampleTable = { fields: { id: "integer" }, rows: [[1], [2]] };

export default defineStep({
  label: "Write to log",
  icon: "scroll-text",
  help: "Writes a line to the log for each row, and passes the rows on.",
  keywords: ["print", "debug", "message"],
  settings: setting.object({
    message: setting.text("Message", { placeholder: "None" }).optional(),
    fields: setting.list("Fields", setting.field(), { placeholder: "All" }).default([]),
    level: lineLevelSetting,
    mostRows: setting
      .count("Most rows", { minimum: 1, placeholder: "All", description: "Later rows pass without being logged." })
      .optional(),
    fieldNames: setting
      .flag("Name the fields", { advanced: true, description: "Writes `id = 7` in place of `7`." })
      .default(true),
  }),
  caption: ({ message, fields }) => message ?? (fields.join(", ") || "All fields"),
  plan({ message, fields, level, mostRows = Infinity, fieldNames }, context) {
    const { input, conventions } = context;
    const shown = fields.length > 0 ? fields.map((name, at) => context.field(name, ["fields", at])) : [...input.keys()];
    const spellers = shown.map((index) => converter(input[index], { ...input[index], type: "text" }, conventions));
    const labels = shown.map((index) => (fieldNames ? `${input[index].name} = ` : ""));
    return {
      kind: "ordered",
      fields: input,
      independentRows: true,
      open({ log }) {
        let left = log.keeps(level) ? mostRows : 0;
        return {
          process(batch) {
            if (left === 0) return batch;
            const part = batch.slice(0, left);
            left -= part.length;
            const texts = shown.map((index, at) => spellers[at](part.column(index), () => {}));
            for (let row = 0; row < part.length; row++) {
              const values = texts.map((column, at) => `${labels[at]}${String(column.get(row))}`).join(", ");
              log.write(level, [message, values].filter(Boolean).join(": "));
            }
            return batch;
          },
        };
      },
    };
  },
  examples: [{ title: "The first row", settings: { message: "Order", mostRows: 1 }, input: orders, output: orders }],
});
