import type { z } from "zod";
import { setting } from "../../../sdk/settings.ts";
import { encodingSetting } from "../../files/encoding.ts";
import { compressionSetting } from "../../files/input-file.ts";
import { fileListSettings } from "../../files/list-files.ts";
import { childSettings } from "../records/nesting.ts";
import {
  documentSettings,
  halfCharactersSetting,
  recordFieldSettings,
  sourceSettings,
  valueSettings,
} from "../records/settings.ts";

const advanced = true;
const { textField, ...aboutDocuments } = documentSettings;
const { name, ...typing } = recordFieldSettings;

export const jsonField = setting.object({
  name,
  path: setting
    .text("Path", {
      placeholder: "Same name",
      sameAs: "name",
      description: "From the row, as in `address.city`, or from the top, as in `$.page`.",
    })
    .optional(),
  ...typing,
  isJson: setting
    .flag("Keep as JSON", {
      advanced,
      placeholder: "No",
      description: 'A string keeps its quotes, so that `"1"` and `1` stay different, as a column for JSON needs.',
    })
    .optional(),
});

export const jsonInputSettings = setting.object({
  file: fileListSettings.file,
  textField,
  rows: setting.text("Rows", { placeholder: "Detect", description: "A JSONPath, such as `$.orders[*]`." }).optional(),
  fields: setting.list("Fields", jsonField, { placeholder: "Detected each time the file is read" }).default([]),
  ...childSettings(jsonField),
  skipNullRows: setting
    .flag("Skip rows that hold only nulls", {
      advanced,
      description: "Leaves out a row in which no field has a value.",
    })
    .default(false),
  javaNumbers: setting
    .flag("Spell numbers in text as Java does", {
      advanced,
      importedOnly: true,
      description:
        "A text field gets `1.5` for `1.50`, and `1.0E-5` for `0.00001`. Whole and very long numbers stay as they are.",
    })
    .default(false),
  padLists: setting
    .flag("An object without the key counts as null", {
      advanced,
      importedOnly: true,
      description: "For paths such as `$..price`, whose lists are laid side by side.",
    })
    .default(true),
  repeats: setting
    .choice(
      "If a key repeats",
      { fail: "Fail the row", last: "Take the last" },
      { advanced, description: "For an object that has two different values under a key that a field reads." },
    )
    .default("fail"),
  halfCharacters: halfCharactersSetting("an escape such as `\\ud83d`"),
  encoding: encodingSetting,
  compression: compressionSetting,
  ...sourceSettings,
  ...aboutDocuments,
  ...valueSettings,
});

export type JsonInputSettings = z.output<typeof jsonInputSettings>;
