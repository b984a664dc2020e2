import type { Nesting } from "../records/nesting.ts";
import { detectJson } from "./detect-json.ts";
import type { JsonInputSettings } from "./input-settings.ts";
import { parsePath, pathOfKeys } from "./json-path.ts";
import { jsonFormat } from "./json-reader.ts";
import { parseStart } from "./parse-json.ts";

/** Without `[*]`, a lone object is a list of one, as programs that make JSON of XML write it. */
const withoutStar = (path: string) => path.replace(/\[\*\]$/, "");

const stepsOf = (path: string) =>
  parsePath(path)
    .map(({ text }) => `${text}\n`)
    .join("");

function isList(text: string): boolean {
  try {
    return text.startsWith("[") && Array.isArray(parseStart(text).value);
  } catch {
    return false;
  }
}

export const jsonNesting: Nesting<JsonInputSettings> = {
  detect: detectJson,
  format: jsonFormat,
  hasEmptyLists: true,
  asRead: (field) => (field.isJson === undefined ? { ...field, lostQuotes: true } : field),
  listField: (name, path) => ({ name, type: "text", path: withoutStar(path) }),
  // In JSON a line break can only be white space.
  asLine: (text) => (/^[[{]/.test(text) ? (text[0] === "{" ? `[${text}]` : text).replace(/[\r\n]/g, " ") : undefined),
  asDocument: (lines) => lines.join("\n"),
  ofItems: (settings) => ({
    ...settings,
    rows: "$[*]",
    requirePaths: false,
    rowIfEmpty: false,
    skipNullRows: false,
    skipEmptyFiles: true,
  }),
  leavesRow: (path) => /^\s*\$($|[.[])/.test(path),
  isInList: (path, list) => stepsOf(path).startsWith(stepsOf(withoutStar(list))),
  listsAmong: (fields, valuesOf) =>
    fields.flatMap(({ name, path }, index) => {
      const values = valuesOf(index);
      const holdsLists = values.some((text) => /^\[\s*[^\s\]]/.test(text)) && values.every(isList);
      return holdsLists ? (path ?? pathOfKeys([name]).replace(/^\./, "")) : [];
    }),
};
