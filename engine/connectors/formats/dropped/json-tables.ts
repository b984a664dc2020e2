// The items of a JSON file need not agree on their keys: one may first come far down, or be spelt in several ways.
import type { DroppedTable } from "../../../../shared/run.ts";
import { groupBy } from "../../../base/groups.ts";
import { TextColumn } from "../../../data/text-column.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import type { ListedFile } from "../../files/list-files.ts";
import { columnNames } from "../detection/match-columns.ts";
import { detectJson } from "../json/detect-json.ts";
import type { RowTest } from "../json/empty-lists.ts";
import { jsonInputSettings } from "../json/input-settings.ts";
import { parsePath, pathOfKeys } from "../json/json-path.ts";
import { jsonFormat } from "../json/json-reader.ts";
import { MOST_DETECTED_FIELDS } from "../records/detect-records.ts";
import { readDocuments } from "../records/documents.ts";
import type { RawTable } from "../records/raw-table.ts";
import type { RawRows } from "../records/reader.ts";
import { headingKey } from "./headings.ts";

const DEFAULTS = jsonInputSettings.parse({});
const encoding = "UTF-8";

type JsonColumn = { name: string; path: string };

/** With `findsStrays`, a row fails if it has a value at another path. */
function readPaths(file: ListedFile, rows: string | undefined, paths: string[], findsStrays: boolean) {
  const fields = paths.map((path) => ({ name: path, path, type: "text" as const }));
  const format = jsonFormat({ ...DEFAULTS, rows, fields, requirePaths: false }, findsStrays, false);
  return readDocuments(file, format, { encoding }) as AsyncIterable<RawRows>;
}

function keysToValues(value: unknown, keys: string[] = []): string[][] {
  if (value === null) return [];
  if (typeof value !== "object" || Array.isArray(value)) return [keys];
  return Object.entries(value).flatMap(([key, each]) => keysToValues(each, [...keys, key]));
}

const keysIn = (path: string) => parsePath(path).map(({ key }) => key ?? "");

/** The columns that only the rows after the first have. Past a limit, they are just the `wanted` ones. */
async function lateColumns(file: ListedFile, rows: string | undefined, paths: string[], wanted: Set<string>) {
  const known = new Set(paths.filter((path) => !isOuter(path)).map((path) => pathOfKeys(keysIn(path))));
  const late: JsonColumn[] = [];
  // Where the first rows have null or text, others may have an object with a wanted key.
  function mayHoldWanted(path: string): boolean {
    const own = headingKey(keysIn(path).join("_"));
    return !isOuter(path) && !wanted.has(own) && [...wanted].some((key) => key.startsWith(own));
  }
  const closed = paths.filter((path) => !mayHoldWanted(path));
  for await (const { table } of readPaths(file, rows, closed.every(isOuter) ? paths : closed, true)) {
    for (const [, { code, value }] of table.faults) {
      for (const keys of code === "TOO_MANY_FIELDS" ? keysToValues(JSON.parse(value!)) : []) {
        const path = pathOfKeys(keys);
        const name = keys.join("_");
        if (!path || known.has(path) || (known.size >= MOST_DETECTED_FIELDS && !wanted.has(headingKey(name)))) continue;
        known.add(path);
        late.push({ name, path });
      }
    }
  }
  return late;
}

/** Whether a path leads to a value beside the rows. */
export const isOuter = (path: string) => /^\$[.[]/.test(path);

/** Keys that are spellings of one of the `likelyHeadings` make one column. With none of those, all such keys do. */
export async function jsonTable(
  file: ListedFile,
  likelyHeadings: string[],
  given: string | undefined,
  context: PlanContext,
  isRow?: RowTest,
): Promise<DroppedTable> {
  const settings = { ...DEFAULTS, only: file, rows: given, encoding };
  const { fields = [], rows } = (await detectJson(settings, context, isRow)).found;
  const wanted = new Set(likelyHeadings.map(headingKey));
  const columns = fields.map(({ name, path }) => ({ name, path: path || pathOfKeys([name]) }));
  const first = columns.map(({ path }) => path);
  if (!first.every(isOuter)) columns.push(...(await lateColumns(file, rows, first, wanted)));
  function groupOf({ name, path }: JsonColumn): string {
    const key = isOuter(path) ? "" : headingKey(keysIn(path).join("_"));
    const isListedApart = key !== headingKey(name) && wanted.has(headingKey(name));
    return key && !isListedApart && (wanted.size === 0 || wanted.has(key)) ? key : `\0${path}`;
  }
  const groups = [...groupBy(columns, groupOf).values()];
  return {
    format: "json",
    label: file.label,
    encoding,
    headings: columnNames(groups.map(([{ name }]) => name)),
    rows,
    paths: groups.map((group) => group.map(({ path }) => path)),
  };
}

/** One column of those at `places`. Throws if a row has different values in them. */
function joined({ cells, kinds, numbers }: RawTable, places: number[], label: string, heading: string) {
  if (places.length === 1) return { cells: cells[places[0]], kinds: kinds[places[0]] };
  const chosen = Array.from(numbers, (line, row) => {
    const filled = places.filter((at) => cells[at].strings[row]);
    const [one, other] = new Set(filled.map((at) => cells[at].strings[row]));
    if (other) throw new Error(`${label} line ${line} has several values for ${heading}: "${one}" and "${other}"`);
    return filled.at(0) ?? places[0];
  });
  return {
    cells: TextColumn.fromStrings(chosen.map((at, row) => cells[at].strings[row])),
    kinds: Uint8Array.from(chosen, (at, row) => kinds[at][row]),
  };
}

/** The rows, with the columns of the headings at `wanted`. */
export async function* jsonRows(file: ListedFile, table: DroppedTable, wanted: number[]): AsyncGenerator<RawRows> {
  const { label, headings, paths = [], rows, isCounted } = table;
  const read = wanted.flatMap((at) => paths[at]);
  const places = wanted.map((at) => paths[at].map((path) => read.indexOf(path)));
  let count = 0;
  for await (const part of readPaths(file, rows, read, false)) {
    const { numbers, faults } = part.table;
    const columns = wanted.map((at, index) => joined(part.table, places[index], label, headings[at]));
    yield {
      ...part,
      unit: isCounted ? "row" : part.unit,
      table: {
        numbers: isCounted ? numbers.map(() => ++count) : numbers,
        cells: columns.map(({ cells }) => cells),
        kinds: columns.map(({ kinds }) => kinds),
        faults,
      },
    };
  }
}
