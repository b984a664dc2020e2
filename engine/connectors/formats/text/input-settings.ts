import type { z } from "zod";
import { fieldSettings } from "../../../sdk/field-settings.ts";
import { setting } from "../../../sdk/settings.ts";
import { detectionSettings } from "../detection/detect-type.ts";
import { encodingSetting } from "../../files/encoding.ts";
import { fileFieldsSetting } from "../../files/file-facts.ts";
import { compressionSetting } from "../../files/input-file.ts";
import { fileListSettings } from "../../files/list-files.ts";
import { formatSetting, separatorLabels, trimSetting } from "./shared-settings.ts";

const advanced = true;
const inline = true;
const delimited = { format: ["delimited"] };
const fixed = { format: ["fixed"] };

const field = setting.object({
  ...fieldSettings,
  column: setting.text("Column heading", { advanced, placeholder: "Same name", sameAs: "name" }).optional(),
  position: setting.count("Starts at", { advanced, inline, minimum: 1, placeholder: "After the last" }).optional(),
  width: setting.count("Width", { advanced, inline, description: "In a fixed-width file." }).optional(),
  trim: trimSetting,
  nullIf: setting.text("Null if", { advanced, inline, description: "In any letter case." }).optional(),
  ifEmpty: setting.text("If empty", { advanced, inline, description: "Spelt as it would be in the file." }).optional(),
  repeat: setting.flag("Repeat the last value where there is none", { advanced }).optional(),
});

const lineFilter = setting.object({
  text: setting.text("Text").min(1),
  position: setting.count("At", { minimum: 1, placeholder: "Anywhere" }).optional(),
  action: setting
    .choice("Then", { skip: "Skip the line", keep: "Keep only such lines", stop: "Stop reading the file" })
    .default("skip"),
});

export const inputSettings = setting.object({
  file: fileListSettings.file,
  separator: setting
    .text("Separator", { inline, placeholder: "Detect", labels: separatorLabels, when: delimited })
    .optional(),
  header: setting.flag("Header row", { inline, placeholder: "Detect" }).optional(),
  fields: setting.list("Fields", field, { placeholder: "Detected each time the file is read" }).default([]),
  format: formatSetting,
  encoding: encodingSetting,
  quote: setting.text("Quote", { advanced, inline, when: delimited }).default('"'),
  escape: setting
    .text("Escape", { advanced, inline, when: delimited, description: "Protects a quote, a separator or itself." })
    .default(""),
  match: setting
    .choice(
      "Match columns",
      { name: "By heading", position: "By position", either: "By exact heading, the rest by position" },
      { advanced, when: delimited },
    )
    .default("name"),
  ...detectionSettings,
  files: fileListSettings.files,
  fileField: fileListSettings.fileField,
  keepInput: setting.flag("Keep the incoming fields", { advanced }).default(false),
  compression: compressionSetting,
  fileFields: fileFieldsSetting,
  skipLines: setting.count("Lines above the table", { advanced, inline, placeholder: "Detect" }).optional(),
  footerLines: setting.count("Lines below it", { advanced, inline }).default(0),
  limit: setting.count("Most rows", { advanced, inline, placeholder: "All" }).optional(),
  comment: setting.text("Comment lines start with", { advanced }).optional(),
  lineFilters: setting.list("Line filters", lineFilter, { advanced }).default([]),
  emptyRows: setting
    .choice(
      "Empty rows",
      { skip: "Skip them", separators: "Skip blank lines, keep rows of separators", keep: "Keep them all" },
      { advanced },
    )
    .default("skip"),
  shortRows: setting
    .choice("Too few values", { fail: "Fail the row", fill: "Fill with nulls" }, { advanced, when: delimited })
    .default("fail"),
  longRows: setting
    .choice("Too many values", { fail: "Fail the row", cut: "Drop the extra ones" }, { advanced, when: delimited })
    .default("fail"),
  strayQuotes: setting
    .flag("Accept text after a closing quote", {
      advanced,
      when: delimited,
      description: "It is taken as written, less any quotes around it all.",
    })
    .default(false),
  keepZeros: setting
    .flag("Fail numbers with leading zeros", {
      advanced,
      description: "So that 007 never becomes 7. Always so while the fields are detected.",
    })
    .default(false),
  badValues: setting
    .choice("Values that do not fit", { fail: "Fail the row", null: "Make them null" }, { advanced })
    .default("fail"),
  badValueFields: setting
    .group(
      "Fields about values made null",
      {
        count: setting.newField("How many").optional(),
        names: setting.newField("Their fields").optional(),
        reasons: setting.newField("The reasons").optional(),
      },
      { advanced, when: { badValues: ["null"] } },
    )
    .default({}),
  countBytes: setting.flag("Widths count bytes, not characters", { advanced, when: fixed }).default(false),
  recordLength: setting
    .count("Record length", { advanced, minimum: 1, when: fixed, description: "For a file without line ends." })
    .optional(),
  resultFiles: setting.flag("Hand the files to the job's next entry", { advanced }).default(false),
});

export type InputSettings = z.output<typeof inputSettings>;
export type InputField = InputSettings["fields"][number];
