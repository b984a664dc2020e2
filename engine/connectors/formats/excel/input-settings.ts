import type { z } from "zod";
import { setting } from "../../../sdk/settings.ts";
import { detectionSettings } from "../detection/detect-type.ts";
import { fileListSettings } from "../../files/list-files.ts";
import {
  exampleFileSetting,
  halfCharactersSetting,
  recordFieldSettings,
  sourceSettings,
  valueSettings,
} from "../records/settings.ts";
import { headerSetting, tableSettings } from "../tables/table-settings.ts";

const advanced = true;
const inline = true;

const corner = {
  firstRow: setting.count("Table starts in row", { advanced, inline, minimum: 1, placeholder: "Detect" }).optional(),
  firstColumn: setting.count("In column", { advanced, inline, minimum: 1, placeholder: "Detect" }).optional(),
};

const field = setting.object({
  ...recordFieldSettings,
  column: setting
    .text("Column heading", {
      advanced,
      placeholder: "Same name",
      sameAs: "name",
      description: "Set it where the field is called something other than its column.",
    })
    .optional(),
  asShown: setting
    .flag("Keep the cell's format", {
      advanced,
      description: "A text field gets a number with the zeros, letters and currency of its format, as in K-0012.",
    })
    .optional(),
  merged: setting
    .choice(
      "A number merged over rows",
      { once: "Counts once", each: "Counts for each row" },
      {
        advanced,
        placeholder: "As for all fields",
        description: "Read once, it leaves the rows below its first empty.",
      },
    )
    .optional(),
});

export const excelInputSettings = setting.object({
  file: fileListSettings.file,
  sheet: setting
    .text("Sheet", {
      control: "sheet",
      inline,
      placeholder: "First with a table",
      description: "* stands for any characters.",
    })
    .optional(),
  header: headerSetting,
  fields: setting.list("Fields", field, { placeholder: "Detected each time the file is read" }).default([]),
  ...corner,
  sheets: setting
    .list(
      "More sheets",
      setting.object({ name: setting.sheet("Sheet", { description: "Its name in the workbook." }), ...corner }),
      { advanced, description: "Further sheets to read, each from its own first row and column." },
    )
    .default([]),
  optionalSheets: setting
    .flag("Skip sheets that a workbook lacks", { advanced, description: "Otherwise a missing sheet fails the run." })
    .default(false),
  match: setting.choice("Match columns", { name: "By heading", position: "By position" }, { advanced }).default("name"),
  emptyRows: setting
    .choice(
      "Empty rows",
      {
        between: "Keep them in a table of one column",
        skip: "Skip them",
        keep: "Keep them",
        stop: "End the sheet there",
      },
      { advanced },
    )
    .default("between"),
  mergedCells: setting
    .choice(
      "Cells merged over rows",
      {
        check: "Repeat labels, and fail amounts",
        labels: "Repeat labels, and read amounts once",
        repeat: "Repeat every value",
        first: "Only the first row has the value",
      },
      { advanced, description: "An amount that is repeated would count several times in a sum." },
    )
    .default("check"),
  bareNumbers: setting
    .flag("Drop the formats of codes, limits and units", {
      advanced,
      description:
        "Otherwise a number field fails a cell that is shown as a code or a limit, or in a second currency or unit.",
    })
    .default(false),
  halfCharacters: halfCharactersSetting("half of a surrogate pair"),
  spacesAreValues: setting
    .flag("A row of spaces is not empty", {
      advanced,
      importedOnly: true,
      description: "Otherwise a cell that holds only spaces counts as blank when empty rows are looked for.",
    })
    .default(false),
  footerRows: setting
    .count("Rows below the table", { advanced, description: "Totals and notes to leave out." })
    .default(0),
  ...tableSettings,
  ...detectionSettings,
  sheetField: setting.newField("Field for the sheet's name", { advanced }).optional(),
  rowField: setting.newField("Field for the row in the sheet", { advanced }).optional(),
  ...sourceSettings,
  exampleFile: exampleFileSetting,
  ...valueSettings,
});

export type ExcelInputSettings = z.output<typeof excelInputSettings>;
