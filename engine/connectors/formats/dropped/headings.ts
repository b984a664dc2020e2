import type { DroppedTable } from "../../../../shared/run.ts";
import { looseName } from "../detection/match-columns.ts";
import type { DropField } from "./settings.ts";

const SHOWN_HEADINGS = 15;

export const headingsOf = ({ name, column = name, headings = [] }: DropField) => [column, ...headings];

/** A heading as it is compared. `Item No.`, `item_no` and `Item no:` are one. */
export const headingKey = (heading: string) => looseName(heading.replace(/[.:*]/g, ""));

/** For each field, the places of the headings that it goes by. */
export function placesOf(fields: DropField[], { headings }: Pick<DroppedTable, "headings">): number[][] {
  const keys = headings.map(headingKey);
  return fields.map((field) => {
    const own = new Set(headingsOf(field).map(headingKey));
    // Readers give a repeated heading a number.
    const isRepeat = (at: number) => {
      const first = headings[at].replace(/_\d+$/, "");
      return first !== headings[at] && own.has(headingKey(first)) && keys.includes(headingKey(first));
    };
    const isTaken = (at: number) => fields.some((each) => headingsOf(each).map(headingKey).includes(keys[at]));
    return [...keys.keys()].filter((at) => own.has(keys[at]) || (isRepeat(at) && !isTaken(at)));
  });
}

export const listHeadings = (headings: string[]) =>
  headings.slice(0, SHOWN_HEADINGS).join(", ").slice(0, 500) + (headings.length > SHOWN_HEADINGS ? ", …" : "");

/** By field, the place of its column. Throws if a field has several, or has none and is not optional. */
export function matchHeadings(fields: DropField[], table: DroppedTable): Record<string, number> {
  const { label, headings } = table;
  const places = placesOf(fields, table);
  const missing = fields.filter(({ optional }, index) => !optional && places[index].length === 0);
  if (missing.length > 0 || places.flat().length === 0) {
    const names = (missing.length > 0 ? missing : fields).map((field) => `"${headingsOf(field).join('" or "')}"`);
    throw new Error(`${label} has no column ${names.join(", nor ")} (its columns are: ${listHeadings(headings)})`);
  }
  const doubled = places.findIndex(({ length }) => length > 1);
  if (doubled >= 0) {
    const both = places[doubled].map((at) => `"${headings[at]}"`).join(" and ");
    throw new Error(`${label} has several columns for one value: ${both}`);
  }
  return Object.fromEntries(fields.flatMap(({ name }, index) => places[index].map((at) => [name, at])));
}

/** How much of what a row needs some headings have. */
export function fitOf(headings: string[], fields: DropField[]): "all" | "most" | undefined {
  const places = placesOf(fields, { headings });
  const needed = fields.filter(({ optional }) => !optional);
  if (places.filter(({ length }) => length > 0).length * 2 <= needed.length) return undefined;
  return fields.every(({ optional }, at) => optional || places[at].length > 0) ? "all" : "most";
}

/** Throws if a sheet that is not read has half of the needed headings, and other columns that may be the rest. */
export function refuseReworded(table: DroppedTable, fields: DropField[]): void {
  const needed = fields.filter(({ optional }) => !optional);
  const missing = placesOf(needed, table).flatMap(({ length }, at) => (length > 0 ? [] : [needed[at].name]));
  const unread = table.headings.length - placesOf(fields, table).flat().length;
  if (needed.length === 0 || missing.length * 2 > needed.length || unread < missing.length) return;
  const lack = missing.length > 0 ? `none for ${missing.join(", ")}` : "fewer than another sheet";
  throw new Error(
    `${table.label} has some of the headings, but ${lack} (its columns are: ${listHeadings(table.headings)}). If it has ` +
      "rows to load, give it the usual headings. If not, remove or hide it. Set Sheet to a name to read only one sheet",
  );
}

/** Those of a file's tables that hold its rows. Of several sheets, these are the ones with over half as many of the headings as any has. */
export function chooseTables(tables: DroppedTable[], fields: DropField[], allowsSeveral: boolean): DroppedTable[] {
  const counts = tables.map((table) => placesOf(fields, table).filter(({ length }) => length > 0).length);
  const most = Math.max(...counts);
  const chosen = tables.filter((_, index) => counts[index] * 2 > most);
  if (chosen.length > 1 && !allowsSeveral) {
    const labels = chosen.map(({ label }) => label).join(" and ");
    throw new Error(`${labels} have the same headings. Set Sheet to a name, or to * to read them all`);
  }
  return chosen.length > 0 ? chosen : tables.slice(0, 1);
}
