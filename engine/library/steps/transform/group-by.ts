import type { z } from "zod";
import type { Field } from "../../../../shared/fields.ts";
import { findField, isNumeric, isTemporal } from "../../../../shared/fields.ts";
import type { Batch } from "../../../data/batch.ts";
import type { Reject } from "../../../data/value.ts";
import { SettingError } from "../../../base/errors.ts";
import { aggregateFunctions, aggregateLabels } from "../../../compute/rows/aggregates/functions.ts";
import {
  emptyDiffersSetting,
  fieldIndexes,
  groupSetting,
  neighboursSetting,
  totalsOf,
  wholeGroupsSetting,
  wholeAveragesSetting,
} from "../../../compute/rows/key-fields.ts";
import { planAggregate, planSummary } from "../../../compute/rows/plan-summary.ts";
import { positions } from "../../../compute/rows/batches.ts";
import { setting } from "../../../sdk/settings.ts";
import type { ExampleTable, PlanContext } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

const aggregate = setting.object({
  name: setting.newField(),
  function: setting.choice("Function", aggregateLabels()),
  field: setting.field("Of field").optional(),
  separator: setting
    .text("Separator", { when: { function: ["concatenate"] }, description: "Put between the values that are joined." })
    .default(", "),
  percent: setting
    .number("Percent", {
      when: { function: ["percentile", "percentile-exclusive", "percentile-nearest"] },
      description: "Which percentile to give, from 0 to 100. The median is 50.",
    })
    .min(0)
    .max(100)
    .default(50),
  size: setting
    .count("Last values", {
      minimum: 1,
      when: { function: ["moving-average"] },
      description: "How many values the moving average is taken over.",
    })
    .default(3),
  format: setting
    .choice(
      "Mask and length",
      {
        values: "Like the values",
        length: "Like the values, and a sum has their length too",
        none: "None",
        mask: "Only the values' mask, and ten digits for a count",
      },
      { advanced: true, importedOnly: true },
    )
    .default("values"),
  exactCase: setting
    .flag("Case always matters", {
      advanced: true,
      importedOnly: true,
      when: { function: ["count-distinct"] },
      description: "Counts `a` and `A` as two values, even after a Sort that ignored case.",
    })
    .default(false),
  emptyDiffers: emptyDiffersSetting,
  nullIfNone: setting
    .flag("Null in place of 0", {
      advanced: true,
      importedOnly: true,
      when: { function: ["count-distinct"] },
      description: "A group that has nothing but nulls gets no count, as in Kettle's Group by.",
    })
    .default(false),
  givesNaN: setting
    .flag("NaN in place of null", {
      advanced: true,
      importedOnly: true,
      when: {
        function: ["median", "percentile", "percentile-exclusive", "percentile-nearest", "sample-deviation"],
      },
      description: "As in Kettle, the median of no values and the deviation of a single one are not a number.",
    })
    .default(false),
});

const COUNT_LENGTH = 10;

/** A scale does not spell a number that has no length. A database may get a float rounded to it, and a checksum sees a decimal's zeros. */
function scaleAfter({ type, scale }: Field, chosen: string): number | undefined {
  if (type === "integer" || type === "text") return undefined;
  // These are floats in Kettle, which have no more zeros than that of `.0`.
  const isFloatInKettle = /^(median|percentile)|deviation$/.test(chosen);
  return type === "decimal" && isFloatInKettle ? 1 : scale;
}

function formatted(result: Field, values: Field | undefined, given: z.output<typeof aggregate>): Field {
  const { name, type } = result;
  if (given.format === "values") return result;
  if (given.format === "length")
    return values?.type === type && values.length !== undefined ? { ...result, length: values.length } : result;
  const maskSuits = values && (values.type === type || (isNumeric(values.type) && isNumeric(type)));
  // In Kettle an integer has the scale 0, and hands it on to its median or deviation.
  const wholeScale = values?.type === "integer" && type === "float" ? 0 : undefined;
  const scale = values?.type === type ? scaleAfter(values, given.function) : wholeScale;
  if (given.format === "none") return { name, type, ...(scale !== undefined && { scale }) };
  return {
    name,
    type,
    ...(maskSuits && { mask: values.mask }),
    ...(type !== "float" && scale !== undefined && { scale }),
    ...(result.holdsTimestamps && { holdsTimestamps: true }),
    ...(given.function.startsWith("count") && { length: COUNT_LENGTH }),
  };
}

