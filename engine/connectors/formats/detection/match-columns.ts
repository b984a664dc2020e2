import { withUniqueNames } from "../../../../shared/fields.ts";

/** A name as it is compared: without regard to case, spaces, underscores or hyphens. */
export const looseName = (name: string) =>
  name
    .normalize("NFC")
    .toLowerCase()
    .replace(/[\s_-]+/g, "");

/** Field names for the cells of a header: tidy, unique, and `field_3` for a blank third one. */
export function columnNames(header: readonly (string | null | undefined)[]): string[] {
  const named = header.map((cell, index) => ({ name: cell?.trim().replace(/\s+/g, " ") || `field_${index + 1}` }));
  return withUniqueNames(named).map(({ name }) => name);
}

const SHOWN = 15;

/** The position of each wanted name among the `columnNames` of the file `label`. Throws if one is missing. */
export function matchColumns(wanted: readonly string[], names: readonly string[], label: string): number[] {
  const exact = new Map(names.map((name, index) => [name, index]));
  const loose = new Map<string, number[]>();
  names.forEach((name, index) => loose.set(looseName(name), [...(loose.get(looseName(name)) ?? []), index]));
  const found = wanted.map((name) => (exact.has(name) ? [exact.get(name)!] : (loose.get(looseName(name)) ?? [])));
  const missing = wanted.filter((_, index) => found[index].length === 0).map((name) => `"${name}"`);
  if (missing.length > 0) {
    const has = `${names.slice(0, SHOWN).join(", ").slice(0, 500)}${names.length > SHOWN ? ", …" : ""}`;
    throw new Error(`${label} has no column ${missing.join(", ")} (its columns are: ${has})`);
  }
  return found.map((columns, index) => {
    if (columns.length === 1) return columns[0];
    const like = columns.map((column) => `"${names[column]}"`).join(" and ");
    throw new Error(`${label} has several columns like "${wanted[index]}": ${like}. Spell the name as one of them`);
  });
}

/** Each wanted name gets the column with exactly that heading. The others get the remaining columns, in order. */
export function matchColumnsOrPlaces(wanted: readonly string[], headings: readonly (string | null)[]): number[] {
  const free = headings.map((heading): string | undefined => heading?.trim() ?? "");
  const take = (column: number) => {
    if (column >= 0) free[column] = undefined;
    return column;
  };
  let beyond = headings.length;
  return wanted
    .map((name) => take(free.indexOf(name)))
    .map((column) => (column >= 0 ? column : take(free.findIndex((heading) => heading !== undefined))))
    .map((column) => (column >= 0 ? column : beyond++));
}
