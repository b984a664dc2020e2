import { basename } from "node:path";
import type { Field } from "../../../../shared/fields.ts";
import { Batch, originRange } from "../../../data/batch.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

const own: Field[] = [
  { name: "filename", type: "text" },
  { name: "path", type: "text" },
];
const textField = (name: string): Field => ({ name, type: "text" });
const likeKettle: Field[] = [
  textField("type"),
  ...own,
  ...["parentorigin", "origin", "comment"].map(textField),
  { name: "timestamp", type: "datetime" },
];

export default defineStep({
  label: "Files from result",
  icon: "file-input",
  help: "Gives a row for each result file that earlier entries of the job left, with its name and its whole path.",
  keywords: ["get files from result", "job"],
  settings: setting.object({
    kettleFields: setting
      .flag("Add Kettle's other fields", {
        advanced: true,
        importedOnly: true,
        description: "`type` is GENERAL, and the rest are null.",
      })
      .default(false),
  }),
  inputs: [],
  caption: () => "From earlier entries",
  plan({ kettleFields }, { environment }) {
    const fields = kettleFields ? likeKettle : own;
    const rowOf = (path: string) =>
      kettleFields ? ["GENERAL", basename(path), path, null, null, null, null] : [basename(path), path];
    return {
      kind: "source",
      fields,
      open: (run) => ({
        read() {
          const { files } = environment.previous;
          return Batch.fromRows(fields, files.map(rowOf), originRange(run.source() + 1, files.length));
        },
      }),
    };
  },
  examples: [
    {
      title: "Outside a job there are none",
      settings: {},
      output: { fields: { filename: "text", path: "text" }, rows: [] },
    },
  ],
});
