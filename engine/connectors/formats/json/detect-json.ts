import { SettingError, withFixes } from "../../../base/errors.ts";
import { onSetting } from "../../../sdk/field-settings.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import type { Detected } from "../detection/detection.ts";
import { choicesIn } from "../detection/detect-type.ts";
import { detectRecords, lookAtDocuments, MOST_DETECTED_FIELDS, sampleFiles } from "../records/detect-records.ts";
import type { DocumentFormat, TextChunks } from "../records/documents.ts";
import { namesWithOuter, onlyRowsFix } from "../records/outside-rows.ts";
import type { RawRecord } from "../records/record.ts";
import { Malformed } from "../records/record.ts";
import type { Cursor } from "./cursor.ts";
import type { Located, RowTest } from "./empty-lists.ts";
import { holdsRemarks, leavesOf, listPath, rowsBesideEmptyList } from "./empty-lists.ts";
import type { JsonInputSettings } from "./input-settings.ts";
import { putJson } from "./json-fields.ts";
import { parsePath, pathOfKeys } from "./json-path.ts";
import { isJsonLines } from "./json-reader.ts";
import type { IsLone } from "./lone-rows.ts";
import { withLoneRows } from "./lone-rows.ts";
import { oneRowFix } from "./outer-values.ts";
import { parseJson, parseStart, walkJson } from "./parse-json.ts";
import { selectRows, splitRows } from "./row-lists.ts";
import type { Json } from "./value.ts";

const LOOKED_AT = 2 ** 20;

/** Of a longer document, only so much is searched for values beside its rows. */
const SEARCHED = 2 ** 26;
/** A longer array is a list of its own, and no value to repeat in every row. */
const LONGEST_OUTER_ARRAY = 100;

const inUtf8 = () => "UTF-8";

const lengthOf = ([, value]: Located) => (Array.isArray(value) ? value.length : 0);

/** The values beside the list at `descent`. Undefined for an empty file. */
async function valuesBeside(chunks: TextChunks, descent: string[]): Promise<Located[] | undefined> {
  const values = new Map<string, Located>();
  function found(keys: string[], value: Json): void {
    for (const leaf of leavesOf([keys, value])) values.set(pathOfKeys(leaf[0]), leaf);
  }
  let passed = 0;
  let isEmpty = true;
  const began = () => void (isEmpty = false);
  function take(cursor: Cursor): void {
    const { at } = cursor;
    cursor.skip();
    passed += cursor.at - at;
  }
  for await (const _ of walkJson(chunks, { descent, take, began, beside: { wants: () => true, found } })) {
    if (passed > SEARCHED) break;
  }
  if (isEmpty) return undefined;
  return [...values.values()].filter(([, value]) => !Array.isArray(value) || value.length > 0);
}

async function startOf(chunks: TextChunks): Promise<string> {
  let start = "";
  for await (const chunk of chunks) if ((start += chunk).length > LOOKED_AT) break;
  return start;
}

const longestList = (document: Json) =>
  leavesOf([[], document])
    .filter(([, each]) => Array.isArray(each) && each.every((row) => row instanceof Map || row === null))
    .sort((one, other) => lengthOf(other) - lengthOf(one) || +holdsRemarks(one[0]) - +holdsRemarks(other[0]))
    .at(0)?.[0];

const valueAt = (document: Json, keys: string[]) =>
  keys.reduce<Json | undefined>((value, key) => (value instanceof Map ? value.get(key) : undefined), document);

/**
 * The keys to the list of objects in documents that are each one object. Arrays and JSON Lines need no path. A later
 * document's list counts where the first has an object in its place, or an empty list. `empty` is the first
 * document, if none has anything in its list.
 */
