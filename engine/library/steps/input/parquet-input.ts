import { openFile, withOpenFile } from "../../../connectors/file-systems/file-systems.ts";
import { openParquet } from "../../../connectors/formats/parquet/parquet-file.ts";
import { messageOf, SettingError } from "../../../base/errors.ts";
import type { Session } from "../../../connectors/formats/duckdb/session.ts";
import { openSession, withSession } from "../../../connectors/formats/duckdb/session.ts";
import type { ListedFile } from "../../../connectors/files/list-files.ts";
import { fileListSettings } from "../../../connectors/files/list-files.ts";
import { columnsSetting, ownFields } from "../../../connectors/formats/records/own-fields.ts";
import { planSource, sourceCaption, sourceInputs } from "../../../connectors/formats/records/record-source.ts";
import { exampleFileSetting, sourceSettings } from "../../../connectors/formats/records/settings.ts";
import type { OpenFile } from "../../../sdk/file-system.ts";
import { setting } from "../../../sdk/settings.ts";
import type { StepRun } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";
import type { Field } from "../../../../shared/fields.ts";
import { matchColumns } from "../../../connectors/formats/detection/match-columns.ts";
import { converter } from "../../../data/convert.ts";
import type { Reject } from "../../../data/value.ts";
import { fieldFormatSettings } from "../../../sdk/field-settings.ts";

function explain({ label }: ListedFile, error: unknown): never {
  throw new Error(`${label} cannot be read as Parquet: ${messageOf(error)}`, { cause: error });
}

/** The listed fields, if they have types and so need no file to describe them. */
function declaredFields(listed: (Partial<Field> & { name: string; column?: string })[]) {
  if (!listed.some(({ type, column, mask }) => type ?? column ?? mask)) return undefined;
  const fields = listed.map(({ name, type, mask }, at): Field => {
    if (type) return { name, type, mask };
    throw new SettingError(
      ["fields", at, "type"],
      "Where one column has a type, a mask or another name, all need a type",
    );
  });
  const columns = listed.map(({ name, column = name }) => column);
  const placesIn = (own: { name: string }[], label: string) =>
    matchColumns(
      columns,
      own.map(({ name }) => name),
      label,
    );
  return { fields, placesIn };
}

export default defineStep({
  label: "Parquet input",
  icon: "columns-3",
  help: "Reads Parquet files with the types that they state. Lists, structures and maps are given as JSON.",
  keywords: ["columnar", "data lake", "read"],
  opens: [".parquet"],
  settings: setting.object({
    file: fileListSettings.file,
    fields: setting
      .list(
        "Columns",
        columnsSetting.unwrap().element.extend({
          type: setting.type("Type", { placeholder: "As in the file" }).optional(),
          column: setting.text("Name in the file", { advanced: true, placeholder: "Same name" }).optional(),
          mask: fieldFormatSettings.mask,
        }),
        { placeholder: "All", description: "With a type for each, no file is needed before the run." },
      )
      .default([]),
    nanoseconds: setting
      .choice(
        "Nanoseconds",
        { keep: "Keep them", drop: "Drop them" },
        { advanced: true, description: "A time holds microseconds, so a column that has finer ones is read as text." },
      )
      .default("keep"),
    ...sourceSettings,
    exampleFile: exampleFileSetting,
  }),
  inputs: sourceInputs,
  caption: sourceCaption,

  async plan(settings, context) {
    const open = (session: Session, file: ListedFile, opened: OpenFile) =>
      openParquet(session, opened, file.size, settings.nanoseconds === "keep").catch((error: unknown) =>
        explain(file, error),
      );
    const describe = (session: Session, file: ListedFile) =>
      withOpenFile(file, async (opened) => {
        try {
          return await (await open(session, file, opened)).fields();
        } finally {
          await opened.checkLocalPath();
        }
      });
    const declared = declaredFields(settings.fields);
    const { fields, placesIn } =
      declared ??
      (await ownFields(settings, context, (work) => withSession((session) => work((file) => describe(session, file)))));
    async function* readOpened(file: ListedFile, opened: OpenFile, run: StepRun) {
      const session = await run.shared(
        `DuckDB for ${context.name} ${run.copy}`,
        () => openSession(run),
        (own) => own.close(),
      );
      const parquet = await open(session, file, opened).finally(() => opened.checkLocalPath());
      const places = placesIn(parquet.names, file.label);
      try {
        const stated = declared && (await parquet.fields());
        const own = stated ? places.map((place, at) => ({ ...stated[place], name: fields[at].name })) : fields;
        const converters = stated && own.map((field, at) => converter(field, fields[at], context.conventions));
        for await (const { batch, ...rest } of parquet.read(places, own)) {
          await opened.checkLocalPath();
          const reject: Reject = (row, failure) => void rest.failures.push([row, failure]);
          const columns = converters?.map((convert, at) => convert(batch.column(at), reject));
          yield { label: file.label, unit: "row" as const, ...rest, batch: columns ? batch.with(columns) : batch };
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
