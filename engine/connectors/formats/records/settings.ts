import type { z } from "zod";
import { fieldSettings } from "../../../sdk/field-settings.ts";
import { setting } from "../../../sdk/settings.ts";
import { fileFieldsSetting } from "../../files/file-facts.ts";
import { fileListSettings } from "../../files/list-files.ts";
import { inputSettings } from "../text/input-settings.ts";

const advanced = true;
const text = inputSettings.shape;
const { trim, nullIf, repeat } = text.fields.unwrap().element.shape;

/** What every reader's field has, beside the place of its values. */
export const recordFieldSettings = { ...fieldSettings, trim, nullIf, repeat };

/** What every step has that makes rows of files, beside `file`. */
export const sourceSettings = {
  files: fileListSettings.files,
  fileField: fileListSettings.fileField,
  keepInput: text.keepInput,
  expandNames: setting.flag("Replace variables in names from a field", { advanced, importedOnly: true }).default(false),

  fileFields: fileFieldsSetting,
  limit: text.limit,
  resultFiles: text.resultFiles,
};

export const exampleFileSetting = setting
  .file("Example file", {
    advanced,
    description: "To detect the fields in, where a field names the files or holds the documents.",
  })
  .optional();

/** For a step that converts what it reads to the types of its fields. */
export const valueSettings = { keepZeros: text.keepZeros, badValues: text.badValues };

export const skipEmptyFilesSetting = setting.flag("Skip empty files", { advanced }).default(false);

/** For a format whose documents may also arrive in a field. */
export const documentSettings = {
  exampleFile: exampleFileSetting,
  textField: setting.field("Or documents from field", { description: "The field holds the text itself." }).optional(),
  dropSource: setting
    .flag("Leave out the source field", { advanced, description: "The one with the document or the file's name." })
    .default(false),
  requirePaths: setting.flag("Fail if no row has a field", { advanced, placeholder: "For files" }).optional(),
  rowIfEmpty: setting
    .flag("A document without rows gives a row of nulls", { advanced, placeholder: "For documents from a field" })
    .optional(),
  skipEmptyFiles: skipEmptyFilesSetting,
};

type Parsed<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

export type RecordField = Parsed<typeof recordFieldSettings>;
export type ValueSettings = Partial<Parsed<typeof valueSettings>> & { fields: RecordField[] };
export type SourceSettings = Parsed<typeof sourceSettings> &
  Partial<Parsed<typeof documentSettings>> & { file?: string };
