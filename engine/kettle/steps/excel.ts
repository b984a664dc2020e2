import { columnOfReference } from "../../connectors/formats/excel/cell-values.ts";
import { fileList, filePath } from "../mapping/files.ts";
import type { Mappings, StepMapping } from "../mapping/mapping.ts";
import { plainPassword } from "../../base/obfuscated-passwords.ts";
import { fileFieldsOf, limitOf, outputFiles, recordField, refuseErrorFiles, textIf } from "../settings/record-steps.ts";
import { everyRow } from "./text-file-input.ts";

const excelInput: StepMapping = (node, context) => {
  const ignoresErrors = node.flag("error_ignored");
  refuseErrorFiles(node, context);
  if (plainPassword(node.text("password") ?? ""))
    context.unsupported("A workbook that needs a password cannot be read");
  if (ignoresErrors && node.flag("error_line_skipped"))
    context.differs("Rows with bad values are set aside, not dropped");
  if (node.flag("strict_types"))
    context.differs("A cell of another type is converted if it can be, where Strict types fails");
  const sheets = node.all("sheets/sheet").map((sheet) => ({
    name: sheet.text("name") ?? "*",
    firstRow: (sheet.number("startrow") ?? 0) + 1,
    firstColumn: (sheet.number("startcol") ?? 0) + 1,
  }));
  const { name: sheet = "*", firstRow = 1, firstColumn = 1 } = sheets.at(0) ?? {};
  const fileField = textIf(node, "accept_filenames", "accept_field");
  const fields = node.all("fields/field").map(recordField);
  const source = fileField ? undefined : fileList(node, context);
  if (node.text("filefield") && node.text("sheetfield", "sheetrownumfield"))
    context.differs("The field for the file's name comes after those for the sheet, not before them");
  if (node.flag("stoponempty") && !node.flag("noempty", true))
    context.differs("The empty row that ends a sheet is left out");
  const setsAside = ignoresErrors && node.flag("error_line_skipped");
  return {
    type: "excel-input",
    common: setsAside ? { onError: "set-aside" } : undefined,
    settings: {
      ...(source ?? { fileField, expandNames: context.dialect === "hop" }),
      sheet,
      firstRow,
      firstColumn,
      sheets: sheets.slice(1),
      // Kettle passes over any missing sheet. For the one sheet of one file, that would only hide a mistake.
      optionalSheets: sheets.length > 1 || !source?.file,
      header: node.flag("header"),
      match: "position",
      spacesAreValues: true,
      bareNumbers: true,
      mergedCells: "first",
      ...everyRow,
      emptyRows: node.flag("stoponempty") ? "stop" : node.flag("noempty", true) ? "skip" : "keep",
      fields: fields.map((field) => (field.type === "integer" ? { ...field, rounding: "half-up" } : field)),
      badValues: ignoresErrors && !setsAside ? "null" : "fail",
      sheetField: node.text("sheetfield"),
      rowField: node.text("sheetrownumfield"),
      fileFields: fileFieldsOf(node, node.text("filefield"), node.text("rownumfield")),
      limit: limitOf(node),
      resultFiles: node.flag("add_to_result_filenames", true),
    },
  };
};

const USUAL_LOOK = /^(arial|10|N|no|none|horizontal|black|255|left|)$/;

const excelOutput: StepMapping = (node, context) => {
  const template = filePath(textIf(node, "template/enabled", "template/filename"), context);
  if (node.flag("file/protect_sheet")) context.unsupported("Sheets cannot be protected");
  if (node.text("custom/header_image")) context.unsupported("An image cannot be put above the header");
  if (node.child("custom")?.children.some(({ content }) => !USUAL_LOOK.test(content)))
    context.differs("Its fonts and colours are not kept");
  const append = node.flag("append");
  if (append) context.differs("Rows are added below those of the sheet");
  const files = outputFiles(node, context);
  return {
    type: "excel-output",
    settings: {
      microseconds: "drop",
      ...files,
      resultFiles: node.flag("add_to_result_filenames", true),
      sheet: node.text("file/sheetname"),
      header: node.flag("header"),
      footer: node.flag("footer"),
      existing: append ? "append" : "replace",
      appendBy: append || template ? "position" : undefined,
      template,
      templateRows: node.flag("template/append") || !template ? undefined : "over",
      fields: node.all("fields/field").map((field) => ({ name: field.text("name"), format: field.text("format") })),
    },
  };
};

