import type { Nesting } from "../records/nesting.ts";
import { detectXml } from "./detect-xml.ts";
import type { XmlInputSettings } from "./xml-reader.ts";
import { isInList, xmlFormat } from "./xml-reader.ts";

export const xmlNesting: Nesting<XmlInputSettings> = {
  detect: detectXml,
  format: xmlFormat,
  asRead: (field) => field,
  listField: (name, path) => ({ name, type: "text", path, asXml: true, isList: true }),
  asLine: (text) => (text.startsWith("<") ? text.replaceAll("\n", "&#10;") : undefined),
  asDocument: (lines) => `<list>${lines.join("\n")}</list>`,
  ofItems: (settings) => ({ ...settings, rows: "/list/*", requirePaths: false, rowIfEmpty: false }),
  leavesRow: (path) => /^\s*(\/|\.\.)/.test(path),
  isInList,
  listsAmong(fields) {
    const lists = fields.flatMap(({ path = "" }) => /^(.*?)\[\d+\]/.exec(path)?.[1] ?? []);
    return [...new Set(lists)].sort((one, other) => one.split("/").length - other.split("/").length);
  },
};
