import type { z } from "zod";
import { fieldSettings } from "../../../sdk/field-settings.ts";
import { setting } from "../../../sdk/settings.ts";
import { fileFieldsSetting } from "../../files/file-facts.ts";
import type { ListedFile } from "../../files/list-files.ts";
import { fileListSettings } from "../../files/list-files.ts";
import type { Choices } from "../detection/detect-type.ts";

const advanced = true;
const inline = true;

export const trimSetting = setting
  .choice("Trim", { none: "No", left: "Left", right: "Right", both: "Both sides" }, { advanced: true, inline: true })
  .optional();

/** What every reader's field has, beside the place of its values. */
export const recordFieldSettings = {
  ...fieldSettings,
  trim: trimSetting,
  nullIf: setting.text("Null if", { advanced, inline, description: "In any letter case." }).optional(),
  mayBeNumber: setting
    .flag("Order by value", {
      advanced,
      description: "For text that holds numbers, such as long ids. Sorting and comparing then put 9 before 10.",
    })
    .optional(),
  repeat: setting
    .flag("Repeat the last value where there is none", {
      advanced,
      description: "Fills an empty value from the row above, as under a merged cell.",
    })
    .optional(),
};

/** What every step has that makes rows of files, beside `file`. */
export const sourceSettings = {
  files: fileListSettings.files,
  fileField: fileListSettings.fileField,
  keepInput: setting
    .flag("Keep the incoming fields", {
      advanced,
      placeholder: "Only for documents in a field",
      description: "Each row that is read also gets the fields of the row that named its source.",
    })
    .optional(),
  expandNames: setting
    .flag("Replace variables in names from a field", {
      advanced,
      importedOnly: true,
      description: "Otherwise a file's name that arrives in a row is taken as it is written.",
    })
    .default(false),

  fileFields: fileFieldsSetting,
  limit: setting
    .count("Most rows", { advanced, inline, placeholder: "All", description: "Reading stops after this many rows." })
    .optional(),
  resultFiles: setting
    .flag("Hand the files to the job's next entry", {
      advanced,
      description: "They become result files, which later entries can copy, zip or mail.",
    })
    .default(false),
};

export const exampleFileSetting = setting
  .file("Example file", {
    advanced,
    description: "To detect the fields in, where a field names the files or holds the documents.",
  })
  .optional();

/** For a step that converts what it reads to the types of its fields. */
export const valueSettings = {
  keepZeros: setting
    .flag("Keep numbers as written", {
      advanced,
      description:
        "1.10 keeps its zero, 007 fails its row rather than become 7, and a text column gets what the file has. " +
        "Always so while the fields are detected.",
    })
    .default(false),
  badValues: setting
    .choice("Values that do not fit", { fail: "Fail the row", null: "Make them null" }, { advanced })
    .default("fail"),
};

export const skipEmptyFilesSetting = setting
  .flag("Skip empty files", { advanced, description: "A file of no bytes then gives no rows and no error." })
  .default(false);

/** For a format whose documents may also arrive in a field. */
export const documentSettings = {
  exampleFile: exampleFileSetting,
  textField: setting.field("Or documents from field", { description: "The field holds the text itself." }).optional(),
  dropSource: setting
    .flag("Leave out the source field", { advanced, description: "The one with the document or the file's name." })
    .default(false),
  requirePaths: setting
    .flag("Fail if a path finds nothing", { advanced, placeholder: "Rows always, fields in files" })
    .optional(),
  rowIfEmpty: setting
    .flag("Give a row of nulls if there are no rows", {
      advanced,
      description: "Otherwise a document without rows gives none.",
    })
    .optional(),
  skipEmptyFiles: skipEmptyFilesSetting,
};

type Parsed<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

export type RecordField = Parsed<typeof recordFieldSettings> & { ifEmpty?: string };

export interface ValueSettings extends Partial<Parsed<typeof valueSettings>>, Choices {
  fields: RecordField[];
  /** Nobody listed the fields. */
  detected?: boolean;
  /** Their masks were detected, though they are listed. */
  masksDetected?: boolean;
  /** The format has no form of its own for bytes. Imported flows take the text's own. */
  binaryAsBase64?: boolean;
  /** In a fixed-width file, spaces around a value only fill its place. */
  format?: "delimited" | "fixed";
  /** Text that is missing is empty, and never null. */
  missingIsEmpty?: boolean;
  javaNumbers?: boolean;
  lineBreaks?: "keep" | "lf";
  badValueFields?: { count?: string; names?: string; reasons?: string };
}

export type SourceSettings = Omit<Parsed<typeof sourceSettings>, "expandNames"> &
  Partial<Parsed<typeof documentSettings>> & {
    file?: string;
    /** Texts to detect the fields in, in place of files. */
    documents?: string[];
    /** Fields are detected in this file, whatever else the settings name. */
    only?: ListedFile;
    expandNames?: boolean;
    numberKeptRows?: boolean;
    sheetField?: string;
    rowField?: string;
  };

export const halfCharactersSetting = (escape: string) =>
  setting
    .choice(
      "Half a character",
      { fail: "Fails the row", replace: "Becomes �" },
      { advanced, description: `For ${escape} on its own, which is left where an emoji was cut in two.` },
    )
    .default("fail");
