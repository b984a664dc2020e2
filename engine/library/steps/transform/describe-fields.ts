import type { Field, FieldType } from "../../../../shared/fields.ts";
import { Batch } from "../../../data/batch.ts";
import { columnOf } from "../../../data/column.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

const allFacts: [
  name: string,
  type: FieldType,
  (field: Field, index: number, rows: number) => string | number | null,
][] = [
  ["position", "integer", (_, index) => index + 1],
  ["name", "text", ({ name }) => name],
  ["type", "text", ({ type }) => type],
  ["length", "integer", ({ length }) => length ?? null],
  ["scale", "integer", ({ scale }) => scale ?? null],
  ["rows", "integer", (_, __, rows) => rows],
  ["mask", "text", ({ mask }) => mask ?? null],
];

export default defineStep({
  label: "Describe fields",
  icon: "table-columns-split",
  help: "In place of the rows that arrive, gives one for each of their fields, and says how many arrived.",
  keywords: ["metadata structure of stream", "columns", "schema", "types"],
  settings: setting.object({
    fields: setting.list("Fields", setting.field(), { placeholder: "All" }).default([]),
    withoutRows: setting
      .flag("Even if no row arrives", { description: "When this is off, an empty input gives no rows." })
      .default(true),
    withMasks: setting
      .flag("Give each field's mask too", { advanced: true, description: "Adds a field called `mask`." })
      .default(false),
  }),
  caption: ({ fields }) => fields.join(", ") || "all fields",
  plan({ fields, withoutRows, withMasks }, context) {
    const facts = allFacts.filter(([name]) => withMasks || name !== "mask");
    const chosen = fields.map((name, index) => context.field(name, ["fields", index]));
    const positions = chosen.length > 0 ? chosen : [...context.input.keys()];
    return {
      kind: "gathering",
      rows: "replaces",
      fields: facts.map(([name, type]) => ({ name, type })),
      open(run) {
        let rows = 0;
        return {
          process: (batch) => void (rows += batch.length),
          finish() {
            if (rows === 0 && !withoutRows) return undefined;
            const first = run.source() + 1;
            return Batch.of(
              facts.map(([, type, fact]) =>
                columnOf(
                  type,
                  positions.map((at) => fact(context.input[at], at, rows)),
                ),
              ),
              Float64Array.from(positions.keys(), (row) => first + row),
            );
          },
        };
      },
    };
  },
  whyNoRename: "gives the names of fields as values",
  examples: [
    {
      title: "Two fields",
      settings: { fields: ["id", "city"] },
      input: { fields: { id: "integer", city: "text" }, rows: [[1, "Oslo"]] },
      output: {
        fields: {
          position: "integer",
          name: "text",
          type: "text",
          length: "integer",
          scale: "integer",
          rows: "integer",
        },
        rows: [
          [1, "id", "integer", null, null, 1],
          [2, "city", "text", null, null, 1],
        ],
      },
    },
  ],
});
