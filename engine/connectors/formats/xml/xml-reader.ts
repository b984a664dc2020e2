import type { z } from "zod";
import { SettingError } from "../../../base/errors.ts";
import { onSetting } from "../../../sdk/field-settings.ts";
import { setting } from "../../../sdk/settings.ts";
import { detectionSettings } from "../detection/detect-type.ts";
import { encodingSetting } from "../../files/encoding.ts";
import { compressionSetting } from "../../files/input-file.ts";
import { fileListSettings } from "../../files/list-files.ts";
import type { DocumentFormat } from "../records/documents.ts";
import type { RawRecord } from "../records/record.ts";
import { Malformed } from "../records/record.ts";
import { documentSettings, recordFieldSettings, sourceSettings, valueSettings } from "../records/settings.ts";
import { xmlEncoding } from "./parse-xml.ts";
import { fieldPath, rowPath } from "./xml-paths.ts";
import { xmlRows } from "./xml-rows.ts";
import type { TreeNode } from "./xml-tree.ts";
import { ELEMENT } from "./xml-tree.ts";

const advanced = true;
const { textField, ...aboutDocuments } = documentSettings;
const { name, ...typing } = recordFieldSettings;

const field = setting.object({
  name,
  path: setting
    .text("Path", {
      placeholder: "Same name",
      sameAs: "name",
      description: "An XPath from the row: `price`, `@id`, `../@id`.",
    })
    .optional(),
  ...typing,
  asXml: setting.flag("Give the element as XML", { advanced }).optional(),
});

export const xmlInputSettings = setting.object({
  file: fileListSettings.file,
  textField,
  rows: setting.text("Rows", { placeholder: "Detect", description: "An XPath, such as `/orders/order`." }).optional(),
  fields: setting.list("Fields", field, { placeholder: "Detected each time the file is read" }).default([]),
  encoding: encodingSetting.meta({ ...encodingSetting.unwrap().meta(), placeholder: "As the file declares" }),
  compression: compressionSetting,
  ...detectionSettings,
  ...sourceSettings,
  ...aboutDocuments,
  ...valueSettings,
});

export type XmlInputSettings = z.output<typeof xmlInputSettings>;

/** Calls `found` with the path and text of each attribute and innermost element of a row. A second of a name has `[2]`. */
export function eachValue(element: TreeNode, found: (path: string, text: string) => void, path = ""): void {
  for (const key in element.given) if (!/^(xmlns|xsi)(:|$)/.test(key)) found(`${path}@${key}`, element.given[key]);
  let counts: Map<string, number> | undefined;
  let text = "";
  for (let child = element.firstChild; child; child = child.nextSibling) {
    if (child.nodeType !== ELEMENT) text += child.nodeValue;
    else {
      const count = ((counts ??= new Map()).get(child.nodeName) ?? 0) + 1;
      counts.set(child.nodeName, count);
      eachValue(child, found, `${path}${child.nodeName}${count > 1 ? `[${count}]` : ""}/`);
    }
  }
  if (text.trim() || (!counts && path && Object.keys(element.given!).length === 0))
    found(path.slice(0, -1) || ".", text);
}

/** Reads the settings' fields from XML. If they were `detected`, a row with any other value fails. */
export function xmlFormat(settings: XmlInputSettings, detected: boolean): DocumentFormat {
  const { fields, requirePaths = !settings.textField, rowIfEmpty = !!settings.textField } = settings;
  if (!settings.rows) throw new SettingError("rows", "Rows needs a path, such as /orders/order");
  const rows = onSetting("rows", () => rowPath(settings.rows!));
  const spelt = fields.map((each) => each.path || each.name);
  const paths = fields.map(({ asXml = false }, index) =>
    onSetting(["fields", index, "path"], () => fieldPath(spelt[index], asXml)),
  );
  const reach = Math.max(0, ...paths.map((path) => path.reach));
  const known = new Set(spelt);

  function recordOf(element: TreeNode): RawRecord {
    const record: RawRecord = { number: element.line, cells: paths.map((path) => path.read(element)), kinds: [] };
    if (!detected) return record;
    eachValue(element, (path, value) => {
      if (known.has(path) || !value) return;
      const detail = `at ${path}; list the fields that you want`;
      record.fault = { code: "TOO_MANY_FIELDS", reason: "has a value outside the detected fields", value, detail };
    });
    return record;
  }

  function checkOuter(outer: string): void {
    if (requirePaths && rows.names && ![outer, "*"].includes(rows.names[0]))
      throw new Malformed("XML", `its outer element is ${outer}, so it has nothing at ${settings.rows}`);
  }

  return {
    unit: "line",
    declared: xmlEncoding,
    async *read(text) {
      let missing = [...fields.keys()];
      let found = 0;
      for await (const records of xmlRows(text, rows, reach, recordOf, checkOuter)) {
        missing = missing.filter((index) => records.every(({ cells }) => cells[index] === undefined));
        found += records.length;
        yield records;
      }
      if (requirePaths && !detected && found > 0 && missing.length > 0)
        throw new Malformed(
          "XML",
          `no row has ${spelt[missing[0]]}. Check the path, or turn off "Fail if no row has a field"`,
        );
      if (found === 0 && rowIfEmpty) yield [{ number: 1, cells: [], kinds: [] }];
    },
  };
}