const settings = setting.object({
  by: groupSetting,
  aggregates: setting
    .list("Aggregates", aggregate, { description: "What to work out for each group. Each becomes a field." })
    .default([]),
  keepRows: setting
    .flag("Keep all rows", { description: "Adds the aggregates to every row. Running aggregates need this." })
    .default(false),
  rowWhenEmpty: setting
    .flag("Give one row if none arrive", { advanced: true, description: "Its counts are 0, and the rest is null." })
    .default(false),
  letterCase: setting
    .choice(
      "Letter case of keys",
      { sorted: "Ignored if a Sort ignored it", matters: "Matters", ignored: "Ignored" },
      { advanced: true },
    )
    .default("sorted"),
  neighbours: neighboursSetting,
  wholeGroups: wholeGroupsSetting,
  convertToNumbers: setting
    .flag("Read other types as floats to sum them", {
      advanced: true,
      importedOnly: true,
      description: "Otherwise an aggregate that needs numbers refuses a field of another type.",
    })
    .default(false),
  wholeAverages: wholeAveragesSetting,
});

function planOne(
  given: z.output<typeof aggregate>,
  index: number,
  all: z.output<typeof settings>,
  context: PlanContext,
) {
  const { label, takes, running } = aggregateFunctions[given.function];
  const path = ["aggregates", index, "field"];
  if (running && !all.keepRows) {
    throw new SettingError(["aggregates", index, "function"], `${label} needs "Keep all rows"`);
  }
  if (takes !== "nothing" && !given.field) throw new SettingError(path, `${label} needs a field`);
  const position = takes === "nothing" ? -1 : context.field(given.field!, path);
  const field: Field = context.input[position] ?? { name: given.name, type: "integer" };
  const planned = planAggregate(
    { ...all, ...given },
    given.exactCase ? { ...field, ignoreCase: false } : field,
    path,
    context,
  );
  const values: Field | undefined = context.input[findField(context.input, given.field ?? "")];
  const source = {
    id: `${position} ${planned.type} ${given.emptyDiffers}`,
    values: (batch: Batch, reject: Reject) => planned.values(batch.column(position), reject),
  };
  return {
    ...planned,
    field: formatted(planned.field, values, given),
    source: position < 0 ? undefined : source,
    counts: given.function.startsWith("count"),
  };
}

const sales: ExampleTable = {
  fields: { shop: "text", amount: "decimal" },
  rows: [
    ["A", "0.1"],
    ["B", "2"],
    ["A", "0.2"],
    ["B", null],
  ],
};

export default defineStep({
  label: "Group by",
  icon: "sigma",
  help: "Gives one row for each group, with sums, counts and other aggregates, in the order in which the groups first appear. The rows need not be sorted. Aggregates skip nulls.",
  keywords: ["memory group by", "aggregate", "summarise", "total", "count", "running sum", "cumulative"],
  settings,
  caption: ({ by }) => by.join(", ") || "all rows",
  plan(given, context) {
    const by = fieldIndexes(given.by, "by", context);
    const aggregates = given.aggregates.map((each, index) => planOne(each, index, given, context));
    if (by.length + aggregates.length === 0) context.warn("Choose fields to group by, or an aggregate", "by");
    const kept = given.keepRows ? positions(0, context.input.length) : by;
    const emptyRow = [...kept.map(() => null), ...aggregates.map(({ counts }) => (counts ? 0 : null))];
    const ignoreCase = given.letterCase === "sorted" ? undefined : given.letterCase === "ignored";
    const summarised = {
      ...given,
      ignoreCase,
      by,
      kept,
      aggregates,
      emptyRow: given.rowWhenEmpty ? emptyRow : undefined,
    };
    // The last value and the latest time of a group are among its newest rows.
    const totals = given.aggregates.filter(
      ({ function: chosen }, at) =>
        !chosen.startsWith("last") && !(chosen === "maximum" && isTemporal(aggregates[at].field.type)),
    );
    return { ...planSummary(summarised, context), totals: totalsOf(given, by, totals, context) };
  },
  examples: [
    {
      title: "Totals for each shop",
      settings: {
        by: ["shop"],
        aggregates: [
          { name: "total", function: "sum", field: "amount" },
          { name: "sales", function: "count-rows" },
          { name: "median", function: "median", field: "amount" },
        ],
      },
      input: sales,
      output: {
        fields: { shop: "text", total: "decimal", sales: "integer", median: "decimal" },
        rows: [
          ["A", "0.3", 2, "0.15"],
          ["B", "2", 2, "2"],
        ],
      },
    },
    {
      title: "A running sum beside every row",
      settings: {
        by: ["shop"],
        keepRows: true,
        aggregates: [{ name: "so_far", function: "running-sum", field: "amount" }],
      },
      input: sales,
      output: {
        fields: { ...sales.fields, so_far: "decimal" },
        rows: [
          ["A", "0.1", "0.1"],
          ["B", "2", "2"],
          ["A", "0.2", "0.3"],
          ["B", null, "2"],
        ],
      },
    },
  ],
});
