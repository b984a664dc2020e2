import type { Field } from "../../../../shared/fields.ts";
import { SettingError } from "../../../base/errors.ts";
import { fileListSettings } from "../../../connectors/files/list-files.ts";
import { matchColumns } from "../../../connectors/formats/detection/match-columns.ts";
import { describingParquet, parquetReader } from "../../../connectors/formats/parquet/parquet-reader.ts";
import { columnsSetting, ownFields } from "../../../connectors/formats/records/own-fields.ts";
import { planSource, sourceCaption, sourceInputs } from "../../../connectors/formats/records/record-source.ts";
import { exampleFileSetting, sourceSettings } from "../../../connectors/formats/records/settings.ts";
import { fieldFormatSettings } from "../../../sdk/field-settings.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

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
    const keepsNanoseconds = settings.nanoseconds === "keep";
    const declared = declaredFields(settings.fields);
    const chosen =
      declared ?? (await ownFields(settings, context, (work) => describingParquet(keepsNanoseconds, work)));
    const reader = parquetReader({ ...chosen, declared: declared !== undefined, keepsNanoseconds }, context);
    return planSource({ ...settings, fields: chosen.fields }, reader, context);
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
