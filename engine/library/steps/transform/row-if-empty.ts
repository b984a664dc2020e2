import { Batch } from "../../../data/batch.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

export default defineStep({
  label: "Row if empty",
  icon: "circle-slash",
  help: "Gives one row of nulls if no row arrives, so that later steps can act on that.",
  keywords: ["detect empty stream", "no rows"],
  settings: setting.object({
    dropRows: setting
      .flag("Drop the rows that do arrive", { description: "The step then gives either the row of nulls or nothing." })
      .default(false),
  }),
  caption: () => "",
  plan: ({ dropRows }, { input }) => ({
    kind: "ordered",
    rows: "expands",
    fields: input,
    open(run) {
      let isEmpty = true;
      return {
        process(batch) {
          isEmpty = false;
          return dropRows ? run.dropped(batch.length) : batch;
        },
        finish: () =>
          isEmpty ? Batch.fromRows(input, [input.map(() => null)], Float64Array.of(run.source() + 1)) : undefined,
      };
    },
  }),
  examples: [
    {
      title: "No rows arrive",
      settings: {},
      input: { fields: { id: "integer" }, rows: [] },
      output: { fields: { id: "integer" }, rows: [[null]] },
    },
  ],
});
