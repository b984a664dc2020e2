import type { Batch } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { asNumbers } from "../../../data/column.ts";
import { keyColumns, keysFromColumns } from "../../../data/keys.ts";
import { counter } from "../../../compute/rows/aggregates/accumulator.ts";
import { Cells } from "../../../compute/rows/aggregates/cells.ts";
import type { GroupWork } from "../../../compute/rows/by-group.ts";
import { byGroup, firstRows, withResults } from "../../../compute/rows/by-group.ts";
import {
  emptyDiffersSetting,
  ignoreCaseSetting,
  keyMaker,
  neighboursSetting,
  totalsOf,
  wholeGroupsSetting,
} from "../../../compute/rows/key-fields.ts";
import { lastColumn, mapBatches, positions, withoutLast } from "../../../compute/rows/batches.ts";
import { resourcesOf } from "../../../compute/rows/resources.ts";
import type { SummaryShape } from "../../../compute/rows/summary.ts";
import { summary } from "../../../compute/rows/summary.ts";
import { setting } from "../../../sdk/settings.ts";
import type { ExampleTable } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";
import type { StepRun } from "../../../sdk/step.ts";

function firstOfEach(run: StepRun): GroupWork {
  let known = 0;
  return {
    add(batch, groups, count) {
      const rows = firstRows(groups, known, count);
      run.dropped(batch.length - (count - known));
      known = count;
      return [batch.select(rows)];
    },
  };
}

const rowNumbers = (): GroupWork => {
  const numbers = counter(new Cells(), "rows", true);
  return {
    add: (batch, groups, count) => [withResults(batch, [numbers.add(groups, count, lastColumn(batch)) as Column])],
    bytes: () => numbers.bytes(false),
  };
};

const visits: ExampleTable = {
  fields: { email: "text", page: "text" },
  rows: [
    ["ana@example.com", "home"],
    ["bo@example.com", "shop"],
    ["Ana@example.com", "help"],
  ],
};

export default defineStep({
  label: "Unique",
  icon: "copy-minus",
  help: "Keeps the first row of each key, in their order. The rows need not be sorted. Nulls equal each other.",
  keywords: ["unique rows", "hash set", "distinct", "duplicates", "duplicate rows", "remove duplicates", "deduplicate"],
  settings: setting.object({
    by: setting
      .list("Compare", setting.object({ field: setting.field(), ignoreCase: ignoreCaseSetting }), {
        placeholder: "Whole rows",
      })
      .default([]),
    duplicates: setting.choice("Duplicates", { drop: "Drop them", reject: "Reject them" }).default("drop"),
    countField: setting
      .newField("Field for the count", { placeholder: "No field", description: "How many rows had the key." })
      .optional(),
    message: setting
      .text("Message", { advanced: true, placeholder: "… is a duplicate", when: { duplicates: ["reject"] } })
      .optional(),
    neighbours: neighboursSetting,
    wholeGroups: wholeGroupsSetting,
    emptyDiffers: emptyDiffersSetting,
  }),
  caption: ({ by }) => by.map(({ field }) => field).join(", ") || "whole rows",
  plan({ by, duplicates, countField, message, neighbours, emptyDiffers, ...given }, context) {
    const all = positions(0, context.input.length);
    const indexes = by.length > 0 ? by.map(({ field }, index) => context.field(field, ["by", index, "field"])) : all;
    const keysOf = keyMaker(
      indexes,
      context,
      // Whole rows that are neighbours have been sorted, and compare as they did then.
      indexes.map((_, index) => by[index]?.ignoreCase ?? (neighbours ? undefined : false)),
      emptyDiffers,
    );
    const rejects = duplicates === "reject";
    const counted: SummaryShape = {
      rows: rejects ? "all" : "first",
      kept: all,
      measures: (rejects ? [false, true] : [false]).map((running) => ({
        start: (_room, cells) => counter(cells, "rows", running),
        column: 0,
      })),
    };
    const field = by.map((key) => key.field).join(", ") || undefined;
    const failure = { reason: field ? "is a duplicate" : "The row is a duplicate", code: "DUPLICATE", field, message };
    return {
      kind: countField ? "gathering" : "ordered",
      rows: rejects ? "keeps" : "filters",
      fields: countField ? [...context.input, { name: countField, type: "integer" }] : context.input,
      totals: totalsOf(given, indexes, countField ? [{ name: countField }] : [], context),
      prepare: (batch) => keyColumns(keysOf(batch)),
      open(run) {
        const resources = resourcesOf(run, context);
        const start = countField ? () => summary(resources, counted) : rejects ? rowNumbers : () => firstOfEach(run);
        const grouping = byGroup(resources, neighbours ? "neighbours" : "anywhere", start);
        function rejectRepeats(numbered: Batch): Batch {
          const batch = withoutLast(numbered).detached();
          const reject = run.rejecter(batch);
          asNumbers(lastColumn(numbered)).values.forEach((number, row) => number > 1 && reject(row, failure));
          return batch;
        }
        const answer = (batches: Iterable<Batch>) => (rejects ? mapBatches(batches, rejectRepeats) : batches);
        return {
          process: (batch, _reject, [bytes, hashes]) => answer(grouping.add(batch, keysFromColumns(bytes, hashes))),
          finish: () => answer(grouping.finish()),
        };
      },
    };
  },
  examples: [
    {
      title: "The first visit of each person, and how many they made",
      settings: { by: [{ field: "email", ignoreCase: true }], countField: "visits" },
      input: visits,
      output: {
        fields: { ...visits.fields, visits: "integer" },
        rows: [
          ["ana@example.com", "home", 2],
          ["bo@example.com", "shop", 1],
        ],
      },
    },
    {
      title: "Duplicates as failing rows",
      settings: { by: [{ field: "email", ignoreCase: true }], duplicates: "reject" },
      input: visits,
      output: { ...visits, rows: visits.rows.slice(0, 2) },
      rejected: ["email is a duplicate"],
    },
  ],
});
