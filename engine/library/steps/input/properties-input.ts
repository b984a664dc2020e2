import { parseLines } from "dot-properties";
import { encodingSetting } from "../../../connectors/files/encoding.ts";
import { fileListSettings } from "../../../connectors/files/list-files.ts";
import type { DocumentFormat } from "../../../connectors/formats/records/documents.ts";
import { readDocuments } from "../../../connectors/formats/records/documents.ts";
import { planSource, sourceCaption, sourceInputs } from "../../../connectors/formats/records/record-source.ts";
import { recordFieldSettings, sourceSettings } from "../../../connectors/formats/records/settings.ts";
import { halfCharacterFailure } from "../../../data/half-characters.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

const { name, ...typing } = recordFieldSettings;
const part = setting.choice("Holds", { key: "The key", value: "The value" }).default("value");

export default defineStep({
  label: "Properties input",
  icon: "file-cog",
  help: "Gives a row for each key of a Java properties file. Of a key that is repeated, the last value counts.",
  keywords: ["property input", "configuration", "key", "value", "read"],
  settings: setting.object({
    file: fileListSettings.file,
    fields: setting
      .list("Fields", setting.object({ name, part, ...typing }), {
        description: "Each holds a property's key or its value.",
      })
      .min(1)
      .prefault([{ name: "key", part: "key" }, { name: "value" }]),
    expandValues: setting
      .flag("Replace variables in the values", {
        description: "Otherwise `${NAME}` in the file is kept as it is written.",
      })
      .default(false),
    encoding: encodingSetting,
    ...sourceSettings,
  }),
  inputs: sourceInputs,
  caption: sourceCaption,

  plan(settings, context) {
    const { environment } = context;
    const format: DocumentFormat = {
      unit: "row",
      async *read(chunks) {
        let text = "";
        for await (const chunk of chunks) text += chunk;
        const lines = parseLines(text);
        const pairs = new Map(lines.flatMap((line) => (Array.isArray(line) ? [[line[0], line[1]] as const] : [])));
        yield [...pairs].map(([key, written], index) => {
          const parts = { key, value: settings.expandValues ? environment.expand(written) : written };
          const cut = settings.fields.find(({ part }) => !parts[part].isWellFormed());
          const fault = cut && halfCharacterFailure(cut.name, parts[cut.part], "remove its escape from the file");
          return { number: index + 1, cells: settings.fields.map((field) => parts[field.part]), kinds: [], fault };
        });
      },
    };
    return planSource(settings, { read: (file) => readDocuments(file, format, settings, environment) }, context);
  },

  examples: [
    {
      title: "Keys and values",
      settings: { file: "shop.properties" },
      files: { "shop.properties": "# Shop\ncity = Oslo\nname: Caf\\u00e9 \\\n  Nord\ncity = Bergen\n" },
      output: {
        fields: { key: "text", value: "text" },
        rows: [
          ["city", "Bergen"],
          ["name", "Café Nord"],
        ],
      },
    },
  ],
});
