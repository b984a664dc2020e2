import { basename } from "node:path";
import type { Field } from "../../../../shared/fields.ts";
import { MAIN } from "../../../../shared/flow.ts";
import { filesToRead } from "../../../connectors/files/detected-files.ts";
import { asText } from "../../../data/column.ts";
import { SettingError } from "../../../base/errors.ts";
import { withoutSpelling } from "../../../connectors/formats/detection/detect-type.ts";
import { detectAction, withDetected } from "../../../connectors/formats/detection/detection.ts";
import { encodingOf } from "../../../connectors/files/encoding.ts";
import { factFields } from "../../../connectors/files/file-facts.ts";
import { checkFileList, describeFile } from "../../../connectors/files/list-files.ts";
import { detectFile } from "../../../connectors/formats/text/detect-file.ts";
import { fileReader } from "../../../connectors/formats/text/file-reader.ts";
import type { InputSettings } from "../../../connectors/formats/text/input-settings.ts";
import { inputSettings } from "../../../connectors/formats/text/input-settings.ts";
import { canReadInPieces } from "../../../connectors/formats/text/read-pieces.ts";
import { readingRemedies } from "../../../connectors/formats/text/remedies.ts";
import { checkDialect } from "../../../connectors/formats/text/shared-settings.ts";
import { fieldOf, reportFields, rowConverter } from "../../../connectors/formats/text/typed-rows.ts";
import type { PlanContext, Runner, StepRun } from "../../../sdk/step.ts";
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
    return { ...detected, found: { fields: detected.found.fields } };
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
  inputs: ({ fileField }) => (fileField ? [{ name: MAIN }] : []),
  caption: ({ file, files, fileField }) =>
    fileField
      ? `files in ${fileField}`
      : basename(file ?? files[0]?.path ?? "") + (files.length > Number(!file) ? ", …" : ""),

  async plan(given, context) {
    checkSettings(given);
    const { environment } = context;
    const encoding = await encodingOf(given.encoding, environment);
    if (given.countBytes && !encoding.utf8 && !encoding.singleByte) {
      throw new SettingError("countBytes", `Widths in ${encoding.name} can only count characters`);
    }
    const settings = await withFields(given, context);
    const nameAt = settings.fileField ? context.field(settings.fileField, "fileField") : -1;
    if (nameAt >= 0 && context.input[nameAt].type !== "text")
      throw new SettingError("fileField", "File names must be text");
    const [detected, kept] = [settings !== given, nameAt >= 0 && settings.keepInput ? context.input : []];
    // Built here as well, so that a bad mask is reported before the run.
    rowConverter(settings, kept.length, context.conventions);
    const facts = factFields(settings.fileFields);
    const own = settings.fields.map(detected ? withoutSpelling : fieldOf);

    async function open(run: StepRun): Promise<Runner> {
      const reader = fileReader({ settings, detected, kept, encoding }, context, run);
      const retry: Runner["retry"] = (batch, reject) => reader.convert(batch, reject);
      if (nameAt < 0) {
        const { files, inPieces } = await run.agree(async () => {
          const listed = await filesToRead(settings, context);
          return { files: listed, inPieces: await canReadInPieces(listed, settings, encoding) };
        });
        if (files.length === 0) run.log.warn("There is no file to read");
        return inPieces ? { retry, ...reader.inPieces(files) } : { retry, read: () => reader.readAll(files) };
      }
      return {
        retry,
        async *process(batch) {
          for (const [row, name] of asText(batch.column(nameAt)).strings.entries()) {
            if (!name) throw new Error(`${settings.fileField} is empty, where it should name a file`);
            yield* reader.read(
              await describeFile(environment.path(name)),
              kept.length > 0 ? batch.slice(row, row + 1) : undefined,
            );
          }
        },
      };
    }

    return {
      kind: nameAt < 0 ? "source" : "ordered",
      rows: "replaces",
      fields: [...kept, ...own, ...reportFields(settings).map(({ field }) => field), ...facts],
      rejectedFields: [...kept, ...own.map(({ name }): Field => ({ name, type: "text" })), ...facts],
      open,
    };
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