async function findList(settings: JsonInputSettings, context: PlanContext) {
  let empty: { document: Json; label: string } | undefined;
  let first: Json | undefined;
  let keys: string[] | undefined;
  await lookAtDocuments(settings, inUtf8, context, async (chunks, label) => {
    const start = await startOf(chunks);
    if (/^\s*\[/.test(start)) return true;
    const { value, more } = parseStart(start);
    if (value === undefined) return false;
    if (!(value instanceof Map) || more || isJsonLines(label)) return true;
    const list = longestList(value);
    const isFilled = !!list && lengthOf([list, valueAt(value, list)!]) > 0;
    if (empty) {
      if (!isFilled || (holdsRemarks(list) && String(list) !== String(keys))) return false;
      keys = list;
    } else if (!first || (list && valueAt(first, list) instanceof Map)) keys = list;
    first ??= value;
    empty = keys && !isFilled ? { document: value, label } : undefined;
    return keys !== undefined && isFilled;
  });
  return { keys, empty };
}

/** The path of the rows, and the values beside them in each of the first documents. */
async function findRows(settings: JsonInputSettings, context: PlanContext, isRow?: RowTest) {
  const { keys, empty } = await findList(settings, context);
  const elsewhere = keys && empty && rowsBesideEmptyList(empty.document, keys, empty.label, isRow);
  if (elsewhere) return { rows: elsewhere, documents: [], isStated: true };
  const rows = keys && listPath(keys);
  const documents: Located[][] = [];
  if (!keys) return { rows, documents };
  await lookAtDocuments(settings, inUtf8, context, async (chunks, label) => {
    const values = await valuesBeside(chunks, keys);
    if (values && documents.push(values) === 1) refuseOtherLists(listPath(keys), values, label);
    return false;
  });
  return { rows, documents };
}

function refuseOtherLists(rows: string, outer: Located[], label: string): void {
  const others = outer.filter(
    ([, value]) =>
      Array.isArray(value) && (value.length > LONGEST_OUTER_ARRAY || value.some((each) => each instanceof Map)),
  );
  if (others.length === 0) return;
  const choices = [rows, ...others.slice(0, 4).map(([keys]) => listPath(keys))];
  const message = `${label} holds several lists: ${choices.join(", ")}. Set Rows to the one that you want, or to $ for one row`;
  throw withFixes(new SettingError("rows", message), [...choices.map(onlyRowsFix), oneRowFix]);
}

const LOOKS_LIKE_JSON = /^\s*(-?\d+(\.\d+)?(e[-+]?\d+)?|true|false|null|\[[^]*\]|\{[^]*\}|"[^]*")\s*$/i;

/** The first rows, with a cell for each path that they have. */
async function sampleRows(settings: JsonInputSettings, rows: string | undefined, isRow: IsLone, context: PlanContext) {
  const steps = rows
    ? withLoneRows(
        onSetting("rows", () => parsePath(rows)),
        isRow,
      )
    : undefined;
  const { descent, rest, isLone } = splitRows(steps);
  /** By path: its keys, its position, and whether it has held a value other than an object. */
  const columns = new Map<
    string,
    {
      keys: string[];
      index: number;
      filled: boolean;
      opened: boolean;
      nested?: boolean;
      quotesJson?: boolean;
      hasStrings?: boolean;
      hasBare?: boolean;
    }
  >();
  function flatten(value: Json, keys: string[], path: string, record: RawRecord): void {
    if (!columns.has(path)) columns.set(path, { keys, index: columns.size, filled: false, opened: false });
    if (columns.size > MOST_DETECTED_FIELDS)
      throw new Malformed(
        "JSON",
        `its rows have over ${MOST_DETECTED_FIELDS} different keys. Set Rows, or list the fields`,
      );
    const column = columns.get(path)!;
    column.nested ||= value instanceof Map || Array.isArray(value);
    column.hasStrings ||= typeof value === "string";
    column.hasBare ||= value !== null && typeof value !== "string" && !Array.isArray(value) && !(value instanceof Map);
    column.quotesJson ||= typeof value === "string" && LOOKS_LIKE_JSON.test(value);
    if (!(value instanceof Map)) {
      column.filled ||= value !== null;
      return putJson(record, column.index, value);
    }
    column.opened ||= value.size > 0;
    record.cells[column.index] = "{}";
    for (const [key, each] of value) flatten(each, [...keys, key], `${path}\0${key}`, record);
  }
  const format: DocumentFormat = {
    unit: "line",
    declared: inUtf8,
    async *read(text, _label, memory) {
      for await (const items of parseJson(text, descent, isLone, memory)) {
        yield items.flatMap(({ value, line }) =>
          selectRows(value, rest, steps?.every(({ single }) => single) ?? false).map((row) => {
            const record: RawRecord = { number: line, cells: [], kinds: [] };
            flatten(row, [], "", record);
            return record;
          }),
        );
      }
    },
  };
  const sample = await sampleFiles(settings, format, context);
  const whole = columns.get("");
  return { columns, sample, areUnlike: !!whole?.filled && whole.opened };
}

export async function detectJson(
  settings: JsonInputSettings,
  context: PlanContext,
  isRow?: RowTest,
): Promise<Detected<Partial<JsonInputSettings>>> {
  const { rows, documents, isStated } = settings.rows
    ? { rows: settings.rows, documents: [], isStated: true }
    : await findRows(settings, context, isRow);
  const outer = documents.at(0) ?? [];
  const hasKeys: IsLone = ({ size }) => size > 0;
  let found = await sampleRows(settings, rows, isStated ? () => false : hasKeys, context);
  // Where Rows is set, an object's members are rows unless they are unlike the rows of the lists.
  if (isStated && found.areUnlike) {
    const lone = await sampleRows(settings, rows, hasKeys, context);
    if (!lone.areUnlike) found = lone;
  }
  const { columns, sample } = found;
  // Where some rows have an object and others a plain value, the field holds either as text.
  const mixed = [...columns].filter(([, { filled, opened }]) => filled && opened).map(([path]) => `${path}\0`);
  const leaves = [...columns]
    .filter(([path, { filled, opened }]) => (filled || !opened) && !mixed.some((start) => path.startsWith(start)))
    .map(([, column]) => column);
  const names = namesWithOuter(
    leaves.map(({ keys }) => keys.join("_") || "value"),
    outer.map(([keys]) => keys.join("_")),
  );
  const records = sample.map((record): RawRecord => ({
    ...record,
    cells: leaves.map(({ index }) => record.cells[index]),
    kinds: leaves.map(({ index }) => record.kinds[index]),
  }));
  const places = new Map(outer.map(([keys], at) => [pathOfKeys(keys), leaves.length + at]));
  const beside = documents.map((values) => {
    const record: RawRecord = { number: 1, cells: [], kinds: [] };
    for (const [keys, value] of values) {
      const place = places.get(pathOfKeys(keys));
      if (place !== undefined) putJson(record, place, value);
    }
    return record;
  });
  const detected = detectRecords(names, [...records, ...beside], choicesIn(context.conventions), "quoted");
  const fields = detected.fields.map((plain, index) => {
    if (index >= leaves.length) return { ...plain, path: `$${pathOfKeys(outer[index - leaves.length][0])}` };
    const { keys, nested, quotesJson, hasStrings, hasBare } = leaves[index];
    // Among objects or lists, the string "1" would otherwise be one with the number.
    const isJson = (nested && quotesJson) || (plain.type === "text" && hasBare && !hasStrings);
    const field = isJson ? { name: plain.name, type: "text" as const, isJson: true } : plain;
    const path = pathOfKeys(keys).replace(/^\./, "") || "@";
    return keys.length === 1 && path === field.name ? field : { ...field, path };
  });
  if (sample.length === 0 && outer.length > 0) {
    detected.remarks.push(`There are no rows at ${rows}. Set Rows to that path, or to $ for one row`);
  }
  return {
    found: { rows, fields },
    doubts: detected.doubts,
    remarks: detected.remarks,
  };
}
