import { encodingOf } from "../../../connectors/files/encoding.ts";
import { planSink } from "../../../connectors/files/file-sink.ts";
import { outputCaption } from "../../../connectors/files/output-names.ts";
import { textFiles } from "../../../connectors/formats/text/file-writer.ts";
import { formulaRemedies } from "../../../connectors/formats/text/formulas.ts";
import { outputSettings } from "../../../connectors/formats/text/output-settings.ts";
import { rowSpeller } from "../../../connectors/formats/text/spell-rows.ts";
import type { ExampleTable } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

const sales: ExampleTable = {
  fields: { region: "text", note: "text", amount: "decimal" },
  rows: [
    ["north", 'said "soon", twice', "1204.5"],
    ["south", null, "8"],
  ],
};

export default defineStep({
  label: "Text file output",
  icon: "file-output",
  help:
    "Writes CSV and other delimited or fixed-width text. A file appears, or is appended to, only once the whole run " +
    "has succeeded. A name that ends in .gz or .zip is compressed.",
  keywords: ["csv", "tsv", "delimited", "fixed width", "write", "export", "save"],
  settings: outputSettings,
  caption: outputCaption,

  async plan(settings, context) {
    const encoding = await encodingOf(settings.encoding, context.environment);
    const speller = rowSpeller(settings, encoding, context);
    return planSink(
      { ...settings, evenIfEmpty: settings.noRows !== "none" },
      {
        existing: settings.append ? "append" : "replace",
        appendsInParts: settings.append && !settings.footer && !settings.lastLine,
        encode: (batch, reject) => [speller.lines(batch, reject)],
        begin: textFiles(settings, speller, encoding),
      },
      context,
    );
  },

  remedies: ({ guardFormulas }, failures) => (guardFormulas === undefined ? formulaRemedies(failures) : []),

  examples: [
    {
      title: "CSV",
      settings: { file: "sales.csv" },
      input: sales,
      output: sales,
      writes: { "sales.csv": 'region,note,amount\nnorth,"said ""soon"", twice",1204.5\nsouth,,8\n' },
    },
    {
      title: "A file for each region, with a decimal comma",
      settings: {
        file: "sales-*.csv",
        fileField: "region",
        separator: ";",
        fields: [{ name: "region" }, { name: "amount", heading: "Betrag", mask: "0.00", decimalSymbol: "," }],
      },
      input: sales,
      output: sales,
      writes: { "sales-north.csv": "region;Betrag\nnorth;1204,50\n", "sales-south.csv": "region;Betrag\nsouth;8,00\n" },
    },
    {
      title: "Fixed width",
      settings: {
        file: "sales.txt",
        format: "fixed",
        header: false,
        fields: [
          { name: "region", width: 7 },
          { name: "amount", mask: "0.00", width: 8 },
        ],
      },
      input: sales,
      output: sales,
      writes: { "sales.txt": "north   1204.50\nsouth      8.00\n" },
    },
  ],
});
