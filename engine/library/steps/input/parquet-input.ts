import { describeFailure } from "../../../../shared/run.ts";
import { openFile, withOpenFile } from "../../../connectors/file-systems/file-systems.ts";
import { converter } from "../../../data/convert.ts";
import { messageOf, ValueError } from "../../../base/errors.ts";
import { describeQuery, readResult } from "../../../connectors/formats/duckdb/results.ts";
import type { Session } from "../../../connectors/formats/duckdb/session.ts";
import { openSession, sqlPath, withSession } from "../../../connectors/formats/duckdb/session.ts";
import type { ListedFile } from "../../../connectors/files/list-files.ts";
import { fileListSettings } from "../../../connectors/files/list-files.ts";
import { columnsSetting, ownFields } from "../../../connectors/formats/records/own-fields.ts";
import { planSource, sourceCaption, sourceInputs } from "../../../connectors/formats/records/record-source.ts";
import { exampleFileSetting, sourceSettings } from "../../../connectors/formats/records/settings.ts";
import type { OpenFile } from "../../../sdk/file-system.ts";
import { setting } from "../../../sdk/settings.ts";
import type { StepRun } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

const tableOf = async (opened: OpenFile) =>
  `read_parquet(${sqlPath(await opened.localPath())}, hive_partitioning = false)`;

function explain({ label }: ListedFile, error: unknown): never {
  throw new Error(`${label} cannot be read as Parquet: ${messageOf(error)}`, { cause: error });
}

async function columnsOf(session: Session, file: ListedFile, opened: OpenFile) {
  try {
    return await describeQuery(session, `FROM ${await tableOf(opened)}`);
  } catch (error) {
    explain(file, error);
  } finally {
    await opened.checkLocalPath();
  }
}

export default defineStep({
  label: "Parquet input",
  icon: "columns-3",
  help: "Reads Parquet files with the types that they state. Lists, structures and maps are given as JSON.",
  keywords: ["columnar", "data lake", "read"],
  opens: [".parquet"],
  settings: setting.object({
    file: fileListSettings.file,
    fields: columnsSetting,
    ...sourceSettings,
    exampleFile: exampleFileSetting,
  }),
  inputs: sourceInputs,
  caption: sourceCaption,

  async plan(settings, context) {
    const describe = async (file: ListedFile) =>
      (await withOpenFile(file, (opened) => withSession((session) => columnsOf(session, file, opened)))).map(
        ({ field }) => field,
      );
    const { fields, placesIn } = await ownFields(settings, context, describe);
    async function* readOpened(file: ListedFile, opened: OpenFile, run: StepRun) {
      const session = await run.shared(
        `DuckDB for ${context.name} ${run.copy}`,
        () => openSession(run),
        (own) => own.close(),
      );
      const all = await columnsOf(session, file, opened);
      const columns = placesIn(
        all.map(({ field }) => field),
        file.label,
      ).map((place) => all[place]);
      try {
        const converters = columns.map(({ field }, index) => converter(field, fields[index], context.conventions));
        for await (const { batch, progress } of readResult(session, columns, await tableOf(opened))) {
          await opened.checkLocalPath();
          const fitted = converters.map((convert, index) =>
            convert(batch.column(index), (row, failure) => {
              throw new ValueError({
                ...failure,
                message: `in row ${batch.origins[row]}, ${describeFailure(failure)}. The first file sets the types`,
              });
            }),
          );
          yield { label: file.label, unit: "row" as const, batch: batch.with(fitted), progress };
        }
      } catch (error) {
        run.signal.throwIfAborted();
        explain(file, error);
      } finally {
        await opened.checkLocalPath();
      }
    }
    async function* read(file: ListedFile, run: StepRun) {
      const opened = await openFile(file);
      try {
        yield* readOpened(file, opened, run);
      } finally {
        await opened.close();
      }
    }
    return planSource({ ...settings, fields }, { read }, context);
  },

  examples: [
    {
      title: "A file",
      settings: { file: "stock.parquet" },
      files: {
        "stock.parquet": {
          base64:
            "UEFSMRUAFRQVGCwVAhUAFQYVBgAACiQCAAAAAgHiBAAAFQIZLDUAGA1kdWNrZGJfc2NoZW1hFQIAFQIlAhgFcHJpY2UlChUEFQgsXBUEFQgAAAAWAhkcGRwmABwVAhkVABkYBXByaWNlFQIWAhY2FjomCDwYBOIEAAAYBOIEAAAWACgE4gQAABgE4gQAABERAAAAFjYWAiYIFjoAKChEdWNrREIgdmVyc2lvbiB2MS41LjYgKGJ1aWxkIDA2OWNjOWY5YjUpGRwcAAAAqwAAAFBBUjE=",
        },
      },
      output: { fields: { price: "decimal" }, rows: [["12.50"]] },
    },
  ],
});
