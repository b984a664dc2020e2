import { onSetting } from "../../../sdk/field-settings.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import { columnNames } from "../detection/match-columns.ts";
import type { Detected } from "../detection/detection.ts";
import { detectRecords, MOST_DETECTED_FIELDS, sampleFiles } from "../records/detect-records.ts";
import type { DocumentFormat } from "../records/documents.ts";
import type { RawRecord } from "../records/record.ts";
import { Malformed } from "../records/record.ts";
import type { JsonInputSettings } from "./input-settings.ts";
import { parsePath, pathOfKeys } from "./json-path.ts";
import { putJson, selectRows, splitRows } from "./json-reader.ts";
import { parseJson, parseStart } from "./parse-json.ts";
import type { Json } from "./value.ts";

const LOOKED_AT = 2 ** 20;

/** The arrays of objects that keys alone lead to, and the empty ones. */
function listsIn(value: Json | undefined, keys: string[] = []): { path: string; length: number }[] {
  if (value instanceof Map) return [...value].flatMap(([key, each]) => listsIn(each, [...keys, key]));
  const isList = Array.isArray(value) && value.every((each) => each instanceof Map || each === null);
  return isList ? [{ path: `$${pathOfKeys(keys)}[*]`, length: value.length }] : [];
}

/** The longest list in a lone object. Arrays and JSON Lines need no path. */
async function findRows(
  settings: JsonInputSettings,
  context: PlanContext,
): Promise<{ rows?: string; remarks: string[] }> {
  let lists: ReturnType<typeof listsIn> = [];
  const format: DocumentFormat = {
    unit: "line",
    declared: () => "UTF-8",
    async *read(chunks, label) {
      let text = "";
      for await (const chunk of chunks) if ((text += chunk).length > LOOKED_AT) break;
      const { value, more } = parseStart(text);
      if (value instanceof Map && !more && !/\.(jsonl|ndjson)\b/i.test(label)) lists = listsIn(value);
      if (value !== undefined) yield [];
    },
  };
  await sampleFiles(settings, format, context, 0);
  if (lists.length === 0) return { remarks: [] };
  const [{ path: rows, length }, ...others] = lists.sort((one, other) => other.length - one.length);
  const choices = [...others.slice(0, 1).map(({ path }) => path), "$ for one row"].join(", or ");
  const isOpen = others.length > 0 || length === 0;
  return { rows, remarks: isOpen ? [`The rows are taken from ${rows}. Set Rows to choose ${choices}`] : [] };
}

export async function detectJson(
  settings: JsonInputSettings,
  context: PlanContext,
): Promise<Detected<Partial<JsonInputSettings>>> {
  const { rows, remarks } = settings.rows ? { rows: settings.rows, remarks: [] } : await findRows(settings, context);
  const steps = rows ? onSetting("rows", () => parsePath(rows)) : undefined;
  const { descent, rest } = splitRows(steps);
  /** By path: its keys, its position, and whether it has held a value other than an object. */
  const columns = new Map<string, { keys: string[]; index: number; filled: boolean; opened: boolean }>();
  function flatten(value: Json, keys: string[], path: string, record: RawRecord): void {
    if (!columns.has(path)) columns.set(path, { keys, index: columns.size, filled: false, opened: false });
    if (columns.size > MOST_DETECTED_FIELDS)
      throw new Malformed(
        "JSON",
        `its rows have over ${MOST_DETECTED_FIELDS} different keys. Set Rows, or list the fields`,
      );
    const column = columns.get(path)!;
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
    declared: () => "UTF-8",
    async *read(text) {
      for await (const items of parseJson(text, descent)) {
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
  // Where some rows have an object and others a plain value, the field holds either as text.
  const mixed = [...columns].filter(([, { filled, opened }]) => filled && opened).map(([path]) => `${path}\0`);
  const leaves = [...columns]
    .filter(([path, { filled, opened }]) => (filled || !opened) && !mixed.some((start) => path.startsWith(start)))
    .map(([, column]) => column);
  const names = columnNames(leaves.map(({ keys }) => keys.join("_") || "value"));
  const records = sample.map((record) => ({
    ...record,
    cells: leaves.map(({ index }) => record.cells[index]),
    kinds: leaves.map(({ index }) => record.kinds[index]),
  }));
  const detected = detectRecords(names, records, {}, "quoted");
  const fields = detected.fields.map((field, index) => {
    const { keys } = leaves[index];
    const path = pathOfKeys(keys).replace(/^\./, "") || "@";
    return keys.length === 1 && path === field.name ? field : { ...field, path };
  });
  return {
    found: { rows, fields },
    doubts: detected.doubts,
    remarks: [...remarks, ...detected.remarks],
  };
}
