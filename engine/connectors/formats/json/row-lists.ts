import { keysOf } from "./json-fields.ts";
import type { PathStep } from "./json-path.ts";
import { select } from "./json-path.ts";
import type { IsLone } from "./lone-rows.ts";
import { outerField } from "./outer-values.ts";
import type { Descent } from "./parse-json.ts";
import type { Json } from "./value.ts";

export interface FieldPath {
  steps: PathStep[];
  /** It starts at the top of the document, and not at the row. */
  fromTop: boolean;
}

/** Paths that are the same up to their last list, as `$.a[*].x` and `$.a[*].y` are, take their rows from that list. */
export function commonRows(paths: FieldPath[]): PathStep[] | undefined {
  const starts = paths.map(({ steps }) => steps.slice(0, steps.findLastIndex(({ single }) => !single) + 1));
  const same = new Set(starts.map((steps) => steps.map(({ text }) => text).join("/"))).size === 1;
  const last = starts[0].at(-1);
  return same && !(last?.deep && last.key !== undefined) ? starts[0] : undefined;
}

/** The one list of paths such as `$.a[*].x` and `$.a[*].y`, if all the other paths find one value beside it. */
export function listAmongValues(paths: FieldPath[]): PathStep[] | undefined {
  const lists = paths.filter(({ steps }) => !steps.every(({ single }) => single));
  const rows = lists.length > 0 ? commonRows(lists) : undefined;
  const { descent, rest } = splitRows(rows);
  if (!rows || !Array.isArray(descent) || rest.length > 0) return undefined;
  const suits = (path: FieldPath) =>
    lists.includes(path) ? keysOf(path.steps.slice(rows.length))?.length === 1 : outerField(0, path.steps, descent);
  return paths.every(suits) ? rows : undefined;
}

/** The parser goes down as far as the first list, if plain keys lead there. The other steps start at its members. */
export function splitRows(rows: PathStep[] | undefined): { descent: Descent; rest: PathStep[]; isLone?: IsLone } {
  if (!rows) return { descent: "arrays", rest: [] };
  const list = rows.findIndex(({ key, deep }) => key === undefined || deep);
  if (rows[list]?.text !== "*") return { descent: "none", rest: rows };
  return { descent: rows.slice(0, list).map(({ key }) => key!), rest: rows.slice(list + 1), isLone: rows[list].isLone };
}

/** The rows that a path finds. One that ends at an array, as `$.orders` does, means its members. */
export function selectRows(value: Json, steps: PathStep[], spread: boolean): Json[] {
  const found = steps.length === 0 ? [value] : select(value, steps);
  if (spread && found[0] === null) return [];
  return spread && Array.isArray(found[0]) ? found[0] : found;
}
