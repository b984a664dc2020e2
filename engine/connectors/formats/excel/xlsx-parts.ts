import { escapeAttribute } from "../xml/parse-xml.ts";

const SCHEMAS = "http://schemas.openxmlformats.org";
export const MAIN_NAMESPACE = `${SCHEMAS}/spreadsheetml/2006/main`;
export const LINK_TYPES = `${SCHEMAS}/officeDocument/2006/relationships`;
export const PART_TYPES = "application/vnd.openxmlformats-officedocument.spreadsheetml";

const link = (type: string, target: string) =>
  `<Relationships xmlns="${SCHEMAS}/package/2006/relationships"><Relationship Id="rId1" Type="${LINK_TYPES}/${type}" Target="${target}"/></Relationships>`;

const font = (bold: boolean) => `<font>${bold ? "<b/>" : ""}<sz val="11"/><name val="Calibri"/></font>`;

/** A workbook without sheets. */
export const BLANK_PARTS = {
  "[Content_Types].xml":
    `<Types xmlns="${SCHEMAS}/package/2006/content-types">` +
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>' +
    '<Default Extension="xml" ContentType="application/xml"/>' +
    `<Override PartName="/xl/workbook.xml" ContentType="${PART_TYPES}.sheet.main+xml"/>` +
    `<Override PartName="/xl/styles.xml" ContentType="${PART_TYPES}.styles+xml"/></Types>`,
  "_rels/.rels": link("officeDocument", "xl/workbook.xml"),
  "xl/_rels/workbook.xml.rels": link("styles", "styles.xml"),
  "xl/workbook.xml": `<workbook xmlns="${MAIN_NAMESPACE}"><workbookPr/><bookViews><workbookView/></bookViews><sheets></sheets></workbook>`,
  "xl/styles.xml":
    `<styleSheet xmlns="${MAIN_NAMESPACE}"><fonts count="1">${font(false)}</fonts>` +
    '<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>' +
    '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>' +
    '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>' +
    '<cellXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/></cellXfs>' +
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>',
};

/** Excel keeps lower numbers for its own formats. */
export const FIRST_OWN_FORMAT = 164;

/** Adds a style for the header and for each number format, unless an earlier run has. Gives their numbers. */
export function addStyles(given: string, formats: (string | undefined)[]) {
  let xml = given.replace(/<numFmts[^>]*\/>/, "");
  const wanted = formats.some(Boolean) && !xml.includes("<numFmts");
  if (wanted) xml = xml.replace(/<styleSheet[^>]*>/, '$&<numFmts count="0"></numFmts>');

  function positionOf(list: string, tag: string, element: string): number {
    const [whole, attributes, inner] = new RegExp(`<${list}\\b([^>]*)>(.*?)</${list}>`, "s").exec(xml) ?? [];
    if (!whole) throw new Error("its styles are laid out in an unusual way. Save it from Excel first");
    const items = inner.split(new RegExp(`(?=<${tag}[\\s/>])`)).filter((item) => item.startsWith(`<${tag}`));
    if (items.includes(element)) return items.indexOf(element);
    const counted = attributes.replace(/count="\d+"/, `count="${items.length + 1}"`);
    xml = xml.replace(whole, () => `<${list}${counted}>${inner}${element}</${list}>`);
    return items.length;
  }

  function formatId(format: string): number {
    const code = `formatCode="${escapeAttribute(format)}"`;
    const known = [...xml.matchAll(/<numFmt [^>]*?numFmtId="(\d+)"[^>]*>|<numFmt numFmtId="(\d+)"[^>]*>/g)];
    const own = known.find(({ 0: element, index }) => element.includes(code) && index < xml.indexOf("</numFmts>"));
    if (own) return Number(own[1] ?? own[2]);
    const id = Math.max(FIRST_OWN_FORMAT - 1, ...known.map((match) => Number(match[1] ?? match[2]))) + 1;
    positionOf("numFmts", "numFmt", `<numFmt numFmtId="${id}" ${code}/>`);
    return id;
  }

  const style = (format: number, fontId: number) =>
    positionOf(
      "cellXfs",
      "xf",
      `<xf numFmtId="${format}" fontId="${fontId}" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>`,
    );
  const header = style(0, positionOf("fonts", "font", font(true)));
  const columns = formats.map((format) => (format ? style(formatId(format), 0) : 0));
  return { xml, header, columns };
}
