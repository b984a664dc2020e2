import { asText } from "../../../data/column.ts";
import { keyBytes } from "../../../data/keys.ts";
import { toRecords } from "../../../data/records.ts";
import { orderOf } from "../../../data/sort-records.ts";
import { TextColumn } from "../../../data/text-column.ts";
import { alphabeticalKeys } from "../../../compute/rows/alphabetical.ts";
import { isCode } from "../../../data/codes.ts";
import { keyPartOf } from "../../../compute/rows/key-fields.ts";
import { firstOfEachKey } from "../../../compute/rows/neighbours.ts";
import { resourcesOf } from "../../../compute/rows/resources.ts";
import { Sorter } from "../../../compute/rows/sorter.ts";
import { setting } from "../../../sdk/settings.ts";
import type { Cargo, ExampleTable, GatheringPlan } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

const people = (...rows: ExampleTable["rows"]): ExampleTable => ({ fields: { name: "text", age: "integer" }, rows });

export default defineStep({
  label: "Sort",
  icon: "arrow-down-a-z",
  help: "Puts rows in order. Rows with equal keys keep their order. Text is ordered by character code, so é follows z, unless a key says otherwise.",
  keywords: ["sort rows", "order by", "sorted merge", "rank"],
  settings: setting.object({
    by: setting
      .list(
        "Sort by",
        setting.object({
          field: setting.field(),
          descending: setting
            .flag("Descending", { description: "Puts the largest or latest value first." })
            .default(false),
          ignoreCase: setting
            .flag("Ignore case", { description: "A later Group by or Join on this field ignores case too." })
            .default(false),
          alphabetical: setting
            .choice(
              "As in an English dictionary",
              { letters: "By letters alone", accents: "Then by accents", case: "Then by accents and case" },
              { advanced: true, placeholder: "No, by character code" },
            )
            .optional(),
          nulls: setting
            .choice("Nulls", { smallest: "As the smallest value", first: "First", last: "Last" }, { advanced: true })
            .default("smallest"),
        }),
        { description: "The first field decides, and each later one orders the rows that are equal so far." },
      )
      .min(1),
    unique: setting
      .flag("Keep only the first row of each key", {
        description: "Of rows that sort as equal, the others are dropped.",
      })
      .default(false),
    caseAsBefore: setting
      .flag("Ignore case where an earlier Sort did", {
        advanced: true,
        importedOnly: true,
        description: "A key then ignores case if its field was last sorted that way.",
      })
      .default(false),
  }),
  caption: ({ by }) => by.map(({ field, descending }) => `${field}${descending ? " ↓" : ""}`).join(", "),
  plan({ by, unique, caseAsBefore }, context) {
    const indexes = by.map(({ field }, index) => context.field(field, ["by", index, "field"]));
    const parts = by.map(({ descending, ignoreCase, alphabetical, nulls }, index) =>
      keyPartOf(context.input[indexes[index]], context, {
        descending,
        asWritten: isCode(context.input[indexes[index]]),
        byValue: !alphabetical && context.input[indexes[index]].mayBeNumber,
        ignoreCase: ignoreCase || (caseAsBefore ? undefined : false),
        nullIsLargest: nulls === (descending ? "first" : "last"),
      }),
    );
    const fields = context.input.map((incoming, index) => {
      if (!indexes.includes(index)) return incoming;
      // As in Kettle, a key forgets how it was read.
      const { readMask: _read, ...field } = incoming;
      if (field.type !== "text") return field;
      const { ignoreCase: _before, ...plain } = field;
      return parts[indexes.indexOf(index)].ignoreCase ? { ...plain, ignoreCase: true } : plain;
    });
    const sorting = ({ types, of: cargoOf }: Cargo): GatheringPlan => ({
      kind: "gathering",
      rows: unique ? "filters" : "keeps",
      fields,
      preparedOnly: true,
      prepare(batch) {
        const columns = batch.with(indexes).columns.map((column, index) => {
          const { alphabetical } = by[index];
          return alphabetical && column.type === "text" ? alphabeticalKeys(column, alphabetical) : column;
        });
        const keys = keyBytes(columns, parts, batch.length);
        const order = orderOf(keys);
        // A record is a whole row, so it need not stand in that row's place.
        return [TextColumn.fromSlices(toRecords(cargoOf(batch), keys, order), "binary").take(order)];
      },
      open(run) {
        const sorter = new Sorter(resourcesOf(run, context));
        return {
          process: (_batch, _reject, [records]) => sorter.addSorted(asText(records).slices, types),
          finish: () => (unique ? firstOfEachKey(sorter.sorted(), run.dropped) : sorter.batches()),
        };
      },
    });
    const plan = sorting({ types: fields.map(({ type }) => type), of: (batch) => batch });
    // Where most rows may be dropped, making their cargo would be wasted.
    return unique ? plan : { ...plan, carrying: sorting };
  },
  examples: [
    {
      title: "Oldest first, then by name",
      settings: { by: [{ field: "age", descending: true }, { field: "name" }] },
      input: people(["Zoe", 30], ["Bo", null], ["Ana", 30], ["Cy", 41]),
      output: people(["Cy", 41], ["Ana", 30], ["Zoe", 30], ["Bo", null]),
    },
    {
      title: "One row for each name, in any letter case",
      settings: { by: [{ field: "name", ignoreCase: true }], unique: true },
      input: people(["bo", 1], ["Ana", 2], ["ANA", 3]),
      output: people(["Ana", 2], ["bo", 1]),
    },
  ],
});
