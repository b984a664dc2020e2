import { onSetting } from "../../../sdk/field-settings.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import { columnNames } from "../detection/match-columns.ts";
import type { Detected } from "../detection/detection.ts";
import { detectRecords, MOST_DETECTED_FIELDS, sampleFiles } from "../records/detect-records.ts";
import type { DocumentFormat } from "../records/documents.ts";
import type { RawRecord } from "../records/record.ts";
import { Malformed } from "../records/record.ts";
import { xmlEncoding, parseXml } from "./parse-xml.ts";
import { rowPath } from "./xml-paths.ts";
import type { XmlInputSettings } from "./xml-reader.ts";
import { eachValue } from "./xml-reader.ts";
import { xmlRows } from "./xml-rows.ts";
import type { TreeNode } from "./xml-tree.ts";

const LOOKED_AT = 50_000;

/** The outermost element that repeats. Failing that, the innermost one that holds all the rest. */
async function findRows(settings: XmlInputSettings, context: PlanContext): Promise<string | undefined> {
  const seen = new Map<string, { depth: number; count: number; structured: boolean }>();
  const format: DocumentFormat = {
    unit: "line",
    declared: xmlEncoding,
    async *read(text) {
      const open = [""];
      let elements = 0;
      const reading = parseXml(text, {
        open(name, attributes) {
          const parent = seen.get(open.at(-1)!);
          if (parent) parent.structured = true;
          const path = `${open.at(-1)}/${name}`;
          if (!seen.has(path))
            seen.set(path, { depth: open.length, count: 0, structured: Object.keys(attributes).length > 0 });
          seen.get(path)!.count++;
          open.push(path);
          elements++;
        },
        close: () => void open.pop(),
      });
      for await (const _ of reading) if (elements > LOOKED_AT) break;
      yield [];
    },
  };
  await sampleFiles(settings, format, context, 0);
  const all = [...seen].map(([path, facts]) => ({ path, ...facts }));
  const repeated = all
    .filter(({ count }) => count > 1)
    .sort((one, other) => +other.structured - +one.structured || one.depth - other.depth || other.count - one.count);
  const isAlone = (depth: number) => all.filter((each) => each.depth <= depth).length === depth;
  const lone = all.findLast(({ depth, structured }) => structured && isAlone(depth)) ?? all[0];
  const [first] = repeated;
  return (first && (first.structured || isAlone(first.depth)) ? first : lone)?.path;
}

export async function detectXml(
  settings: XmlInputSettings,
  context: PlanContext,
): Promise<Detected<Partial<XmlInputSettings>>> {
  const rows = settings.rows || (await findRows(settings, context));
  if (!rows) return { found: { rows: "/*" }, doubts: [], remarks: [] };
  const path = onSetting("rows", () => rowPath(rows));
  const columns = new Map<string, number>();
  function recordOf(element: TreeNode): RawRecord {
    const cells: string[] = [];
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
    read: (text) => xmlRows(text, path, 0, recordOf),
  };
  const sample = await sampleFiles(settings, format, context);
  const paths = [...columns.keys()];
  const names = columnNames(
    paths.map((each) => (each === "." ? "value" : each.replace(/[\w.-]+:|[@\]]/g, "").replace(/[/[]/g, "_"))),
  );
  const { fields, doubts, remarks } = detectRecords(names, sample, settings, "data");
  const list = paths.find((each) => each.includes("[2]"))?.split("[2]")[0];
  if (list) remarks.push(`${list} repeats within a row. For a row for each, set Rows to ${rows}/${list}`);
  const placed = fields.map((field, index) => (paths[index] === field.name ? field : { ...field, path: paths[index] }));
  return { found: { rows, fields: placed }, doubts, remarks };
}
