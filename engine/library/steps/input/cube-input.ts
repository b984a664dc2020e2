import { CubeReader } from "../../../connectors/formats/cube/read-cube.ts";
import { openContents } from "../../../connectors/files/input-file.ts";
import type { ListedFile } from "../../../connectors/files/list-files.ts";
import { fileListSettings } from "../../../connectors/files/list-files.ts";
import { columnsSetting, ownFields } from "../../../connectors/formats/records/own-fields.ts";
import { planSource, sourceCaption, sourceInputs } from "../../../connectors/formats/records/record-source.ts";
import { exampleFileSetting, sourceSettings } from "../../../connectors/formats/records/settings.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

/** Gives the file once, and closes it afterwards. */
async function* opened(file: ListedFile) {
  for await (const { chunks, progress } of openContents(file, "gzip")) {
    const cube = await CubeReader.open(chunks, file.label);
    if (!cube) throw new Error(`${file.label} is empty: it does not even name its fields`);
    yield { cube, progress };
  }
}

async function fieldsOf(file: ListedFile) {
  for await (const { cube } of opened(file)) return cube.fields;
  return [];
}

export default defineStep({
  label: "Serialised file input",
  icon: "box",
  help: "Reads Kettle's serialised (Cube) files, with the types and masks that they state.",
  keywords: ["cube", "de-serialize", "deserialize", "kettle", "read"],
  opens: [".cube"],
  settings: setting.object({
    file: fileListSettings.file,
    fields: columnsSetting,
    ...sourceSettings,
    exampleFile: exampleFileSetting,
  }),
  inputs: sourceInputs,
  caption: sourceCaption,

  async plan(settings, context) {
    const { fields, placesIn } = await ownFields(settings, context, (work) => work(fieldsOf));
    async function* read(file: ListedFile) {
      for await (const { cube, progress } of opened(file)) {
        const places = placesIn(cube.fields, file.label);
        for await (const rows of cube.read(places, fields, context.conventions, context.batchRows))
          yield { label: file.label, unit: "row" as const, progress: progress(), ...rows };
      }
    }
    return planSource({ ...settings, fields }, { read }, context);
  },

  examples: [
    {
      title: "A file",
      settings: { file: "stock.cube" },
      files: {
        "stock.cube": {
          base64:
            "H4sIAAAAAAAA/2NgYGBigGAQYMksSc39DwVAPmPwfywAqpiBKTWPkYEBiQckmUNDnEE8Nqgoa0FRZnIqVYxkYHVOTDu8EswyNNIzNQCxmENSExkBGQsZOMYAAAA=",
        },
      },
      output: {
        fields: { item: "text", price: "decimal" },
        rows: [
          ["Café", "12.50"],
          ["Tea", null],
        ],
      },
    },
  ],
});
