import type { InjectedValue } from "../../runtime/nesting/injection.ts";
import { parseXml, XmlNode } from "../mapping/xml.ts";
import type { InjectionKey } from "./keys.ts";

export interface KeyedValues extends InjectionKey {
  values: InjectedValue[];
  /** Its one value is for every item of a list. */
  isConstant: boolean;
}

/** Kettle empties these types' lists before it fills them. In other types, rows overwrite the template's items in turn. */
const replacesLists = /^(ConcatFields|CsvInput|DataGrid|Denormaliser|FixedInput|getXMLData|GroupBy|Janino|JsonOutput)$/;

const trimTypes = ["none", "left", "right", "both"];

/** By key, the names of the numbers that Kettle takes for a choice. */
const choices: Record<string, string[]> = {
  TRIMTYPE: trimTypes,
  TRIM_TYPE: trimTypes,
  RESULT_TYPE: ["string", "hexadecimal", "binary"],
  EVALUATION_METHOD: ["BYTES", "PENTAHO_STRINGS", "NATIVE_STRINGS"],
  "OUTPUT.AGGREGATE_TYPE": ["LEAD", "LAG"],
  AGGREGATETYPE: `- SUM AVERAGE MEDIAN PERCENTILE MIN MAX COUNT_ALL CONCAT_COMMA FIRST LAST FIRST_INCL_NULL
    LAST_INCL_NULL STD_DEV CONCAT_STRING COUNT_DISTINCT COUNT_ANY`.split(/\s+/),
};

/** The element at a path, made if it is missing. `index` counts among the last tag's repeats. */
function elementAt(root: XmlNode, path: string, index = 0): XmlNode {
  if (path === ".") return root;
  return path.split("/").reduce((parent, tag, depth, tags) => {
    const wanted = depth === tags.length - 1 ? index : 0;
    const found = parent.children.filter(({ name }) => name === tag.toLowerCase());
    while (found.length <= wanted) {
      found.push(new XmlNode(tag));
      parent.children.push(found.at(-1)!);
    }
    return found[wanted];
  }, root);
}

function emptyList(step: XmlNode, list: string): void {
  const tags = list.split("/");
  const last = tags.pop()!.toLowerCase();
  const { children } = elementAt(step, tags.join("/") || ".");
  children.splice(0, children.length, ...children.filter(({ name }) => name !== last));
}

function countAt(step: XmlNode, list: string): number {
  const tags = list.toLowerCase().split("/");
  return tags.reduce(
    (nodes, tag) => nodes.flatMap(({ children }) => children.filter(({ name }) => name === tag)),
    [step],
  ).length;
}

function textOf(value: InjectedValue, { key, isFlag }: InjectionKey): string {
  if (value === null) return "";
  if (typeof value === "boolean") return value ? "Y" : "N";
  if (isFlag && !value.includes("${")) return /^(y|yes|true|1)$/i.test(value.trim()) ? "Y" : "N";
  // Hop takes an aggregate by its constant's name, and writes its code.
  if (key === "TARGET_AGGREGATION") return value.replace(/^TYPE_AGGR_/, "").replace(/^NONE$/, "-");
  return (/^\d+$/.test(value) && choices[key.toUpperCase()]?.[Number(value)]) || value;
}

function setTag(parent: XmlNode, key: InjectionKey, value: InjectedValue): void {
  const element = elementAt(parent, key.path);
  if (key.path !== "compare") element.content = textOf(value, key);
  else if (value) element.children.splice(0, Infinity, parseXml(String(value), "The injected condition"));
}

/** A data grid's values arrive one to a row, line after line. */
function fillGrid(step: XmlNode, values: InjectedValue[], key: InjectionKey): void {
  const width = Math.max(1, countAt(step, "fields/field"));
  emptyList(step, "data/line");
  values.forEach((value, index) => {
    setTag(elementAt(elementAt(step, "data/line", Math.floor(index / width)), "item", index % width), key, value);
  });
}

/** Changes a step's tags as Kettle's or Hop's injection changes its settings. */
export function injectTags(step: XmlNode, type: string, injections: KeyedValues[]): void {
  const fromRows = injections.filter(({ isConstant, values }) => !isConstant && values.length > 0);
  const grid = fromRows.find(({ list }) => list === "data/line/item");
  if (replacesLists.test(type)) for (const { list } of fromRows) if (list) emptyList(step, list);
  for (const injection of fromRows.filter((each) => each !== grid)) {
    const { list, values } = injection;
    if (list) values.forEach((value, index) => setTag(elementAt(step, list, index), injection, value));
    else setTag(step, injection, values[0]);
  }
  if (grid) fillGrid(step, grid.values, grid);
  for (const injection of injections.filter(({ isConstant }) => isConstant)) {
    const { list, path, values } = injection;
    // A step's files are lists side by side, as long as that of their names.
    const length = Math.max(1, countAt(step, path === "." && list.startsWith("file/") ? "file/name" : list));
    const items = list ? Array.from({ length }, (_, index) => elementAt(step, list, index)) : [step];
    for (const item of items) setTag(item, injection, values[0]);
  }
}
