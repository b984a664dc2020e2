import { defaultErrorFields } from "../../../../shared/flow.ts";
import type { Failure } from "../../../../shared/run.ts";
import { counted } from "../../../../shared/run-words.ts";
import { addToGroup } from "../../../base/groups.ts";
import { createOutputFile } from "../../../connectors/files/output-file.ts";
import { noteReturned } from "../../../connectors/formats/dropped/mended-lines.ts";
import type { FailedRow } from "../../../connectors/formats/dropped/sender-workbook.ts";
import { bySender } from "../../../connectors/formats/dropped/sender-workbook.ts";
import { batchToJson } from "../../../data/json.ts";
import { withoutSecrets } from "../../../runtime/planning/rejections.ts";
import { executionOf } from "../../../runtime/transformations/execution.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

export default defineStep({
  label: "Return to sender",
  icon: "reply",
  help:
    "Takes the rejected hops of any steps, and writes a workbook for each file that the rows came from. It has the " +
    "sender's own rows, with each bad cell coloured and explained. The workbooks are handed to the job's next entry.",
  keywords: ["rejected", "errors", "excel", "xlsx", "workbook", "supplier", "report", "write"],
  settings: setting.object({
    folder: setting.folder("Folder", { description: "The rows of prices.csv go to prices.csv-rejected.xlsx in it." }),
  }),
  caption: ({ folder }) => folder,

  plan({ folder }, { input, environment }) {
    const shown = [...input.keys()].filter((at) => !Object.values(defaultErrorFields).includes(input[at].name));
    const fields = shown.map((at) => input[at]);
    return {
      kind: "sink",
      fields: input,
      effects: true,
      opens: "first",
      open(run) {
        const { sources, errorHopWatchers } = executionOf(run);
        /** By origin, the failures of the rows that are on their way here. */
        const coming = new Map<number, Failure[][]>();
        errorHopWatchers.add(({ batch, failures }) => {
          for (const [row, origin] of batch.origins.entries()) addToGroup(coming, origin, failures[row]);
        });
        const rows: FailedRow[] = [];
        return {
          process(batch) {
            for (const [row, values] of batchToJson(batch.with(shown), fields).entries()) {
              const origin = batch.origins[row];
              const failures = (coming.get(origin)?.shift() ?? []).map(withoutSecrets);
              const position = sources.find(origin)?.position ?? 0;
              rows.push({ source: sources.sourceOf(origin), position, fields, values, failures });
            }
            return batch;
          },
          async finish() {
            await noteReturned(run, rows);
            for await (const { path, bytes, rows: count } of bySender(rows, environment.path(folder))) {
              run.signal.throwIfAborted();
              const file = await createOutputFile(run, path, { comesFirst: true });
              await file.write(bytes);
              run.resultFile(path);
              run.log.basic(`Wrote ${counted(count, "row")} to ${path}`);
            }
          },
        };
      },
    };
  },

  examples: [
    {
      title: "Rows go on unchanged",
      settings: { folder: "returned" },
      input: { fields: { sku: "text", price: "text" }, rows: [["T-2", "frei"]] },
      output: { fields: { sku: "text", price: "text" }, rows: [["T-2", "frei"]] },
    },
  ],
});
