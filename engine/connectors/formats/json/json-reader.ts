import { onSetting } from "../../../sdk/field-settings.ts";
import type { DocumentFormat } from "../records/documents.ts";
import { TableBuilder, tableOf } from "../records/raw-table.ts";
import type { RawRecord } from "../records/record.ts";
import { Kind, Malformed } from "../records/record.ts";
import type { Cursor } from "./cursor.ts";
import type { JsonInputSettings } from "./input-settings.ts";
import type { PathStep } from "./json-path.ts";
import { parsePath, pathOfKeys, select } from "./json-path.ts";
import type { Descent, Item } from "./parse-json.ts";
import { parseJson, walkJson } from "./parse-json.ts";
import { plainRowReader } from "./plain-rows.ts";
import type { Json } from "./value.ts";
import { JsonNumber, stringify } from "./value.ts";

const BYTES_AT_ONCE = 2 ** 20;

interface FieldPath {
  steps: PathStep[];
  /** It starts at the top of the document, and not at the row. */
  fromTop: boolean;
}

export function putJson({ cells, kinds }: RawRecord, index: number, value: Json | undefined): void {
  if (typeof value === "string" || value === null || value === undefined) cells[index] = value;
  else {
    cells[index] = stringify(value);
    kinds[index] = value instanceof JsonNumber ? Kind.number : typeof value === "boolean" ? Kind.boolean : Kind.text;
  }
}

/** The keys of a path that has nothing else. */
const keysOf = (steps: PathStep[]) =>
  steps.every(({ key, deep, single }) => key !== undefined && single && !deep)
    ? steps.map(({ key }) => key!)
    : undefined;

/** A path that can find several values gives them as an array. */
function picker(steps: PathStep[]): (value: Json) => Json | undefined {
  const keys = keysOf(steps);
  if (!steps.every(({ single }) => single)) return (value) => select(value, steps);
  if (!keys) return (value) => select(value, steps)[0];
  return (value) => {
    let found: Json | undefined = value;
    for (let index = 0; index < keys.length && found !== null; index++)
      found = found instanceof Map ? found.get(keys[index]) : undefined;
    return found;
  };
}

/** Paths that are the same up to their last list, as `$.a[*].x` and `$.a[*].y` are, take their rows from that list. */
function commonRows(paths: FieldPath[]): PathStep[] | undefined {
  const starts = paths.map(({ steps }) => steps.slice(0, steps.findLastIndex(({ single }) => !single) + 1));
  const same = new Set(starts.map((steps) => steps.map(({ text }) => text).join("/"))).size === 1;
  const last = starts[0].at(-1);
  return same && !(last?.deep && last.key !== undefined) ? starts[0] : undefined;
}

/** The parser goes down as far as the first list, if plain keys lead there. The other steps start at its members. */
export function splitRows(rows: PathStep[] | undefined): { descent: Descent; rest: PathStep[] } {
  if (!rows) return { descent: "arrays", rest: [] };
  const list = rows.findIndex(({ key, deep }) => key === undefined || deep);
  if (rows[list]?.text !== "*") return { descent: "none", rest: rows };
  return { descent: rows.slice(0, list).map(({ key }) => key!), rest: rows.slice(list + 1) };
}

/** The rows that a path finds. One that ends at an array, as `$.orders` does, means its members. */
export function selectRows(value: Json, steps: PathStep[], spread: boolean): Json[] {
  const found = steps.length === 0 ? [value] : select(value, steps);
  return spread && Array.isArray(found[0]) ? found[0] : found;
}

type KeyTree = Map<string, KeyTree>;

function keyTree(paths: FieldPath[]): KeyTree {
  const top: KeyTree = new Map();
  for (const { steps } of paths)
    steps.reduce((tree, { key = "" }) => tree.get(key) ?? tree.set(key, new Map()).get(key)!, top);
  return top;
}

/** The keys to a value that no field reads. */
function strayKeys(value: Json, tree: KeyTree): string[] | undefined {
  if (tree.size === 0 || value === null) return undefined;
  if (!(value instanceof Map)) return [];
  for (const [key, each] of value) {
    const inner = tree.get(key);
    const stray = inner
      ? strayKeys(each, inner)
      : each === null || (each instanceof Map && each.size === 0)
        ? undefined
        : [];
    if (stray) return [key, ...stray];
  }
  return undefined;
}

