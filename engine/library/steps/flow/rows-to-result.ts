import { Batch } from "../../../data/batch.ts";
import { shapeOf } from "../../../sdk/result-rows.ts";
import { setting } from "../../../sdk/settings.ts";
import type { ExampleTable } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

const shops: ExampleTable = { fields: { shop: "text" }, rows: [["north"], ["south"]] };

export default defineStep({
  label: "Rows to result",
  icon: "list-end",
  help: "Hands its rows to the next entry of the job, which may read them or run once for each. They are kept in memory.",
  keywords: ["copy rows to result", "job", "loop", "for each"],
  settings: setting.object({}),
  caption: () => "For the next entry",
  plan: (_, { input, environment }) => ({
    kind: "ordered",
    destination: "result",
    fields: input,
    whyNoRetry: "hands its rows to a job",
    open() {
      const batches: Batch[] = [];
      return {
        process(batch) {
          // A copy, or a few rows would keep whole blocks of a file in memory.
          batches.push(Batch.join([batch]));
          return batch;
        },
        finish() {
          const earlier = environment.resultRows;
          if (!earlier?.batches.length) environment.resultRows = { fields: input, batches };
          else if (batches.length === 0) return;
          else if (shapeOf(earlier) === shapeOf({ fields: input })) earlier.batches = [...earlier.batches, ...batches];
          else throw new Error(`Another step has already left result rows with other fields (${shapeOf(earlier)})`);
        },
      };
    },
  }),
  whyNoRename: "hands its rows to other flows, which find the fields by name",
  examples: [{ title: "Shops to load one by one", settings: {}, input: shops, output: shops }],
});
