import type { Field } from "../../../../shared/fields.ts";
import { SettingError } from "../../../base/errors.ts";
import { statFile } from "../../../connectors/file-systems/file-systems.ts";
import { appendBySetting } from "../../../connectors/formats/detection/append-by-heading.ts";
import { MOST_COLUMNS, MOST_ROWS } from "../../../connectors/formats/excel/cell-values.ts";
import {
  cellsOf,
  checkRowLimit,
  codeCells,
  columnWidth,
  numberFormat,
  ownDecimalsOf,
  sheetColumn,
} from "../../../connectors/formats/excel/sheet-content.ts";
import { isXls, saveSheet } from "../../../connectors/formats/excel/workbook-file.ts";
import { XLS_COLUMNS, XLS_ROWS } from "../../../connectors/formats/excel/write-xls.ts";
import type { Part } from "../../../connectors/files/file-series.ts";
import { chosenFields, explainWriting, planSink, sinkSettings } from "../../../connectors/files/file-sink.ts";
import { outputCaption, outputNameSettings } from "../../../connectors/files/output-names.ts";
import { isCode } from "../../../data/codes.ts";
import type { Extent } from "../../../data/spill-file.ts";
import { SpillFile } from "../../../data/spill-file.ts";
import { setting } from "../../../sdk/settings.ts";
import type { ExampleTable, StepRun } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

const advanced = true;
const inline = true;

/** A listed decimal with no scale has the decimals that were read too, where its reader keeps numbers as written. */
const keepsDecimals = (field: Field) => isCode(field) || (field.type === "decimal" && !field.scale);

const isSheetName = (name: string) => name.length <= 31 && !/[\\/?*[\]:\0-\x1f]|^'|'$/.test(name);

const sales: ExampleTable = {
  fields: { day: "date", note: "text", amount: "decimal" },
  rows: [
    ["2024-01-31", "=1+1", "1204.5"],
    ["2024-02-01", null, "8"],
  ],
};

