import { withUniqueNames } from "../../../../shared/fields.ts";
import { SettingError } from "../../../base/errors.ts";
import { decimalSizes, digitColumns } from "../../../connectors/formats/duckdb/decimal-sizes.ts";
import type { CodecName } from "../../../connectors/formats/parquet/codecs.ts";
import { decimalElement, elements } from "../../../connectors/formats/parquet/elements.ts";
import { TypedTexts } from "../../../connectors/formats/parquet/typed-texts.ts";
import type { Part } from "../../../connectors/files/file-series.ts";
import { chosenFields, explainWriting, planSink, sinkSettings } from "../../../connectors/files/file-sink.ts";
import { createOutputFile } from "../../../connectors/files/output-file.ts";
import { outputCaption, outputNameSettings } from "../../../connectors/files/output-names.ts";
import type { Column } from "../../../data/column.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import { setting } from "../../../sdk/settings.ts";
import type { ExampleTable, StepRun } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

const sales: ExampleTable = {
  fields: { day: "date", amount: "decimal" },
  rows: [
    ["2024-01-31", "1204.5"],
    ["2024-02-01", null],
  ],
};

/** How a number was written need not travel with it between threads. */
const onlyValues = (column: Column) =>
  column instanceof NumberColumn ? new NumberColumn(column.type, column.values, column.wide) : column;

export default defineStep({
  label: "Parquet output",
  icon: "columns-4",
  help: "Writes Parquet files. A decimal column gets as many decimals as its field states or its values need.",
  keywords: ["columnar", "data lake", "write", "export"],
  settings: setting.object({
    file: outputNameSettings.file,
    fields: setting
      .list(
        "Fields",
        setting.object({
          name: setting.field(),
          column: setting.text("Column", { placeholder: "Same name" }).optional(),
        }),
        { placeholder: "All" },
      )
      .default([]),
    compression: setting
      .choice(
        "Compression",
        { snappy: "Snappy", zstd: "Zstandard", gzip: "gzip", uncompressed: "None" },
        { advanced: true },
      )
      .default("snappy"),
    paddedParts: setting
      .flag("Number the files -0001, -0002…", {
        advanced: true,
        importedOnly: true,
        description: "Otherwise the parts of a split output end in _0, _1 and so on.",
      })
      .default(false),
    ...sinkSettings,
  }),
  caption: outputCaption,

  plan(settings, context) {
    const chosen = chosenFields(settings.fields, context);
    if (chosen.length === 0) throw new SettingError("fields", "No fields arrive, and a Parquet file needs one");
    const fields = withUniqueNames(
      chosen.map(({ field, choice }) => ({ ...field, name: choice?.column || field.name })),
    );
    const typedTexts = new TypedTexts(fields);
    async function begin(path: string, run: StepRun): Promise<Part> {
      const writer = await run.shared(`Parquet for ${context.name} ${run.copy}`, async () => {
        const { ParquetWriter } = await import("../../../connectors/formats/parquet/write-file.ts");
        const names = fields.map(({ name }) => name);
        return ParquetWriter.open(names, settings.compression.toUpperCase() as CodecName, run);
      });
      const file = await createOutputFile(run, path);
      const parquet = writer.begin(file);
      const sizes = decimalSizes(fields);
      const types = typedTexts.choice();
      const forms = () =>
        fields.map((field, index) => ({
          element: field.type === "decimal" ? decimalElement(field, sizes.of(index)) : elements[field.type],
        }));
      const explain = (error: unknown) => {
        run.signal.throwIfAborted();
        explainWriting(path, error);
      };
      return {
        async add(rows) {
          sizes.add(rows, fields.length);
          types.add(rows);
          try {
            await parquet.add(rows.with([...fields.keys()]), forms());
          } catch (error) {
            explain(error);
          }
        },
        async end() {
          for (const { name, content } of types.untyped())
            run.log.warn(`${name} is written as text, as Parquet's type for ${content} cannot hold all its values`);
          await parquet.end(forms().map((form, index) => types.formOf(index) ?? form)).catch(explain);
          return file;
        },
      };
    }
    return planSink(
      settings,
      {
        existing: "replace",
        encode(batch, reject) {
          const { columns, places } = typedTexts.encode(chosen.map(({ position }) => batch.column(position)));
          return [...columns.map(onlyValues), ...digitColumns(columns, fields, reject), ...places];
        },
        begin,
      },
      context,
    );
  },

  examples: [{ title: "A file", settings: { file: "sales.parquet" }, input: sales, output: sales }],
});
