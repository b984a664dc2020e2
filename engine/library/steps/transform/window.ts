import type { Field } from "../../../../shared/fields.ts";
import { keyColumns, keysFromColumns } from "../../../data/keys.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import { SettingError } from "../../../base/errors.ts";
import { byGroup } from "../../../compute/rows/by-group.ts";
import { fieldIndexes, groupSetting, keyMaker, neighboursSetting } from "../../../compute/rows/key-fields.ts";
import type { Offset } from "../../../compute/rows/offsets.ts";
import { offsetWork } from "../../../compute/rows/offsets.ts";
import { resourcesOf } from "../../../compute/rows/resources.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

const FARTHEST = 1_000_000;
const when = { function: ["previous", "next"] };

function isMissing(rows: Int32Array): NumberColumn {
  const flags = new Float64Array(rows.length);
  for (let row = 0; row < rows.length; row++) flags[row] = rows[row] < 0 ? 1 : 0;
  return new NumberColumn("boolean", flags);
}

export default defineStep({
  label: "Window",
  icon: "between-horizontal-start",
  help: "Adds values from the rows before or after each row in its group, or marks a group's first and last row. Rows keep their order. For running sums and row numbers, use Group by and keep all rows.",
  keywords: ["analytic query", "lag", "lead", "identify last row", "previous row"],
  settings: setting.object({
    by: groupSetting,
    values: setting.list(
      "Fields to add",
      setting.object({
        name: setting.newField(),
        function: setting.choice("Function", {
          previous: "Earlier value",
          next: "Later value",
          "is-first": "Is the first row",
          "is-last": "Is the last row",
        }),
        field: setting.field("Of field", { when }).optional(),
        rows: setting
          .count("Rows away", { when, description: "How many rows before or after this one the value is taken from." })
          .max(FARTHEST)
          .default(1),
      }),
      { description: "Each is a value of an earlier or later row, or a mark of the row's place in its group." },
    ),
    neighbours: neighboursSetting,
  }),
  caption: ({ values }) => values.map(({ name }) => name).join(", "),
  plan({ values, neighbours, ...given }, context) {
    const by = fieldIndexes(given.by, "by", context);
    const added = values.map(({ name, function: chosen, field, rows }, index): Offset & { field: Field } => {
      if (chosen === "is-first" || chosen === "is-last") {
        return { field: { name, type: "boolean" }, offset: chosen === "is-last" ? 1 : -1, result: isMissing };
      }
      if (!field) throw new SettingError(["values", index, "field"], `"${name}" needs a field`);
      const column = context.field(field, ["values", index, "field"]);
      const offset = chosen === "next" ? rows : -rows;
      return { field: { ...context.input[column], name }, column, offset, result: (found, all) => all.take(found) };
    });
    const streams = neighbours || by.length === 0;
    const keysOf = keyMaker(by, context);
    return {
      kind: streams ? "ordered" : "gathering",
      fields: [...context.input, ...added.map(({ field }) => field)],
      prepare: (batch) => keyColumns(keysOf(batch)),
      open(run) {
        const grouping = byGroup(resourcesOf(run, context), streams ? "neighbours" : "together", () =>
          offsetWork(added),
        );
        return {
          process: (batch, _reject, [bytes, hashes]) => grouping.add(batch, keysFromColumns(bytes, hashes)),
          finish: grouping.finish,
        };
      },
    };
  },
  examples: [
    {
      title: "Each meter's previous reading",
      settings: {
        by: ["meter"],
        values: [
          { name: "before", function: "previous", field: "reading" },
          { name: "latest", function: "is-last" },
        ],
      },
      input: {
        fields: { meter: "text", reading: "integer" },
        rows: [
          ["A", 10],
          ["B", 3],
          ["A", 14],
        ],
      },
      output: {
        fields: { meter: "text", reading: "integer", before: "integer", latest: "boolean" },
        rows: [
          ["A", 10, null, false],
          ["B", 3, null, true],
          ["A", 14, 10, true],
        ],
      },
    },
  ],
});
