import type { Field } from "../../../../shared/fields.ts";
import { keyColumns, keysFromColumns } from "../../../data/keys.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import { SettingError } from "../../../base/errors.ts";
import { byGroup } from "../../../compute/rows/by-group.ts";
import { groupOffsets } from "../../../compute/rows/group-offsets.ts";
import {
  fieldIndexes,
  groupSetting,
  keyMaker,
  keyPartOf,
  neighboursSetting,
  totalsOf,
  wholeGroupsSetting,
} from "../../../compute/rows/key-fields.ts";
import type { Offset } from "../../../compute/rows/offsets.ts";
import { offsetWork } from "../../../compute/rows/offsets.ts";
import { rankKinds } from "../../../compute/rows/ranks.ts";
import { resourcesOf } from "../../../compute/rows/resources.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

const FARTHEST = 1_000_000;
const when = { function: ["previous", "next"] };

const found: Offset["result"] = (_rows, values) => values();

function isMissing(rows: Int32Array): NumberColumn {
  const flags = new Float64Array(rows.length);
  for (let row = 0; row < rows.length; row++) flags[row] = rows[row] < 0 ? 1 : 0;
  return new NumberColumn("boolean", flags);
}

export default defineStep({
  label: "Window",
  icon: "between-horizontal-start",
  help: "Ranks each row in its group, adds values from the rows before or after it, or marks a group's first and last row. Rows keep their order. For running sums, use Group by and keep all rows.",
  keywords: [
    "analytic query",
    "lag",
    "lead",
    "identify last row",
    "previous row",
    "rank",
    "dense rank",
    "row number",
    "top",
  ],
  settings: setting.object({
    by: groupSetting,
    order: setting
      .list(
        "Order by",
        setting.object({
          field: setting.field(),
          descending: setting
            .flag("Descending", { description: "The largest or latest value ranks first." })
            .default(false),
        }),
        {
          placeholder: "As the rows arrive",
          description: "The order within each group, for ranks and for earlier and later rows. Nulls come last.",
        },
      )
      .default([]),
    values: setting.list(
      "Fields to add",
      setting.object({
        name: setting.newField(),
        function: setting.choice("Function", {
          previous: "Earlier value",
          next: "Later value",
          "is-first": "Is the first row",
          "is-last": "Is the last row",
          rank: "Rank: 1, 2, 2, 4",
          "dense-rank": "Dense rank: 1, 2, 2, 3",
          "row-number": "Row number: 1, 2, 3, 4",
        }),
        field: setting.field("Of field", { when }).optional(),
        rows: setting
          .count("Rows away", { when, description: "How many rows before or after this one the value is taken from." })
          .max(FARTHEST)
          .default(1),
      }),
      { description: "Each is a rank, a value of an earlier or later row, or a mark of the row's place in its group." },
    ),
    neighbours: neighboursSetting,
    wholeGroups: wholeGroupsSetting,
  }),
  caption: ({ values }) => values.map(({ name }) => name).join(", "),
  plan({ values, order, neighbours, ...given }, context) {
    const by = fieldIndexes(given.by, "by", context);
    const ordered = order.map(({ field }, index) => context.field(field, ["order", index, "field"]));
    const parts = order.map(({ descending }, index) => {
      const field = context.input[ordered[index]];
      return keyPartOf(field, context, { descending, nullIsLargest: !descending, byValue: field.mayBeNumber });
    });
    if (neighbours && order.length > 0)
      throw new SettingError("order", '"Order by" does not go with "Neighbours only"');
    const added = values.map(({ name, function: chosen, field, rows }, index): Offset & { field: Field } => {
      if (chosen === "is-first" || chosen === "is-last") {
        return { field: { name, type: "boolean" }, offset: chosen === "is-last" ? 1 : -1, result: isMissing };
      }
      const rank = rankKinds.findIndex((kind) => kind === chosen);
      if (rank >= 0) {
        if (order.length === 0) throw new SettingError("order", `"${name}" needs a field to order by`);
        const column = context.input.length + rank;
        return { field: { name, type: "integer" }, column, offset: 0, result: found };
      }
      if (!field) throw new SettingError(["values", index, "field"], `"${name}" needs a field`);
      const column = context.field(field, ["values", index, "field"]);
      const offset = chosen === "next" ? rows : -rows;
      return { field: { ...context.input[column], name }, column, offset, result: found };
    });
    const streams = order.length === 0 && (neighbours || by.length === 0);
    const types = context.input.map(({ type }) => type);
    const keysOf = keyMaker(by, context);
    // Ranks and marks mostly pick the newest row of a key, which is as right in each run as in one.
    const offsets = values.filter(({ function: chosen }) => chosen === "previous" || chosen === "next");
    return {
      totals: totalsOf(given, by, offsets, context),
      kind: streams ? "ordered" : "gathering",
      fields: [...context.input, ...added.map(({ field }) => field)],
      prepare: (batch) => keyColumns(keysOf(batch)),
      open(run) {
        const resources = resourcesOf(run, context);
        const grouping = streams
          ? byGroup(resources, "neighbours", () => offsetWork(added))
          : groupOffsets(resources, { types, offsets: added, order: { columns: ordered, parts }, keysOf });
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
    {
      title: "Places in each league, the highest score first",
      settings: {
        by: ["league"],
        order: [{ field: "score", descending: true }],
        values: [
          { name: "place", function: "rank" },
          { name: "level", function: "dense-rank" },
          { name: "number", function: "row-number" },
        ],
      },
      input: {
        fields: { league: "text", score: "integer" },
        rows: [
          ["A", 7],
          ["A", null],
          ["B", 3],
          ["A", 9],
          ["A", 9],
        ],
      },
      output: {
        fields: { league: "text", score: "integer", place: "integer", level: "integer", number: "integer" },
        rows: [
          ["A", 7, 3, 2, 3],
          ["A", null, 4, 3, 4],
          ["B", 3, 1, 1, 1],
          ["A", 9, 1, 1, 1],
          ["A", 9, 1, 1, 2],
        ],
      },
    },
  ],
});
