import { planSink, sinkSettings } from "../../../connectors/files/file-sink.ts";
import { createOutputFile } from "../../../connectors/files/output-file.ts";
import { outputCaption, outputNameSettings } from "../../../connectors/files/output-names.ts";
import { headerBytes, layoutOfVersion } from "../../../connectors/formats/cube/header.ts";
import { rowEncoder } from "../../../connectors/formats/cube/write-cube.ts";
import { valuesOf } from "../../../data/column.ts";
import { setting } from "../../../sdk/settings.ts";
import type { ExampleTable } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

const stock: ExampleTable = {
  fields: { item: "text", price: "decimal" },
  rows: [
    ["Café", "12.5"],
    ["Tea", null],
  ],
};

export default defineStep({
  label: "Serialised file output",
  icon: "package",
  help: "Writes Kettle's serialised (Cube) files, which keep the types and masks of their fields.",
  keywords: ["cube", "serialize", "kettle", "write", "export"],
  settings: setting.object({
    file: outputNameSettings.file,
    version: setting
      .choice(
        "For Kettle",
        { "7": "7 to 9", "5": "5 and 6", "3": "3.2 and 4" },
        { advanced: true, description: "Each reads only its own form of the file. Samovar reads them all." },
      )
      .default("7"),
    ...sinkSettings,
  }),
  caption: outputCaption,

  plan(settings, context) {
    const { input, conventions } = context;
    const layout = layoutOfVersion[settings.version];
    const encode = rowEncoder(input, layout, conventions);
    return planSink(
      settings,
      {
        existing: "replace",
        encode: (batch, reject) => [encode(batch, reject)],
        async begin(path, run) {
          const file = await createOutputFile(run, path, { compression: "gzip" });
          await file.write(headerBytes(input, layout, conventions));
          return {
            add: (rows) => file.write(Buffer.concat(valuesOf(rows.column(0)) as Uint8Array[])),
            async end() {
              await file.end();
              return file;
            },
          };
        },
      },
      context,
    );
  },

  examples: [{ title: "A file", settings: { file: "stock.cube" }, input: stock, output: stock }],
});
