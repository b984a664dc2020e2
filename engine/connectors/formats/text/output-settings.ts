import type { z } from "zod";
import { fieldFormatSettings } from "../../../sdk/field-settings.ts";
import { setting } from "../../../sdk/settings.ts";
import { encodingSetting } from "../../files/encoding.ts";
import { compressionSetting } from "../../files/input-file.ts";
import { outputNameSettings } from "../../files/output-names.ts";
import { appendBySetting } from "../detection/append-by-heading.ts";
import { formatSetting, separatorLabels } from "./shared-settings.ts";
import { trimSetting } from "../records/settings.ts";

const advanced = true;
const inline = true;
const when = { format: ["delimited"] };
const { file, ...otherNameSettings } = outputNameSettings;
const { mask, decimalSymbol, groupingSymbol, currencySymbol, rounding, locale, zone, length, scale } =
  fieldFormatSettings;

const field = setting.object({
  name: setting.field(),
  heading: setting.text("Heading", { placeholder: "Same name" }).optional(),
  mask,
  decimalSymbol,
  groupingSymbol,
  currencySymbol,
  rounding,
  locale,
  zone,
  length,
  scale,
  width: setting.count("Width", { advanced, inline, minimum: 1, description: "In a fixed-width file." }).optional(),
  trim: trimSetting,
  nullText: setting
    .text("Null as", { advanced, inline, description: "The text that is written for a null." })
    .optional(),
});

export const outputSettings = setting.object({
  file,
  separator: setting
    .text("Separator", {
      inline,
      labels: separatorLabels,
      when,
      placeholder: "Comma",
      description: "If left empty, a .tsv file gets tabs.",
    })
    .optional(),
  header: setting
    .flag("Header row", { inline, description: "Whether a row of column names stands above the data." })
    .default(true),
  append: setting.flag("Append", { inline, description: "A file that has rows gets no second header." }).default(false),
  appendBy: appendBySetting.meta({ ...appendBySetting.unwrap().meta(), when: { append: [true] } }),
  fields: setting.list("Fields", field, { placeholder: "All" }).default([]),
  format: formatSetting,
  encoding: encodingSetting,
  byteOrderMark: setting
    .flag("Byte-order mark", { advanced, description: "Excel needs it to show accents in UTF-8." })
    .default(false),
  lineEnd: setting
    .choice("Line ends", { lf: "LF", crlf: "CR LF (Windows)", cr: "CR", none: "None" }, { advanced })
    .default("lf"),
  quote: setting
    .text("Quote", {
      advanced,
      inline,
      when,
      description: "The character around a value that holds the separator or a line break.",
    })
    .default('"'),
  quoting: setting
    .choice(
      "Put in quotes",
      { needed: "Where needed", text: "All text", all: "Everything", never: "Nothing, even where needed" },
      { advanced, inline, when },
    )
    .default("needed"),
  guardFormulas: setting
    .flag("The file is for a spreadsheet", {
      advanced,
      placeholder: "Not said",
      description:
        "Yes puts an apostrophe before text that starts with =, +, -, @, a tab or a return. No, for a program, writes it " +
        "as it is. Until you say, text that a spreadsheet would run fails its row.",
    })
    .optional(),
  compression: compressionSetting,
  ...otherNameSettings,
  noRows: setting
    .choice(
      "With no rows",
      { header: "Write the header", empty: "Write an empty file", none: "Write no file" },
      { advanced },
    )
    .default("header"),
  footer: setting
    .flag("Repeat the header at the end", {
      advanced,
      description: "Writes the line of headings again after the last row.",
    })
    .default(false),
  lastLine: setting.text("Last line", { advanced, description: "It gets no line end." }).optional(),
  fitLengths: setting
    .flag("Pad or cut text to its length", { advanced, when, description: "Text that is longer loses its end." })
    .default(false),
  kettleFields: setting
    .flag("Listed fields as in Kettle", {
      advanced,
      importedOnly: true,
      description:
        "They inherit no symbols, and only text is trimmed. The text for null also stands for empty text, and is quoted like text.",
    })
    .default(false),
  quoteTextHeadings: setting
    .flag("Put the headings of text in quotes", {
      advanced,
      importedOnly: true,
      description: "Even where the values below them get none.",
    })
    .default(false),
  replaceUnfit: setting
    .flag("Write ? for what the encoding lacks", {
      advanced,
      importedOnly: true,
      description: "The run warns of it. Otherwise such a character fails its row.",
    })
    .default(false),
  javaText: setting
    .flag("Spell values as Java does", { advanced, importedOnly: true, description: "No mask applies." })
    .default(false),
});

export type OutputSettings = z.output<typeof outputSettings>;
export type OutputField = OutputSettings["fields"][number];

export const lineEnds = { lf: "\n", crlf: "\r\n", cr: "\r", none: "" };
