import { isNumeric } from "../../../../shared/fields.ts";
import { openDbf } from "../../../connectors/formats/dbf/open-dbf.ts";
import { encodingSetting } from "../../../connectors/files/encoding.ts";
import type { ListedFile } from "../../../connectors/files/list-files.ts";
import { fileListSettings } from "../../../connectors/files/list-files.ts";
import { columnsSetting, ownFields } from "../../../connectors/formats/records/own-fields.ts";
import { planSource, sourceCaption, sourceInputs } from "../../../connectors/formats/records/record-source.ts";
import { exampleFileSetting, sourceSettings } from "../../../connectors/formats/records/settings.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

export default defineStep({
  label: "DBF input",
  icon: "table-2",
  help: "Reads tables of dBase, FoxPro and Clipper, with their memo files. Rows that are marked as deleted are left out.",
  keywords: ["xbase", "dbase", "foxpro", "clipper", "shapefile", "read"],
  opens: [".dbf"],
  settings: setting.object({
    file: fileListSettings.file,
    fields: columnsSetting,
    encoding: encodingSetting.meta({ ...encodingSetting.unwrap().meta(), placeholder: "As the file states" }),
    floats: setting
      .flag("Read all numbers as floats", {
        advanced: true,
        importedOnly: true,
        description: "Otherwise each column has the type that the file states, and decimals stay exact.",
      })
      .default(false),
    ...sourceSettings,
    exampleFile: exampleFileSetting,
  }),
  inputs: sourceInputs,
  caption: sourceCaption,

  async plan(settings, context) {
    const open = (file: ListedFile) => openDbf(file, settings.encoding, context.environment);
    const own = await ownFields(settings, context, (work) => work(async (file) => (await open(file)).fields));
    const fields = own.fields.map((field) =>
      settings.floats && isNumeric(field.type) ? { ...field, type: "float" as const } : field,
    );
    async function* read(file: ListedFile) {
      const table = await open(file);
      for await (const some of table.tables(own.placesIn(table.fields, file.label)))
        yield { label: file.label, unit: "row" as const, ...some };
    }
    return planSource({ ...settings, fields }, { read }, context);
  },

  examples: [
    {
      title: "A table",
      settings: { file: "stock.dbf" },
      files: {
        "stock.dbf": {
          base64:
            "AwAAAAIAAABhAAsAAAAAAAAAAAAAAAAAAAAAAAADAABJVEVNAAAAAAAAAEMAAAAABQAAAAAAAAAAAAAAAAAAAFBSSUNFAAAAAAAATgAAAAAFAgAAAAAAAAAAAAAAAAAADSBDYWbpIDEyLjUwIFRlYSAgICAgICA=",
        },
      },
      output: {
        fields: { ITEM: "text", PRICE: "decimal" },
        rows: [
          ["Café", "12.50"],
          ["Tea", null],
        ],
      },
    },
  ],
});
