import { basename } from "node:path";
import type { Conventions } from "../../../shared/flow.ts";
import type { Column } from "../../data/column.ts";
import { asText } from "../../data/column.ts";
import type { Batch } from "../../data/batch.ts";
import { converter, valueConverter } from "../../data/convert.ts";
import type { Reject } from "../../data/value.ts";
import { SettingError } from "../../base/errors.ts";
import { onSetting } from "../../sdk/field-settings.ts";
import { setting } from "../../sdk/settings.ts";
import type { PlanContext } from "../../sdk/step.ts";

const advanced = true;

/** The settings that name the files of a step which writes. */
export const outputNameSettings = {
  file: setting.outputFile().optional(),
  fileField: setting
    .field("File name from field", {
      advanced,
      description: "Its value takes the place of * in File. With no File, the value is the whole path.",
    })
    .optional(),
  stamp: setting
    .mask("Add the run's start to the name", { advanced, placeholder: "_yyyyMMdd", description: "As a date mask." })
    .optional(),
  splitRows: setting.count("New file every so many rows", { advanced, description: "Numbered _0, _1…" }).optional(),
  extension: setting
    .text("Ending", { advanced, placeholder: "The name's own", description: "Added after the date and the number." })
    .optional(),
  resultFiles: setting.flag("Hand the files to the job's next entry", { advanced }).default(false),
};

export interface OutputNameSettings {
  file?: string;
  fileField?: string;
  stamp?: string;
  splitRows?: number;
  extension?: string;
}

export const outputCaption = ({ file, fileField, extension = "" }: OutputNameSettings) =>
  file ? basename(file) + extension : fileField ? `files in ${fileField}` : "";

export function stampText(mask: string, startedAt: number, conventions: Conventions): string {
  const spell = valueConverter({ name: "", type: "instant", mask }, { name: "", type: "text" }, conventions);
  return String(spell(startedAt * 1000));
}

/** A value that goes into a name may not lead out of its folder, nor hold what some file system forbids. */
const isUnsafe = (value: string) => /[\\/:*?"<>|\0-\x1f]|^\.\.?$/.test(value);

/** Checks the settings, and works out the files' paths. */
export function outputNames(settings: OutputNameSettings, context: PlanContext) {
  const { file, fileField, stamp, splitRows, extension } = settings;
  const { environment, conventions } = context;
  if (!file && !fileField) throw new SettingError("file", "File needs a value");
  if (file && fileField && !file.includes("*"))
    throw new SettingError("file", `Put * where the value of ${fileField} goes`);
  const stamped = stamp ? onSetting("stamp", () => stampText(stamp, environment.data.startedAt, conventions)) : "";
  const index = fileField ? context.field(fileField, "fileField") : -1;
  const spell = index < 0 ? undefined : converter(context.input[index], { name: "", type: "text" }, conventions);

  return {
    /** The value that names each row's file, if a field does. Rows whose value cannot are rejected. */
    values(batch: Batch, reject: Reject): Column | undefined {
      const column = spell?.(batch.column(index), reject);
      (column ? asText(column).strings : []).forEach((value, row) => {
        if (value && !(file && isUnsafe(value))) return;
        reject(row, { field: fileField, value: value ?? "", code: "BAD_FILE_NAME", reason: "cannot name a file" });
      });
      return column;
    },
    /** The path for a value of the field (or for none), and for a part from 0 where files are split. */
    path(value: string | undefined, part: number): string {
      const name = value === undefined ? file! : (file?.split("*").join(value) ?? value);
      const own = extension === undefined ? /(?<=[^\\/])(\.\w+)(\.gz|\.zip)?$/i.exec(name)?.[0] : undefined;
      const base = name.slice(0, name.length - (own?.length ?? 0));
      return environment.path(`${base}${stamped}${splitRows ? `_${part}` : ""}${own ?? extension ?? ""}`);
    },
  };
}

export type OutputNames = ReturnType<typeof outputNames>;
