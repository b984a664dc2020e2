import { withUniqueNames } from "../../../../shared/fields.ts";
import { SettingError } from "../../../base/errors.ts";
import { openSession, sqlText } from "../../../connectors/formats/duckdb/session.ts";
import { stagedColumns, stagedRows } from "../../../connectors/formats/duckdb/staged-rows.ts";
import { TypedTexts } from "../../../connectors/formats/parquet/typed-texts.ts";
import type { Part } from "../../../connectors/files/file-series.ts";
import { chosenFields, explainWriting, planSink, sinkSettings } from "../../../connectors/files/file-sink.ts";
import { createOutputFile } from "../../../connectors/files/output-file.ts";
import { outputCaption, outputNameSettings } from "../../../connectors/files/output-names.ts";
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
      const session = await run.shared(
        `DuckDB for ${context.name} ${run.copy}`,
        () => openSession(run),
        (own) => own.close(),
      );
      const file = await createOutputFile(run, path);
      const staged = stagedRows(fields, session);
      const types = typedTexts.choice();
      return {
        add(rows) {
          staged.add(rows);
          types.add(rows);
        },
        async end() {
          for (const { name, content } of types.untyped())
            run.log.warn(`${name} is written as text, as Parquet's type for ${content} cannot hold all its values`);
          try {
            await session.run(
              `COPY (${types.query(staged.query(true))}) TO ${sqlText(file.draft)} (FORMAT parquet, COMPRESSION ${settings.compression}, USE_TMP_FILE false)`,
            );
          } catch (error) {
            run.signal.throwIfAborted();
            explainWriting(path, error);
          }
          staged.remove();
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
          return [...stagedColumns(columns, fields, reject), ...places];
        },
        begin,
      },
      context,
    );
  },

  examples: [{ title: "A file", settings: { file: "sales.parquet" }, input: sales, output: sales }],
});
