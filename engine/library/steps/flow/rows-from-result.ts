import { Batch, originRange } from "../../../data/batch.ts";
import { receivedFieldSettings } from "../../../sdk/field-settings.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";
import { refuseUnlike } from "../../../sdk/result-rows.ts";

export default defineStep({
  label: "Rows from result",
  icon: "list-start",
  help: "Gives the rows that an earlier entry of the job left, with their own fields.",
  keywords: ["get rows from result", "job", "previous"],
  settings: setting.object({
    fields: setting
      .list("Expected fields", setting.object(receivedFieldSettings), {
        description: "They stand in for the real ones while you design, and when no rows were left.",
      })
      .default([]),
    mayHaveMore: setting
      .flag("The rows may have more fields", {
        advanced: true,
        importedOnly: true,
        description: "A check of this flow alone then finds no fault with the fields that later steps use.",
      })
      .default(false),
  }),
  inputs: [],
  caption: () => "From the entry before",
  async plan({ fields: expected, mayHaveMore }, context) {
    refuseUnlike(context.environment.previous);
    const { fields, batches } = context.environment.previous;
    const standIns = expected.length > 0 ? expected : fields;
    const areKnown = expected.length > 0 && !mayHaveMore;
    return {
      kind: "source",
      fields: batches.length > 0 ? fields : areKnown ? expected : await context.ask(() => standIns),
      open: (run) => ({
        *read() {
          let origin = run.source() + 1;
          for (const batch of batches) {
            yield Batch.of(batch.columns, originRange(origin, batch.length));
            origin += batch.length;
          }
        },
      }),
    };
  },
  examples: [
    {
      title: "Outside a job there are none",
      settings: { fields: [{ name: "shop" }] },
      output: { fields: { shop: "text" }, rows: [] },
    },
  ],
});
