import type { Field } from "../../../shared/fields.ts";
import { functions } from "./reference.ts";
import { quoteField } from "./references.ts";
import { damerauLevenshtein } from "./similarity.ts";

const LONGEST_NAME = 100;

const simplified = (name: string) =>
  name
    .slice(0, LONGEST_NAME)
    .toLowerCase()
    .replace(/[\s_-]/g, "");

/** The name that was most likely meant, if any is close. */
export function nearest(wanted: string, names: string[]): string | undefined {
  const simple = simplified(wanted);
  const allowed = Math.min(3, Math.floor(simple.length / 3));
  const [best] = names
    .map((name) => ({ name, distance: damerauLevenshtein(simple, simplified(name)) }))
    .toSorted((one, other) => one.distance - other.distance);
  if (best && best.distance <= allowed) return best.name;
  return simple.length > 2 ? names.find((name) => simplified(name).includes(simple)) : undefined;
}

/** `mayBeText` is whether the name stands where a text would make sense. */
export function noSuchField(name: string, fields: readonly Field[], mayBeText: boolean): string {
  const near = nearest(
    name,
    fields.map((field) => field.name),
  );
  const otherwise = mayBeText
    ? `If it is text, put it in quotes: '${name}'`
    : "Check whether an earlier step has removed or renamed it";
  const advice = functions.has(name.toLowerCase()) ? `To call the function, write ${name}(…)` : otherwise;
  return `There is no field "${name}". ${near ? `Did you mean ${quoteField(near)}?` : advice}`;
}

export function noSuchFunction(name: string): string {
  const named = [...functions].filter(([, { written }]) => !written);
  const near =
    named.find(([, { knownAs }]) => knownAs?.includes(name))?.[0] ??
    nearest(
      name,
      named.map(([known]) => known),
    );
  return `There is no function "${name}"${near ? `. Did you mean ${near}?` : ""}`;
}