const excelWriter: StepMapping = (node, context) => {
  const template = filePath(textIf(node, "template/enabled", "template/filename"), context);
  const keepsFile = node.text("file/if_file_exists") === "reuse";
  const keepsSheet = node.text("file/if_sheet_exists") === "reuse";
  const appends = node.flag("appendLines");
  const start = /^([a-z]+)(\d+)$/i.exec(node.text("startingCell")?.replaceAll("$", "") ?? "A1");
  const fields = node.all("fields/field");
  // Kettle and Hop protect only the sheets of xls files.
  const isXlsx = node.text("file/extention", "file/extension") === "xlsx";
  const refused: [when: unknown, reason: string][] = [
    [!start, "The starting cell must be fixed, as in B3"],
    [node.flag("file/protect_sheet") && !isXlsx, "Sheets cannot be protected"],
    [node.flag("file/sheetname_in_field"), "The sheet's name cannot come from a field"],
    [appends && (node.number("appendOffset") || node.number("appendEmpty")), "Added rows follow the others directly"],
    [fields.some((field) => field.flag("formula")), "Text is never written as a formula"],
    [fields.some((field) => field.text("commentField", "hyperlinkField")), "Comments and links cannot be written"],
  ];
  for (const [when, reason] of refused) if (when) context.unsupported(reason);
  if (fields.some((field) => field.text("styleCell", "titleStyleCell")))
    context.differs("Styles are not copied from cells");
  if (appends && node.flag("header") && !node.flag("appendOmitHeader"))
    context.differs("The header is not repeated above added rows");
  const modelSheet = textIf(node, "template/sheet_enabled", "template/sheetname");
  const writesOver = modelSheet !== undefined || (keepsSheet && (template !== undefined || (keepsFile && !appends)));
  if (node.text("rowWritingMethod") === "push" && writesOver) context.unsupported("Cells are never pushed down");
  const fileField = textIf(node, "file/filename_in_field", "file/filename_field");
  const extension = `.${node.text("file/extention", "file/extension") ?? "xls"}`;
  return {
    type: "excel-output",
    settings: {
      microseconds: "drop",
      ...outputFiles(node, context),
      ...(fileField && { file: undefined, fileField, extension }),
      resultFiles: node.flag("add_to_result_filenames", true),
      sheet: node.text("file/sheetname"),
      header: node.flag("header"),
      footer: node.flag("footer"),
      existing: !keepsFile ? "replace" : !keepsSheet ? "sheet" : appends ? "append" : "overwrite",
      appendBy: (keepsFile && keepsSheet) || template ? "position" : undefined,
      template,
      templateRows: template && (keepsSheet ? "over" : "replace"),
      modelSheet,
      skipNulls: writesOver,
      hideModel: node.flag("template/hidden") && modelSheet !== undefined,
      keepStyles: node.flag("leaveExistingStylesUnchanged") && writesOver,
      firstRow: Number(start?.[2] ?? 1),
      firstColumn: columnOfReference(start?.[1] ?? "A") + 1,
      fields: fields.map((field) => ({
        name: field.text("name"),
        heading: field.text("title"),
        format: field.text("format"),
      })),
    },
  };
};

export default {
  ExcelInput: excelInput,
  ExcelOutput: excelOutput,
  TypeExitExcelWriterStep: excelWriter,
  TypeExitExcelWriterTransform: excelWriter,
} satisfies Mappings;
