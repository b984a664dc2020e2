import { SettingError, withFixes } from "../../../base/errors.ts";
import { onSetting } from "../../../sdk/field-settings.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import type { Detected } from "../detection/detection.ts";
import { detectRecords, MOST_DETECTED_FIELDS, sampleFiles } from "../records/detect-records.ts";
import type { DocumentFormat } from "../records/documents.ts";
import { namesWithOuter, onlyRowsFix } from "../records/outside-rows.ts";
import type { RawRecord } from "../records/record.ts";
import { Malformed } from "../records/record.ts";
import type { Cursor } from "./cursor.ts";
import { ARRAY, OBJECT } from "./cursor.ts";
import type { JsonInputSettings } from "./input-settings.ts";
import { putJson } from "./json-fields.ts";
import { parsePath, pathOfKeys } from "./json-path.ts";
import { isJsonLines, selectRows, splitRows } from "./json-reader.ts";
import { oneRowFix } from "./outer-values.ts";
import { parseJson, parseStart, walkJson } from "./parse-json.ts";
import type { Json } from "./value.ts";

const LOOKED_AT = 2 ** 20;

/** Of a longer document, only so much is searched for values beside its rows. */
const SEARCHED = 2 ** 26;
/** A longer array is a list of its own, and no value to repeat in every row. */
const LONGEST_OUTER_ARRAY = 100;

type Located = [keys: string[], value: Json];

/** The values other than objects that keys alone lead to. */
function leavesOf([keys, value]: Located): Located[] {
  if (!(value instanceof Map)) return [[keys, value]];
  return [...value].flatMap(([key, each]) => leavesOf([[...keys, key], each]));
}

const lengthOf = ([, value]: Located) => (Array.isArray(value) ? value.length : 0);
const listPath = (keys: string[]) => `$${pathOfKeys(keys)}[*]`;

/** The values beside the list at `descent`. */
async function valuesBeside(chunks: AsyncIterable<string>, descent: string[]): Promise<Located[]> {
  const values = new Map<string, Located>();
  function found(keys: string[], value: Json): void {
    for (const leaf of leavesOf([keys, value])) values.set(pathOfKeys(leaf[0]), leaf);
  }
  let passed = 0;
  function take(cursor: Cursor): void {
    const { at } = cursor;
    cursor.skip();
    passed += cursor.at - at;
  }
  for await (const _ of walkJson(chunks, { descent, take, beside: { wants: () => true, found } })) {
    if (passed > SEARCHED) break;
  }
  return [...values.values()].filter(([, value]) => !Array.isArray(value) || value.length > 0);
}

/** The list of objects in a lone object, and the values beside it. Arrays and JSON Lines need no path. */
async function findRows(settings: JsonInputSettings, context: PlanContext) {
  const result: { rows?: string; outer: Located[] } = { outer: [] };
  const format: DocumentFormat = {
    unit: "line",
    declared: () => "UTF-8",
    async *read(chunks, label) {
      const source = (async function* () {
        yield* chunks;
      })();
      try {
        let start = "";
        for (let next; start.length <= LOOKED_AT && !(next = await source.next()).done;) start += next.value;
        if (/^\s*\[/.test(start)) return yield [];
        const { value, more } = parseStart(start);
        if (value === undefined) return;
        const isLone = value instanceof Map && !more && !isJsonLines(label);
        const [list] = (isLone ? leavesOf([[], value]) : [])
          .filter(([, each]) => Array.isArray(each) && each.every((row) => row instanceof Map || row === null))
          .sort((one, other) => lengthOf(other) - lengthOf(one));
        if (list) {
          const whole = (async function* () {
            yield start;
            yield* source;
          })();
          result.rows = listPath(list[0]);
          result.outer = await valuesBeside(whole, list[0]);
          refuseOtherLists(result.rows, result.outer, label);
        }
      } finally {
        await source.return();
      }
      yield [];
    },
  };
  await sampleFiles(settings, format, context, 0);
  return result;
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

export async function detectJson(
  settings: JsonInputSettings,
  context: PlanContext,
): Promise<Detected<Partial<JsonInputSettings>>> {
  const { rows, outer } = settings.rows ? { rows: settings.rows, outer: [] } : await findRows(settings, context);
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
  const openers = new Set<number>();
  const arrived = (opener: number) => void openers.add(opener);
  const format: DocumentFormat = {
    unit: "line",
    declared: () => "UTF-8",
    async *read(text) {
      for await (const items of parseJson(text, descent, { lone: !settings.rows, arrived })) {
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
  if (settings.rows && openers.has(ARRAY) && openers.has(OBJECT)) {
    const fix = {
      label: "Read a lone object as one row",
      settings: { rows: settings.rows.replace(/\[\*\]|\.\*/, "") },
    };
    const message = `${rows} finds a list in one document and an object in another. To read such an object as one row, set Rows to ${fix.settings.rows}`;
    throw withFixes(new SettingError("rows", message), [fix]);
  }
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
  const beside: RawRecord = { number: 1, cells: [], kinds: [] };
  for (const [at, [, value]] of outer.entries()) putJson(beside, leaves.length + at, value);
  const detected = detectRecords(names, [...records, beside], {}, "quoted");
  const fields = detected.fields.map((field, index) => {
    if (index >= leaves.length) return { ...field, path: `$${pathOfKeys(outer[index - leaves.length][0])}` };
    const { keys } = leaves[index];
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