/** Reads the settings' fields from JSON. If they were `detected`, a row with any other value fails. */
export function jsonFormat(settings: JsonInputSettings, detected: boolean): DocumentFormat {
  const { fields, textField, skipNullRows, padLists } = settings;
  const { requirePaths = !textField, rowIfEmpty = !!textField } = settings;
  const spelt = fields.map(({ name, path }) => path || pathOfKeys([name]));
  let paths = spelt.map((path, index): FieldPath => ({
    steps: onSetting(["fields", index, "path"], () => parsePath(path)),
    fromTop: /^\s*\$($|[.[])/.test(path),
  }));
  let rows = settings.rows ? onSetting("rows", () => parsePath(settings.rows!)) : undefined;
  const spread = rows?.every(({ single }) => single) ?? false;
  let sideBySide = !rows && paths.length > 0 && paths.every(({ fromTop }) => fromTop);
  if (sideBySide && (rows = commonRows(paths))) {
    paths = paths.map(({ steps }) => ({ steps: steps.slice(rows!.length), fromTop: false }));
    sideBySide = false;
  }
  const whole = paths.some(({ fromTop }) => fromTop);
  const { descent, rest } = whole ? { descent: "none" as const, rest: rows ?? [] } : splitRows(rows);
  const pickers = paths.map(({ steps }) => picker(steps));
  const known = detected ? keyTree(paths) : undefined;

  function listsOf(document: Json, line: number): Json[][] {
    const lists = paths.map(({ steps }) => select(document, steps, padLists));
    const longest = lists.reduce((most, list, index) => (list.length > lists[most].length ? index : most), 0);
    const uneven = lists.findIndex(
      ({ length }, index) =>
        length > 0 && length !== lists[longest].length && !paths[index].steps.every(({ single }) => single),
    );
    if (uneven >= 0) {
      const counts = [longest, uneven].map((index) => `${spelt[index]} finds ${lists[index].length}`).join(" and ");
      throw new Malformed("JSON", `${counts}, so they do not line up. Set Rows, and give paths from the row`, line);
    }
    return lists[longest].map((_, row) => lists.map((list) => list[list.length === 1 ? 0 : row]));
  }

  /** The reading of one document. */
  function begin() {
    const state = { seen: fields.map(() => false), found: 0, given: 0, arrived: !Array.isArray(descent) };

    function recordOf(row: Json, { value, line }: Item): RawRecord {
      const record: RawRecord = { number: line, cells: [], kinds: [] };
      for (let index = 0; index < pickers.length; index++) {
        const cell = sideBySide ? (row as Json[])[index] : pickers[index](paths[index].fromTop ? value : row);
        if (cell !== undefined && !(sideBySide && cell === null)) state.seen[index] = true;
        putJson(record, index, cell);
      }
      const stray = known && strayKeys(row, known);
      if (!stray) return record;
      const detail = `at @${pathOfKeys(stray)}; list the fields that you want`;
      const reason = "has a value outside the detected fields";
      return { ...record, fault: { code: "TOO_MANY_FIELDS", reason, value: stringify(row), detail } };
    }

    function addRecords(item: Item, records: RawRecord[]): RawRecord[] {
      const { value, line } = item;
      for (const row of sideBySide ? listsOf(value, line) : selectRows(value, rest, spread || (whole && !rows))) {
        const record = recordOf(row, item);
        state.found++;
        if (skipNullRows && !record.fault && !record.cells.some((cell) => typeof cell === "string")) continue;
        state.given++;
        records.push(record);
      }
      return records;
    }

    /** Checks that the paths found something, and gives what stands for a document without rows. */
    function end(): RawRecord[] {
      if (requirePaths && !state.arrived)
        throw new Malformed("JSON", `it has nothing at ${settings.rows ?? spelt[0]}. Check the path`);
      const missing = state.seen.indexOf(false);
      if (requirePaths && !detected && missing >= 0 && (state.found > 0 || settings.requirePaths))
        throw new Malformed(
          "JSON",
          `no row has ${spelt[missing].replace(/^\./, "")}. Check the path, or turn off "Fail if no row has a field"`,
        );
      return state.given === 0 && rowIfEmpty ? [{ number: 1, cells: [], kinds: [] }] : [];
    }

    return { state, addRecords, end, arrived: () => void (state.arrived = true) };
  }

  return {
    unit: "line",
    declared: () => "UTF-8",
    async *read(text) {
      const { addRecords, end, arrived } = begin();
      for await (const items of parseJson(text, descent, arrived)) {
        const records: RawRecord[] = [];
        for (const item of items) addRecords(item, records);
        yield records;
      }
      yield end();
    },
    async *readBytes(chunks) {
      const { state, addRecords, end, arrived } = begin();
      const keys = paths.map(({ steps }) => keysOf(steps));
      const isPlain = !whole && rest.length === 0 && keys.every((each) => each !== undefined);
      const readPlain = isPlain && plainRowReader(keys, detected, state.seen);
      const builders: TableBuilder[] = [];

      function tableFor({ bytes }: Cursor): TableBuilder {
        if (builders.at(-1)?.isFull ?? true) builders.push(new TableBuilder(bytes, fields.length));
        return builders.at(-1)!;
      }

      function take(cursor: Cursor): void {
        const { at, line } = cursor;
        const table = tableFor(cursor);
        if (readPlain && readPlain(cursor, table) && !(skipNullRows && table.isBlank)) {
          state.found++;
          state.given++;
          return table.endRow(line);
        }
        table.clearRow();
        [cursor.at, cursor.line] = [at, line];
        for (const record of addRecords({ line, value: cursor.value() }, [])) tableFor(cursor).addRecord(record);
      }

      for await (const _ of walkJson(chunks, { descent, take, arrived, atOnce: BYTES_AT_ONCE }))
        while (builders.length > 0) yield builders.shift()!.finish();
      yield tableOf(end(), fields.length);
    },
  };
}
