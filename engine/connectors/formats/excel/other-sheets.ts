import { SettingError, withFixes } from "../../../base/errors.ts";
import type { ListedFile } from "../../files/list-files.ts";
import { looseName } from "../detection/match-columns.ts";
import { continuedMessage, continuesTable } from "./continued-table.ts";
import type { SheetSettings, SheetTable } from "./sheet-tables.ts";
import { sheetTables } from "./sheet-tables.ts";

const ADVICE = "Set Sheet to choose, or to * for all";
const onlyFix = (sheet: string) => ({ label: `Read only ${sheet}`, settings: { sheet } });
const headings = (names: string[]) => names.map(looseName).sort().join();

/** Throws if a sheet that is passed over has the same headings as the one that is read, or goes on with its rows. */
export async function refuseSheetsAlike(file: ListedFile, table: SheetTable, settings: SheetSettings): Promise<void> {
  const { sheet, names, headerRows, passedOver } = table;
  if (passedOver.length === 0) return;
  const sheets = passedOver.map((name) => ({ name }));
  const survey = { fields: [], sheets, header: true, ...(headerRows === 0 && { headerRows: 1 }) };
  for await (const other of sheetTables(file, { ...settings, ...survey, otherTables: "ignore" })) {
    if (headerRows === 0 || headings(other.names) !== headings(names)) {
      if (!continuesTable(other, table)) continue;
      if (headerRows > 0)
        throw withFixes(new SettingError("sheet", continuedMessage(other.place.label, sheet)), [onlyFix(sheet)]);
    }
    const message = `${file.label} has the same columns on the sheets ${sheet} and ${other.sheet}. ${ADVICE}`;
    const all = { label: "Read all sheets", settings: { sheet: "*" } };
    throw withFixes(new SettingError("sheet", message), [all, onlyFix(sheet)]);
  }
}

export const passedOverRemark = ({ sheet, passedOver }: SheetTable) => ({
  message: `Only the sheet ${sheet} is read, not ${passedOver.join(", ")}. ${ADVICE}`,
  fixes: [onlyFix(sheet)],
});
