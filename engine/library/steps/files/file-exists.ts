import { statFile } from "../../../connectors/file-systems/file-systems.ts";
import { columnOf } from "../../../data/column.ts";
import { textOfField } from "../../../connectors/files/path-fields.ts";
import { sourceSettings } from "../../../connectors/formats/records/settings.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

export default defineStep({
  label: "File exists",
  icon: "file-search",
  help: "Tells for each row whether there is a file or folder at the path that it holds.",
  keywords: ["check", "path", "folder"],
  settings: setting.object({
    fileField: setting.field("Path from field"),
    resultField: setting.newField("Field for the answer").default("exists"),
    kindField: setting.newField("Field for file or folder", { placeholder: "No field" }).optional(),
    resultFiles: sourceSettings.resultFiles,
  }),
  caption: ({ fileField }) => fileField,
  plan({ fileField, resultField, kindField, resultFiles }, context) {
    const paths = textOfField(fileField, "fileField", context);
    return {
      kind: "ordered",
      independentRows: true,
      fields: [
        ...context.input,
        { name: resultField, type: "boolean" },
        ...(kindField ? [{ name: kindField, type: "text" as const }] : []),
      ],
      open: (run) => ({
        async process(batch) {
          const kinds: ("file" | "folder" | null)[] = [];
          for (const name of paths(batch)) {
            const found = name ? await statFile(context.environment.path(name)) : undefined;
            if (found && !found.folder && resultFiles) run.resultFile(found.path);
            kinds.push(found ? (found.folder ? "folder" : "file") : null);
          }
          return batch.append([
            columnOf("boolean", kinds.map(Boolean)),
            ...(kindField ? [columnOf("text", kinds)] : []),
          ]);
        },
      }),
    };
  },
  examples: [
    {
      title: "A file, a folder and neither",
      settings: { fileField: "path", kindField: "kind" },
      files: { "in/a.csv": "" },
      input: { fields: { path: "text" }, rows: [["in/a.csv"], ["in"], ["b.csv"]] },
      output: {
        fields: { path: "text", exists: "boolean", kind: "text" },
        rows: [
          ["in/a.csv", true, "file"],
          ["in", true, "folder"],
          ["b.csv", false, null],
        ],
      },
    },
  ],
});
