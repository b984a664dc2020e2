import { readChunks } from "../../../connectors/file-systems/file-systems.ts";
import type { ListedFile } from "../../../connectors/files/list-files.ts";
import { fileListSettings } from "../../../connectors/files/list-files.ts";
import { planSource, sourceCaption, sourceInputs } from "../../../connectors/formats/records/record-source.ts";
import { sourceSettings } from "../../../connectors/formats/records/settings.ts";
import { setting } from "../../../sdk/settings.ts";
import type { StepRun } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

export default defineStep({
  label: "Count lines",
  icon: "list-ordered",
  help: "Gives a row for each file, with the number of its lines. A line break inside quotes counts too.",
  keywords: ["get files rows count", "rows", "wc"],
  settings: setting.object({
    file: fileListSettings.file,
    countField: setting.newField("Field for the number").default("lines"),
    lineEnd: setting.text("A line ends with", { advanced: true, placeholder: "A line feed" }).min(1).optional(),
    unended: setting
      .flag("Count a last line that has no end", {
        advanced: true,
        description: "Otherwise text after the file's last line break is not counted.",
      })
      .default(true),
    ...sourceSettings,
  }),
  inputs: sourceInputs,
  caption: sourceCaption,

  plan(settings, context) {
    const end = Buffer.from(settings.lineEnd ?? "\n");
    async function* read(file: ListedFile, { signal }: StepRun) {
      let count = 0;
      // The last bytes of a line that is still open, where its end may have begun.
      let rest = Buffer.alloc(0);
      for await (const chunk of readChunks(file)) {
        signal.throwIfAborted();
        const bytes = Buffer.concat([rest, chunk]);
        let from = 0;
        for (let at; (at = bytes.indexOf(end, from)) >= 0; count++) from = at + end.length;
        rest = bytes.subarray(Math.max(from, bytes.length - end.length));
      }
      if (settings.unended && rest.length > 0) count++;
      yield {
        label: file.label,
        unit: "row" as const,
        progress: 1,
        records: [{ number: 1, cells: [String(count)], kinds: [] }],
      };
    }
    return planSource({ ...settings, fields: [{ name: settings.countField, type: "integer" }] }, { read }, context);
  },

  examples: [
    {
      title: "The lines of each file",
      settings: { file: "*.csv", fileFields: [{ name: "file", value: "name" }] },
      files: { "a.csv": "id\r\n1\r\n2", "b.csv": "id\n", "c.csv": "" },
      output: {
        fields: { lines: "integer", file: "text" },
        rows: [
          [3, "a.csv"],
          [1, "b.csv"],
          [0, "c.csv"],
        ],
      },
    },
  ],
});
