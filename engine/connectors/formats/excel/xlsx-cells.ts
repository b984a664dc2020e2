// Writing over the cells of an xlsx sheet.
import { columnLetters, columnOfReference } from "./cell-values.ts";
import type { Area } from "./sheet-content.ts";
import { cutFormula, isInArea } from "./sheet-content.ts";

const CELL = /<c\s(?:[^>]*?\s)?r="([A-Z]+)(\d+)"[^>]*?(?:\/>|>[^]*?<\/c>)/g;

/** Some of a sheet's rows with the cells in the area emptied, but for their styles. */
export function withoutValues(rows: string, area: Area): string {
  if (/<(c|row)(?=[\s/>])(?![^>]*\sr=")/.test(rows))
    throw new Error("its cells have no addresses, so none can be written over. Save it from Excel first");
  return rows.replace(CELL, (cell, letters: string, number: string) => {
    const [row, column] = [Number(number) - 1, columnOfReference(letters)];
    if (!isInArea(area, row, column)) return cell;
    const end = /<f\s[^>]*?ref="\w+:([A-Z]+)(\d+)"/.exec(cell);
    if (end && !isInArea(area, Number(end[2]) - 1, columnOfReference(end[1]))) throw cutFormula(row, column);
    if (!area.isEmptied) return cell;
    return `<c r="${columnLetters(column)}${number}"${/^<c[^>]*?(\ss="\d+")/.exec(cell)?.[1] ?? ""}/>`;
  });
}
