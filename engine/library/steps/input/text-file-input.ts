import { SettingError } from "../../../base/errors.ts";
import { encodingOf } from "../../../connectors/files/encoding.ts";
import { checkFileList } from "../../../connectors/files/list-files.ts";
import { detectAction, withDetected } from "../../../connectors/formats/detection/detection.ts";
import { planSource, sourceCaption, sourceInputs } from "../../../connectors/formats/records/record-source.ts";
import { readingRemedies } from "../../../connectors/formats/records/remedies.ts";
import { detectFile } from "../../../connectors/formats/text/detect-file.ts";
import type { InputSettings } from "../../../connectors/formats/text/input-settings.ts";
import { inputSettings } from "../../../connectors/formats/text/input-settings.ts";
import { checkDialect } from "../../../connectors/formats/text/shared-settings.ts";
import { textReader } from "../../../connectors/formats/text/text-reader.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

function checkSettings(settings: InputSettings): void {
  checkFileList(settings);
  if (settings.format === "delimited") checkDialect(settings);
  if (settings.fields.length === 0 && settings.format === "fixed")
    throw new SettingError("fields", "List the fields and their widths, or have Detect propose them");
  const unsized = settings.format === "fixed" ? settings.fields.findIndex(({ width }) => width === undefined) : -1;
  if (unsized >= 0)
    throw new SettingError(["fields", unsized, "width"], `${settings.fields[unsized].name} needs a width`);
}

/** Each file's separator and header are still found as it is read. */
const withFields = (settings: InputSettings, context: PlanContext) =>
  withDetected(settings, context, async () => {
    const detected = await detectFile(settings, context);
    const { found, separators } = detected;
    return { ...detected, found: { fields: found.fields, separators } };
  });

export default defineStep({
  label: "Text file input",
  icon: "file-text",
  help:
    "Reads CSV and other delimited or fixed-width text, plain or compressed. With only a file chosen it detects the " +
    "separator, the header and the types. Once fields are listed, they are found by their headings.",
  keywords: ["csv", "tsv", "delimited", "fixed width", "read", "gzip", "zip"],
  opens: [".csv", ".tsv", ".tab", ".psv", ".txt", ".dat", ".csv.gz", ".tsv.gz", ".txt.gz", ".csv.zip"],
  settings: inputSettings,
  inputs: sourceInputs,
  caption: sourceCaption,

  async plan(given, context) {
    checkSettings(given);
    const { environment } = context;
    const encoding = await encodingOf(given.encoding, environment);
    if (given.countBytes && !encoding.utf8 && !encoding.singleByte) {
      throw new SettingError("countBytes", `Widths in ${encoding.name} can only count characters`);
    }
    const settings = await withFields(given, context);
    const reader = textReader({ ...settings, detected: settings !== given }, encoding, context.batchRows);
    return planSource(settings, { ...reader, keepDecimals: settings.keepDecimals }, context);
  },

  actions: { detect: detectAction(detectFile) },

  remedies: async (settings, failures, context) =>
    readingRemedies(await withFields(settings, context), failures, context.conventions),

  examples: [
    {
      title: "Everything detected",
      settings: { file: "prices.csv" },
      files: { "prices.csv": "Price list\n\ncode;price;since\n007;1.204,50;31.01.2024\n012;8,00;01.02.2024\n" },
      output: {
        fields: { code: "text", price: "decimal", since: "date" },
        rows: [
          ["007", "1204.50", "2024-01-31"],
          ["012", "8.00", "2024-02-01"],
        ],
      },
    },
    {
      title: "Fields found by their headings, in several files",
      settings: {
        file: "orders-*.csv",
        fields: [{ name: "order_id", type: "integer" }, { name: "note" }],
        fileFields: [{ name: "file", value: "name" }],
      },
      files: { "orders-1.csv": 'order_id,note\n1,"say ""hi"""\n', "orders-2.csv": "Note;Order ID\nrush;2\nlate;two\n" },
      output: {
        fields: { order_id: "integer", note: "text", file: "text" },
        rows: [
          [1, 'say "hi"', "orders-1.csv"],
          [2, "rush", "orders-2.csv"],
        ],
      },
      rejected: ['order_id "two" is not an integer (expected like 1204)'],
    },
    {
      title: "Fixed width",
      settings: {
        file: "stock.txt",
        format: "fixed",
        fields: [
          { name: "item", width: 6 },
          { name: "count", type: "integer", width: 4 },
        ],
      },
      files: { "stock.txt": "Café  0012\nTea     -3\n" },
      output: {
        fields: { item: "text", count: "integer" },
        rows: [
          ["Café", 12],
          ["Tea", -3],
        ],
      },
    },
  ],
});
