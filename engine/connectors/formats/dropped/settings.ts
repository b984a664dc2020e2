import type { z } from "zod";
import { setting } from "../../../sdk/settings.ts";
import { fileFieldsSetting } from "../../files/file-facts.ts";
import { detectionSettings } from "../detection/detect-type.ts";
import { excelInputSettings } from "../excel/input-settings.ts";
import { recordFieldSettings } from "../records/settings.ts";
import { tableSettings } from "../tables/table-settings.ts";

const advanced = true;
const inline = true;
const { name, type, mask, trim, repeat: _, ...spelling } = recordFieldSettings;

const { asShown, merged } = excelInputSettings.shape.fields.unwrap().element.shape;

const field = setting.object({
  name,
  type,
  headings: setting
    .list("Other headings", setting.text("Heading").min(1), {
      verbatim: true,
      description: "Further names that senders give this field's column.",
    })
    .optional(),
  optional: setting.flag("Optional", { description: "A file without this column gives nulls." }).optional(),
  column: setting
    .text("Column heading", {
      advanced,
      placeholder: "Same name",
      sameAs: "name",
      description: "Takes the place of the field's name among its headings.",
    })
    .optional(),
  mask: mask.meta({ ...mask.unwrap().meta(), advanced, placeholder: "Detected in each file" }),
  asShown,
  merged,
  trim: trim.meta({ ...trim.unwrap().meta(), placeholder: "Both sides" }),
  ...spelling,
});

export const dropSettings = setting.object({
  folder: setting.folder("Folder", { description: "Where the files arrive." }),
  fields: setting.list("Fields", field, { placeholder: "Detect proposes them from the files present" }).default([]),
  afterLoad: setting
    .choice("Once a file is loaded", { archive: "Move it to the archive", leave: "Leave it where it is" })
    .default("archive"),
  archive: setting
    .folder("Archive", { when: { afterLoad: ["archive"] }, placeholder: "archive, inside the folder" })
    .optional(),
  quietSeconds: setting
    .count("Seconds without a change", {
      description: "A file that has changed more lately may still be growing, and is left for a later run.",
    })
    .default(30),
  readyEnding: setting
    .text("Or wait for a file ending in", {
      advanced,
      placeholder: "None",
      description: "With `.done`, prices.csv is read once prices.csv.done or prices.done is there.",
    })
    .min(1)
    .optional(),
  unendedFiles: setting
    .choice(
      "A text file with no line break at its end",
      { wait: "Waits ten minutes, as it may be cut short", load: "Is complete" },
      { description: "An upload that has stalled or broken off mostly ends in the middle of a line." },
    )
    .default("wait"),
  changedFiles: setting
    .choice(
      "A file that repeats rows of a loaded one",
      { refuse: "Is a bad file", load: "Is loaded whole" },
      { advanced, description: "Where a target only adds rows, it would get those rows a second time." },
    )
    .default("refuse"),
  olderFiles: setting
    .choice(
      "A file that may replace the rows of a newer one",
      { refuse: "Is a bad file", load: "Is loaded" },
      { advanced, description: "A table that goes by keys keeps the last row that it gets of each, however old." },
    )
    .default("refuse"),
  otherCurrencies: setting
    .choice(
      "A file in another currency than the earlier ones",
      { refuse: "Is a bad file", load: "Is loaded" },
      { advanced, description: "A number field keeps no sign, so £10 and €10 would both be 10." },
    )
    .default("refuse"),
  failedFolder: setting
    .folder("Move unreadable files to", { advanced, placeholder: "They stay, and are tried again" })
    .optional(),
  pattern: setting
    .text("Only names like", { advanced, placeholder: "All", description: "* stands for any characters." })
    .min(1)
    .optional(),
  subfolders: setting
    .flag("Subfolders", { advanced, description: "Also takes the files in all folders below this one." })
    .default(false),
  sheet: setting
    .text("Sheet", {
      advanced,
      placeholder: "The one with the headings",
      description: "With *, every sheet of a workbook that has the headings is read.",
    })
    .min(1)
    .optional(),
  rows: setting
    .text("Rows in JSON", { advanced, placeholder: "Detect", description: "A JSONPath, such as `$.orders[*]`." })
    .optional(),
  otherEncoding: setting
    .text("Encoding where it is not UTF-8", {
      advanced,
      placeholder: "The project's",
      description: "For text files only, as in `windows-1252`.",
    })
    .optional(),
  dateOrder: detectionSettings.dateOrder,
  decimalMark: detectionSettings.decimalMark,
  totals: tableSettings.totals,
  otherTables: tableSettings.otherTables,
  mergedCells: excelInputSettings.shape.mergedCells,
  bareNumbers: excelInputSettings.shape.bareNumbers,
  fileFields: fileFieldsSetting,
  sheetField: setting.newField("Field for the sheet", { advanced, inline }).optional(),
  rowField: setting.newField("Field for the line or row", { advanced, inline }).optional(),
});

export type DropSettings = z.output<typeof dropSettings>;
export type DropField = DropSettings["fields"][number];
