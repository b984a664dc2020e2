import { setting } from "../../../sdk/settings.ts";
import type { ExampleTable } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

const files: ExampleTable = { fields: { path: "text" }, rows: [["in/a.csv"]] };

export default defineStep({
  label: "Files to result",
  icon: "file-output",
  help: "Adds the file that each row names to the job's result files, which later entries may move, zip, mail or delete.",
  keywords: ["set files in result", "job"],
  settings: setting.object({ field: setting.field("Field with the path") }),
  caption: ({ field }) => field,
  plan({ field }, context) {
    const index = context.field(field, "field");
    return {
      kind: "ordered",
      fields: context.input,
      independentRows: true,
      whyNoResume: "would hand its job only the files of the last attempt",
      open: (run) => ({
        process(batch, reject) {
          const paths = batch.column(index);
          for (let row = 0; row < batch.length; row++) {
            const path = String(paths.get(row) ?? "");
            if (path) run.resultFile(context.environment.path(path));
            else reject(row, { code: "NO_FILE", field, reason: "names no file" });
          }
          return batch;
        },
      }),
    };
  },
  examples: [{ title: "One file", settings: { field: "path" }, input: files, output: files }],
});
