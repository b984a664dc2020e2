import { buffer } from "node:stream/consumers";
import { ZipFile } from "yazl";
import { BLANK_PARTS, LINK_TYPES, MAIN_NAMESPACE } from "../connectors/formats/excel/xlsx-parts.ts";

export function zipOf(parts: Record<string, string | Buffer>): Promise<Buffer> {
  const zip = new ZipFile();
  for (const [name, content] of Object.entries(parts)) zip.addBuffer(Buffer.from(content), name);
  zip.end();
  return buffer(zip.outputStream);
}

/** An xlsx file of one sheet, from the XML of its rows. */
export const xlsxOf = (rows: string, parts: Record<string, string> = {}) =>
  zipOf({
    ...BLANK_PARTS,
    "xl/workbook.xml": `<workbook xmlns:r="${LINK_TYPES}"><sheets><sheet name="One" sheetId="1" r:id="a"/></sheets></workbook>`,
    "xl/_rels/workbook.xml.rels":
      '<Relationships><Relationship Id="a" Type="x/worksheet" Target="/xl/one.xml"/>' +
      '<Relationship Id="b" Type="x/sharedStrings" Target="texts.xml"/></Relationships>',
    "xl/one.xml": `<worksheet xmlns="${MAIN_NAMESPACE}"><sheetData>${rows}</sheetData></worksheet>`,
    ...parts,
  });
