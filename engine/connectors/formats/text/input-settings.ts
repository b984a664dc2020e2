import type { z } from "zod";
import { fieldSettings } from "../../../sdk/field-settings.ts";
import { setting } from "../../../sdk/settings.ts";
import { detectionSettings } from "../detection/detect-type.ts";
import { encodingSetting } from "../../files/encoding.ts";
import { fileFieldsSetting } from "../../files/file-facts.ts";
import { compressionSetting } from "../../files/input-file.ts";
import { fileListSettings } from "../../files/list-files.ts";
import { recordFieldSettings, sourceSettings, valueSettings } from "../records/settings.ts";
import { headerSetting, tableSettings } from "../tables/table-settings.ts";
import { formatSetting, separatorLabels } from "./shared-settings.ts";

const advanced = true;
const inline = true;
const delimited = { format: ["delimited"] };
const fixed = { format: ["fixed"] };

const { trim, nullIf, mayBeNumber, repeat } = recordFieldSettings;

const field = setting.object({
  ...fieldSettings,
  column: setting
    .text("Column heading", {
      advanced,
      placeholder: "Same name",
      sameAs: "name",
      description: "Set it where the field is called something other than its column.",
    })
    .optional(),
  position: setting.count("Starts at", { advanced, inline, minimum: 1, placeholder: "After the last" }).optional(),
  width: setting.count("Width", { advanced, inline, description: "In a fixed-width file." }).optional(),
  trim,
  nullIf,
  ifEmpty: setting.text("If empty", { advanced, inline, description: "Spelt as it would be in the file." }).optional(),
  mayBeNumber,
  repeat,
});

const lineFilter = setting.object({
  text: setting
    .text("Text", { description: "Looked for in each line as it is written, in the same letter case." })
    .min(1),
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
  header: headerSetting,
  fields: setting.list("Fields", field, { placeholder: "Detected each time the file is read" }).default([]),
  format: formatSetting,
  encoding: encodingSetting,
  quote: setting
    .text("Quote", {
      advanced,
      inline,
      when: delimited,
      description: "The character around a value that holds the separator or a line break.",
    })
    .default('"'),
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
  keepInput: sourceSettings.keepInput,
  compression: compressionSetting,
  fileFields: fileFieldsSetting,
  skipLines: setting
    .count("Lines above the table", {
      advanced,
      inline,
      placeholder: "Detect",
      description: "Titles and other lines to pass over before the header.",
    })
    .optional(),
  footerLines: setting
    .count("Lines below it", {
      advanced,
      inline,
      description: "Totals and other lines to leave out at the end of each file.",
    })
    .default(0),
  ...tableSettings,
  limit: sourceSettings.limit,
  comment: setting
    .text("Comment lines start with", { advanced, description: "Lines that begin with this text are not rows." })
    .optional(),
  lineFilters: setting
    .list("Line filters", lineFilter, {
      advanced,
      description: "Skips or keeps lines by the text in them. The first filter that fits a line decides.",
    })
    .default([]),
  emptyRows: setting
    .choice(
      "Empty rows",
      {
        between: "Keep separator rows, but not at the end",
        skip: "Skip them",
        separators: "Keep separator rows, skip blank lines",
        keep: "Keep them all",
      },
      { advanced, description: "An empty row is a blank line, or a row of nothing but separators." },
    )
    .default("between"),
  unnamedColumn: setting
    .choice(
      "Column without a heading",
      { first: "The first", last: "The last" },
      {
        advanced,
        when: delimited,
        placeholder: "Detect",
        description: "Where every row has one more value than the header.",
      },
    )
    .optional(),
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
      description:
        "It is taken as written, less any quotes around it all. A quoted value may then also look like whole rows.",
    })
    .default(false),
  keepFormulas: setting
    .flag("Keep the = and quotes around a value", {
      advanced,
      when: delimited,
      description: 'Otherwise `="00123"` is read as 00123, in a file whose first rows have such a value.',
    })
    .optional(),
  keepDecimals: setting
    .flag("Other masks keep all decimals", {
      advanced,
      importedOnly: true,
      description: "A later mask rounds a float from this file only if it is the one that the field was read by.",
    })
    .optional(),
  keepZeros: valueSettings.keepZeros,
  badValues: valueSettings.badValues,
  badValueFields: setting
    .group(
      "Fields about values made null",
      {
        count: setting.newField("How many").optional(),
        names: setting.newField("Their fields").optional(),
        reasons: setting.newField("The reasons").optional(),
      },
      {
        advanced,
        when: { badValues: ["null"] },
        description: "Adds fields that say which of a row's values could not be read, and why.",
      },
    )
    .default({}),
  countBytes: setting
    .flag("Widths count bytes, not characters", {
      advanced,
      when: fixed,
      description: "For files in which a letter such as `é` takes up more than one place.",
    })
    .default(false),
  recordLength: setting
    .count("Record length", { advanced, minimum: 1, when: fixed, description: "For a file without line ends." })
    .optional(),
  linesPerRow: setting
    .count("Lines in each row", {
      advanced,
      minimum: 1,
      description: "Below the header they are joined with nothing between them, and messages count them as one line.",
    })
    .default(1),
  skipBlankLines: setting
    .flag("Blank lines above the header do not count", {
      advanced,
      importedOnly: true,
      description: "They are passed over in addition to the lines to skip.",
    })
    .default(false),
  lineBreaks: setting
    .choice("Line breaks in values", { keep: "Stay as they are", lf: "Become LF" }, { advanced, importedOnly: true })
    .default("keep"),
  badBytes: setting
    .choice(
      "Bytes that do not fit the encoding",
      { fail: "Fail the step", header: "Are allowed in the header", pass: "Are passed on" },
      { advanced, importedOnly: true },
    )
    .default("fail"),
  numberKeptRows: setting
    .flag("Rejected rows get no row number", {
      advanced,
      importedOnly: true,
      description: "The numbers then count only the rows that go on, and have no gaps.",
    })
    .default(false),
  resultFiles: sourceSettings.resultFiles,
});

export type InputSettings = z.output<typeof inputSettings>;
export type InputField = InputSettings["fields"][number];

/** With `detected`, nobody chose the fields, so a column or a table beyond them must not go unseen. */
export type ReadSettings = InputSettings & {
  detected?: boolean;
  /** With no fields: the header is the row that has the most of these. */
  likelyHeadings?: string[];
  /** Where several files are read: the separators of those that the fields were detected in. */
  separators?: string[];
};
