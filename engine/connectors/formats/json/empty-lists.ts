// An empty list says that a document has no rows, unless its rows stand somewhere else.
import { SettingError, withFixes } from "../../../base/errors.ts";
import { onlyRowsFix } from "../records/outside-rows.ts";
import { pathOfKeys } from "./json-path.ts";
import type { Json } from "./value.ts";

export type Located = [keys: string[], value: Json];

/** Whether an object with these headings has all that a row needs, or most of it. */
export type RowTest = (headings: string[]) => "all" | "most" | undefined;

const REMARKS = /(error|warning|message|notice|problem|alert|failure)s?$/i;
const ENVELOPE = /^_*(meta|pag|links?$|status$|ok$|success$|count$|total|next|prev|version$|request)/i;
const PAYLOAD = /^(data|results?|records?|items?|rows?|payload)$/i;

/** The values other than objects that keys alone lead to. */
export function leavesOf([keys, value]: Located): Located[] {
  if (!(value instanceof Map)) return [[keys, value]];
  return [...value].flatMap(([key, each]) => leavesOf([[...keys, key], each]));
}

function objectsIn([keys, value]: Located): Located[] {
  if (!(value instanceof Map)) return [];
  return [[keys, value], ...[...value].flatMap(([key, each]) => objectsIn([[...keys, key], each]))];
}

/** Whether a list is named like one that comes with the data, such as `errors`. */
export const holdsRemarks = (keys: string[]) => REMARKS.test(keys.at(-1) ?? "");

const pathOf = (keys: string[]) => `$${pathOfKeys(keys)}`;
export const listPath = (keys: string[]) => `${pathOf(keys)}[*]`;

const headingsOf = (value: Json) => leavesOf([[], value]).map(([keys]) => keys.join("_"));
const isEnvelope = (keys: string[]) => keys.some((key) => ENVELOPE.test(key));
const isFilled = (value: Json) => value !== null && !(Array.isArray(value) && value.length === 0);

/** Objects that are alike, each under its own id. */
function holdsRowsByKey(value: Json): boolean {
  const members = value instanceof Map ? [...value.values()] : [];
  if (members.length < 2 || !members.every((each) => each instanceof Map)) return false;
  const [first, second] = members.map(headingsOf);
  return first.filter((heading) => second.includes(heading)).length * 2 > first.length;
}

/** The paths of what looks like rows, apart from the empty list at `list`. */
function otherRows(document: Json, list: string[], isRow?: RowTest): string[] {
  const values = leavesOf([[], document]).filter(([keys, value]) => isFilled(value) && !isEnvelope(keys));
  const tables = values.filter(([, value]) => Array.isArray(value) && value.some((each) => Array.isArray(each)));
  const objects = objectsIn([[], document]).flatMap(([keys, value]) => {
    if (keys.every((key, at) => key === list[at])) return [];
    if (isRow?.(headingsOf(value))) return [pathOf(keys)];
    if (isEnvelope(keys) || !leavesOf([[], value]).some(([, each]) => isFilled(each))) return [];
    return holdsRowsByKey(value) ? [listPath(keys)] : PAYLOAD.test(keys.at(-1)!) ? [pathOf(keys)] : [];
  });
  const found = [...tables.map(([keys]) => listPath(keys)), ...objects];
  return found.length === 0 && holdsRemarks(list) && values.length > 0 ? ["$"] : found;
}

/** The path of the only objects that have all that a row needs. */
function sureRows(document: Json, isRow: RowTest): string | undefined {
  const all = objectsIn([[], document]);
  const rows = all.filter(([, value]) => isRow(headingsOf(value)) === "all");
  if (rows.length === 0 || all.some((each) => !rows.includes(each) && isRow(headingsOf(each[1])))) return undefined;
  if (rows.length === 1) return pathOf(rows[0][0]);
  const parent = rows[0][0].slice(0, -1);
  const areSiblings = rows.every(([keys]) => pathOf(keys.slice(0, -1)) === pathOf(parent));
  return areSiblings && parent.length > 0 ? listPath(parent) : undefined;
}

/** The path of the rows if they are surely not those of the empty list at `list`. Throws if they may not be. */
export function rowsBesideEmptyList(document: Json, list: string[], label: string, isRow?: RowTest) {
  if (isRow?.(headingsOf(document))) return "$";
  const others = otherRows(document, list, isRow);
  const hasTable = leavesOf([[], document]).some(([, value]) => Array.isArray(value) && Array.isArray(value[0]));
  const sure = isRow && holdsRemarks(list) && !hasTable ? sureRows(document, isRow) : undefined;
  if (sure || others.length === 0) return sure;
  const choices = [listPath(list), others[0]];
  const message =
    `${label} may have no rows, as ${choices[0]} is empty, or have them at ${choices[1]}. ` +
    "Set Rows to the one that you want";
  throw withFixes(new SettingError("rows", message), choices.map(onlyRowsFix));
}
