import { valueConverter } from "../../../data/convert.ts";
import type { Value } from "../../../data/value.ts";
import { setting } from "../../../sdk/settings.ts";
import type { ExampleTable } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

const scopes = { parent: "Its job", grandparent: "Its job and the one above", root: "All jobs above" };
const latest: ExampleTable = { fields: { day: "date" }, rows: [["2024-02-29"]] };

export default defineStep({
  label: "Set variables",
  icon: "variable",
  help: "Turns the fields of a single row into variables, for the entries that follow in the job. Other steps of this transformation have started by then, and do not see them.",
  keywords: ["job", "parameter"],
  settings: setting.object({
    variables: setting
      .list(
        "Variables",
        setting.object({
          field: setting.field(),
          name: setting.text("Variable", { description: "Its name. Later entries use it as `${NAME}`." }).min(1),
          scope: setting.choice("Valid in", scopes).default("parent"),
          default: setting.text("If no row arrives", { advanced: true, placeholder: "Empty" }).optional(),
        }),
        { description: "Each takes its value from a field of the row." },
      )
      .min(1),
    useMasks: setting
      .flag("Spell values by their fields' masks", {
        advanced: true,
        description: "Otherwise numbers and times have the usual spelling of their type.",
      })
      .default(true),
  }),
  caption: ({ variables }) => variables.map(({ name }) => name).join(", "),
  plan({ variables, useMasks }, context) {
    const { input, conventions, environment } = context;
    const readers = variables.map(({ field }, at) => {
      const index = context.field(field, ["variables", at, "field"]);
      const from = useMasks ? input[index] : { name: field, type: input[index].type };
      const spell = valueConverter(from, { ...from, type: "text" }, conventions);
      return (row: Value[]) => String(spell(row[index]) ?? "");
    });
    return {
      kind: "ordered",
      fields: input,
      actsAtOnce: false,
      effects: true,
      whyNoRetry: "sets variables for its job",
      open({ log }) {
        let row: Value[] | undefined;
        return {
          process(batch) {
            if (row || batch.length > 1) throw new Error("More than one row arrived, but a variable has one value");
            row = batch.row(0);
            return batch;
          },
          finish() {
            variables.forEach(({ name, scope, default: otherwise = "" }, at) => {
              environment.set(name, row ? readers[at](row) : otherwise, scope);
              log.detailed(`Set \${${name}}`);
            });
          },
        };
      },
    };
  },
  examples: [
    {
      title: "The day to load",
      settings: { variables: [{ field: "day", name: "DAY" }] },
      input: latest,
      output: latest,
    },
  ],
});
