import { checkWorkbookColumns, workbookReader } from "../../../connectors/formats/excel/excel-reader.ts";
import { detectWorkbook } from "../../../connectors/formats/excel/detect-workbook.ts";
import { excelInputSettings } from "../../../connectors/formats/excel/input-settings.ts";
import { detectAction, withDetected } from "../../../connectors/formats/detection/detection.ts";
import { detectedRemedies } from "../../../connectors/formats/records/detect-records.ts";
import { planSource, sourceCaption, sourceInputs } from "../../../connectors/formats/records/record-source.ts";
import { defineStep } from "../../../sdk/step.ts";

/** Excel also opens this XML, which unlike xlsx can be shown as text. */
const prices = `<?xml version="1.0"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
<Worksheet ss:Name="Prices"><Table>
<Row><Cell><Data ss:Type="String">Price list</Data></Cell></Row>
<Row ss:Index="3"><Cell><Data ss:Type="String">Code</Data></Cell><Cell><Data ss:Type="String">Unit price</Data></Cell></Row>
<Row><Cell><Data ss:Type="String">007</Data></Cell><Cell><Data ss:Type="Number">12.5</Data></Cell></Row>
<Row><Cell><Data ss:Type="String">012</Data></Cell><Cell><Data ss:Type="Number">8</Data></Cell></Row>
</Table></Worksheet></Workbook>`;

export default defineStep({
  label: "Excel input",
  icon: "file-spreadsheet",
  help:
    "Reads xlsx, xls and ods workbooks. With only a file chosen it finds the table on the first sheet, below any " +
    "titles, and detects its types. A formula gives its stored result.",
  keywords: ["xlsx", "xls", "ods", "spreadsheet", "workbook", "libreoffice", "read"],
  opens: [".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"],
  settings: excelInputSettings,
  inputs: sourceInputs,
  caption: sourceCaption,

  async plan(given, context) {
    const settings = await withDetected(given, context, detectWorkbook);
    const read = workbookReader({ ...settings, detected: settings !== given }, context.conventions);
    return planSource(
      { ...settings, binaryAsBase64: true },
      { read, checkColumns: (file) => checkWorkbookColumns(file, settings) },
      context,
    );
  },

  actions: { detect: detectAction(detectWorkbook) },
  remedies: detectedRemedies(detectWorkbook),

  examples: [
    {
      title: "Everything detected",
      settings: { file: "prices.xls" },
      files: { "prices.xls": prices },
      output: {
        fields: { Code: "text", "Unit price": "decimal" },
        rows: [
          ["007", "12.5"],
          ["012", "8"],
        ],
      },
    },
    {
      title: "A field found by its heading, on every sheet",
      settings: {
        file: "prices.xls",
        sheet: "*",
        fields: [{ name: "unit_price", type: "float" }],
        sheetField: "sheet",
        rowField: "row",
      },
      files: { "prices.xls": prices },
      output: {
        fields: { unit_price: "float", sheet: "text", row: "integer" },
        rows: [
          [12.5, "Prices", 4],
          [8, "Prices", 5],
        ],
      },
    },
  ],
});
