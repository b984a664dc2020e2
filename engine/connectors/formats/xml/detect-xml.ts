import { onSetting } from "../../../sdk/field-settings.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import type { Detected } from "../detection/detection.ts";
import { choicesIn } from "../detection/detect-type.ts";
import { detectRecords, lookAtDocuments, MOST_DETECTED_FIELDS, sampleFiles } from "../records/detect-records.ts";
import type { DocumentFormat, TextChunks } from "../records/documents.ts";
import { namesWithOuter } from "../records/outside-rows.ts";
import type { RawRecord } from "../records/record.ts";
import { Malformed } from "../records/record.ts";
import { findRows } from "./find-rows.ts";
import { xmlEncoding } from "./parse-xml.ts";
import { fieldPath } from "./xml-paths.ts";
import type { RowPath } from "./row-paths.ts";
import { rowPath } from "./row-paths.ts";
import type { XmlInputSettings } from "./xml-reader.ts";
import { xmlRows } from "./xml-rows.ts";
import type { Surroundings } from "./xml-rows.ts";
import type { TreeNode } from "./xml-tree.ts";
import { eachOuterValue, eachValue } from "./xml-values.ts";

/** Of a longer document, only so many characters are searched for values beside its rows. */
const SEARCHED = 2 ** 24;

/** By its path, each value that lies in no row. */
async function valuesBeside(text: TextChunks, rows: RowPath): Promise<Map<string, string>> {
  let passed = 0;
  async function* counted() {
    for await (const chunk of text) {
      passed += chunk.length;
      yield chunk;
    }
  }
  let document: TreeNode | undefined;
  const around: Surroundings = { wants: () => true, skipsRows: true, began: (_, whole) => void (document = whole) };
  for await (const _ of xmlRows(counted(), rows, 0, () => {}, around)) {
    if (passed > SEARCHED) break;
  }
  const values = new Map<string, string>();
  if (document) eachOuterValue(document, (path, value) => values.set(path, value));
  // The text of the rows' own ancestors cannot be a field.
  return new Map([...values].filter(([path]) => fieldPath(path, rows).outer));
}

const nameFor = (path: string) =>
  path === "." ? "value" : path === "name()" ? "element" : path.replace(/[\w.-]+:|[@\]]/g, "").replace(/[/[]/g, "_");

export async function detectXml(
  settings: XmlInputSettings,
  context: PlanContext,
): Promise<Detected<Partial<XmlInputSettings>>> {
  let { rows } = settings;
  if (!rows)
    await lookAtDocuments(
      settings,
      xmlEncoding,
      context,
      async (text, label) => !!(rows = await findRows(text, label)),
    );
  if (!rows) return { found: { rows: "/*" }, doubts: [], remarks: [] };
  const path = onSetting("rows", () => rowPath(rows!));
  const documents: Map<string, string>[] = [];
  if (!settings.rows) {
    await lookAtDocuments(settings, xmlEncoding, context, async (text) => {
      documents.push(await valuesBeside(text, path));
      return false;
    });
  }
  const outer = [...(documents.at(0)?.keys() ?? [])];
  const hasKinds = (path.levels?.at(-1)?.names.length ?? 0) > 1;
  const columns = new Map<string, number>(hasKinds ? [["name()", 0]] : []);
  function recordOf(element: TreeNode): RawRecord {
    const cells: string[] = hasKinds ? [element.nodeName] : [];
    eachValue(element, (key, text) => {
      if (!columns.has(key)) columns.set(key, columns.size);
      if (columns.size > MOST_DETECTED_FIELDS)
        throw new Malformed(
          "XML",
          `its rows have over ${MOST_DETECTED_FIELDS} different values. Set Rows, or list the fields`,
        );
      cells[columns.get(key)!] = text;
    });
    return { number: element.line, cells, kinds: [] };
  }
  const format: DocumentFormat = {
    unit: "line",
    declared: xmlEncoding,
    read: (text, _label, memory) => xmlRows(text, path, 0, recordOf, undefined, memory),
  };
  const sample = await sampleFiles(settings, format, context);
  const inner = [...columns.keys()];
  const paths = [...inner, ...outer];
  const names = namesWithOuter(
    inner.map(nameFor),
    outer.map((each) => nameFor(each.replace(/^\/[^/]*\//, ""))),
  );
  const beside = documents.map((values) => ({
    number: 1,
    cells: [...inner.map(() => null), ...outer.map((each) => values.get(each))],
    kinds: [],
  }));
  const { fields, doubts, remarks, ways } = detectRecords(
    names,
    [...sample, ...beside],
    choicesIn(context.conventions, settings),
    "data",
  );
  const list = inner.find((each) => each.includes("[2]"))?.split("[2]")[0];
  if (list) {
    const lists = rows.split(" | ").map((kind) => `${kind}/${list}`);
    remarks.push(`${list} repeats within a row. For a row for each, set Rows to ${lists.join(" | ")}`);
  }
  const placed = fields.map((field, index) => (paths[index] === field.name ? field : { ...field, path: paths[index] }));
  return { found: { rows, fields: placed }, doubts, remarks, ways };
}
