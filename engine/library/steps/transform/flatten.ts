import { Batch } from "../../../data/batch.ts";
import { positions } from "../../../compute/rows/batches.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";
import type { StepRun } from "../../../sdk/step.ts";

export default defineStep({
  label: "Flatten",
  icon: "fold-vertical",
  help: "Makes one row of every few: the values of a field fill the new fields in turn. The other fields are those of the last of the rows.",
  keywords: ["flattener", "row flattener", "multi-line records"],
  settings: setting.object({
    field: setting.field(),
    into: setting
      .list("New fields", setting.newField(), { description: "As many rows as there are fields here become one row." })
      .min(1),
  }),
  caption: ({ field, into }) => `${field} into ${into.length}`,
  plan({ field, into }, context) {
    const position = context.field(field, "field");
    const kept = positions(0, context.input.length).filter((index) => index !== position);
    function flatten(batch: Batch, run: StepRun): Batch {
      const firsts = new Int32Array(Math.ceil(batch.length / into.length)).map((_, index) => index * into.length);
      run.dropped(batch.length - firsts.length);
      const values = into.map((_, turn) =>
        batch.column(position).take(firsts.map((first) => (first + turn < batch.length ? first + turn : -1))),
      );
      return batch
        .select(firsts.map((first) => Math.min(first + into.length, batch.length) - 1))
        .with([...kept, ...values]);
    }
    return {
      kind: "ordered",
      rows: "merges",
      fields: [
        ...kept.map((index) => context.input[index]),
        ...into.map((name) => ({ ...context.input[position], name })),
      ],
      open(run) {
        let held: Batch | undefined;
        return {
          *process(batch) {
            const missing = held ? into.length - held.length : 0;
            if (held) held = Batch.join([held, batch.slice(0, missing)]);
            if (batch.length < missing) return;
            if (held) yield flatten(held, run);
            const end = batch.length - ((batch.length - missing) % into.length);
            held = end < batch.length ? batch.slice(end) : undefined;
            yield flatten(batch.slice(missing, end), run);
          },
          finish: () => held && flatten(held, run),
        };
      },
    };
  },
  examples: [
    {
      title: "Two lines make an address",
      settings: { field: "line", into: ["street", "town"] },
      input: { fields: { line: "text" }, rows: [["1 High St"], ["Leeds"], ["2 Rue Basse"]] },
      output: {
        fields: { street: "text", town: "text" },
        rows: [
          ["1 High St", "Leeds"],
          ["2 Rue Basse", null],
        ],
      },
    },
  ],
});