export default defineStep({
  label: "Excel output",
  icon: "sheet",
  help:
    "Writes a sheet of an xlsx workbook, or of an xls one if the name ends so. Several steps may each write a sheet of " +
    "one file. Text is never a formula, and a number with more digits than Excel keeps is written as text.",
  keywords: ["xlsx", "xls", "spreadsheet", "workbook", "writer", "export", "report"],
  settings: setting.object({
    file: outputNameSettings.file,
    sheet: setting
      .text("Sheet", {
        inline,
        placeholder: "Sheet1",
        description: "If left empty, rows are added to a workbook's only sheet if it has their headings.",
      })
      .min(1)
      .refine(isSheetName, "A sheet's name has at most 31 characters, none of \\ / ? * [ ] : and no ' at either end")
      .optional(),
    header: setting
      .flag("Header row", { inline, description: "Whether a row of column names stands above the data." })
      .default(true),
    existing: setting
      .choice("If the file exists", {
        replace: "Replace it",
        sheet: "Keep its other sheets",
        append: "Add rows to the sheet",
        overwrite: "Write over the sheet's cells",
      })
      .default("replace"),
    fields: setting
      .list(
        "Fields",
        setting.object({
          name: setting.field(),
          heading: setting.text("Heading", { placeholder: "Same name" }).optional(),
          format: setting
            .text("Cell format", {
              placeholder: "#,##0.00",
              description: "A format as the spreadsheet writes it, such as `#,##0.00`.",
            })
            .max(255)
            .optional(),
        }),
        { placeholder: "All" },
      )
      .default([]),
    template: setting
      .file("Template", {
        advanced,
        description: "A new file starts as a copy of it.",
      })
      .optional(),
    templateRows: setting
      .choice(
        "On the template's sheet, rows",
        { below: "Go below its own", over: "Go over its cells", replace: "Replace all that it holds" },
        { advanced },
      )
      .default("below"),
    modelSheet: setting
      .text("A new sheet is a copy of", {
        advanced,
        description: "Another sheet of the workbook. Rows go over its cells.",
      })
      .optional(),
    hideModel: setting
      .flag("Hide the sheet that is copied", { advanced, description: "It stays in the workbook, but has no tab." })
      .default(false),
    keepStyles: setting
      .flag("Cells that are there keep their formats", {
        advanced,
        description: "Otherwise they do only in columns with no format of their own.",
      })
      .default(false),
    skipNulls: setting
      .flag("A null leaves the cell that is there", {
        advanced,
        importedOnly: true,
        description: "Otherwise a null empties the cell of an existing sheet.",
      })
      .default(false),
    appendBy: appendBySetting,
    microseconds: setting
      .choice(
        "A time with microseconds",
        { text: "Is written as text", drop: "Is cut to milliseconds" },
        { advanced, description: "Excel's times have only milliseconds." },
      )
      .default("text"),
    footer: setting
      .flag("Repeat the headings below the rows", {
        advanced,
        description: "Writes them once more after the last row.",
      })
      .default(false),
    firstRow: setting
      .count("Start in row", {
        advanced,
        inline,
        minimum: 1,
        description: "The number of the first row that is written, from 1.",
      })
      .default(1),
    firstColumn: setting
      .count("In column", {
        advanced,
        inline,
        minimum: 1,
        description: "The number of the first column that is written: 1 is A.",
      })
      .default(1),
    ...sinkSettings,
  }),
  caption: outputCaption,

  plan(settings, context) {
    const { sheet, existing, templateRows, header, footer, firstRow, firstColumn } = settings;
    const chosen = chosenFields(settings.fields, context);
    const headings = chosen.map(({ field, choice }) => choice?.heading ?? field.name);
    const fitters = chosen.map(({ field }) => sheetColumn(field, context.conventions, settings.microseconds));
    const codes = chosen.map(({ field, choice }) =>
      keepsDecimals(field) && choice?.format === undefined ? field : undefined,
    );
    const template = settings.template && context.environment.path(settings.template);

    /** Throws if the settings do not suit a file of this name. */
    function rowsThatFit(path: string): number {
      const [mostRows, mostColumns] = isXls(path) ? [XLS_ROWS, XLS_COLUMNS] : [MOST_ROWS, MOST_COLUMNS];
      if (/\.(ods|xlsb|csv)$/i.test(path)) throw new SettingError("file", "Only xlsx and xls files can be written");
      if (firstColumn - 1 + chosen.length > mostColumns)
        throw new SettingError("fields", `A sheet of ${path} holds ${mostColumns} columns, and there are more`);
      return mostRows;
    }
    if (settings.file) rowsThatFit(settings.file + (settings.extension ?? ""));

    async function begin(path: string, run: StepRun): Promise<Part> {
      const mostRows = rowsThatFit(path);
      const templateFile = template ? await statFile(template) : undefined;
      if (template && !templateFile) throw new SettingError("template", `${template}: there is no such file`);
      // The rows are kept until the commit, which may have to add them to a newer version of the workbook.
      const held = await run.shared(
        "rows for workbooks",
        () => new SpillFile(),
        (spill) => spill.close(),
      );
      const extents: Extent[] = [];
      const ownDecimals = new Set<number>();
      let rows = Number(footer);
      function* cells(from1904: boolean) {
        for (const extent of extents) {
          run.signal.throwIfAborted();
          yield held
            .readBatch(extent)
            .columns.map((column, at) => (codes[at] ? codeCells(column, codes[at]) : cellsOf(column, from1904)));
        }
        if (footer) yield headings.map((heading) => [heading]);
      }
      return {
        add(batch) {
          try {
            rows += batch.length;
            checkRowLimit(firstRow - 1 + Number(header) + rows, mostRows);
          } catch (error) {
            explainWriting(path, error);
          }
          for (const [at, field] of codes.entries())
            if (field)
              for (const decimals of ownDecimalsOf(batch.column(at), field).values()) ownDecimals.add(decimals);
          extents.push(held.appendBatch(batch));
        },
        end() {
          const [first = []] = cells(false);
          const keep = existing !== "replace";
          const content = {
            name: sheet ?? "Sheet1",
            isNamed: sheet !== undefined,
            append: existing === "append" || existing === "overwrite",
            overwrite: existing === "overwrite",
            keepStyles: settings.keepStyles,
            skipNulls: settings.skipNulls,
            model: settings.modelSheet ? { name: settings.modelSheet, hide: settings.hideModel } : undefined,
            firstRow: firstRow - 1,
            firstColumn: firstColumn - 1,
            headings: header ? headings : undefined,
            formats: chosen.map(({ field, choice }) => numberFormat(field, choice?.format)),
            ownDecimals: [...ownDecimals],
            widths: chosen.map(({ field }, index) => columnWidth(headings[index], field, first[index] ?? [])),
            rows,
            cells,
          };
          const byHeadings = settings.appendBy === "heading" ? headings : undefined;
          return saveSheet(path, content, { keep, template: templateFile, templateRows, byHeadings }, run);
        },
      };
    }

    return planSink(
      settings,
      {
        existing: existing === "sheet" || existing === "overwrite" ? "edit" : existing,
        encode: (batch, reject) => chosen.map(({ position }, index) => fitters[index](batch.column(position), reject)),
        begin,
      },
      context,
    );
  },

  examples: [
    { title: "A workbook", settings: { file: "sales.xlsx" }, input: sales, output: sales },
    {
      title: "More rows on a sheet of an xls file",
      settings: {
        file: "sales.xls",
        sheet: "Sales",
        existing: "append",
        fields: [
          { name: "day", format: "dd.MM.yyyy" },
          { name: "amount", heading: "Amount", format: "#,##0.00" },
        ],
      },
      input: sales,
      output: sales,
    },
  ],
});
