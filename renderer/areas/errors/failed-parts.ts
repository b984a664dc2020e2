import type { Field } from "../../../shared/fields.ts";
import { findField } from "../../../shared/fields.ts";
import type { RejectedRow } from "../../../shared/rejects.ts";

const MOST_CHARACTERS = 200;
const WITHIN_A_VALUE = /[\p{L}\p{N}.-]/u;

/** Where the value stands by itself in the line or, failing that, where it occurs at all. */
function placesOf(value: string, line: string): number[] {
  const places: number[] = [];
  for (let at = line.indexOf(value); at >= 0; at = line.indexOf(value, at + 1)) places.push(at);
  const whole = places.filter((at) => {
    const around = [line.charAt(at - 1), line.charAt(at + value.length)];
    return !around.some((each) => WITHIN_A_VALUE.test(each)) && (around[0] === '"') === (around[1] === '"');
  });
  return whole.length > 0 ? whole : places;
}

/** A row's line in parts, of which every second is a value that failed. Equal values are told apart by their order. */
export function failedParts(
  line: string,
  { values, failures }: Pick<RejectedRow, "values" | "failures">,
  fields: Field[],
) {
  const spans = failures.flatMap(({ field, value }) => {
    if (!value) return [];
    const text = value.slice(0, MOST_CHARACTERS);
    const before = values.slice(0, Math.max(0, findField(fields, field ?? "")));
    const places = placesOf(text, line);
    const start = places.at(before.filter((each) => String(each) === value).length) ?? places.at(-1);
    return start === undefined ? [] : { start, end: start + text.length };
  });
  const parts: string[] = [];
  let done = 0;
  for (const { start, end } of spans.sort((one, other) => one.start - other.start)) {
    if (start < done) continue;
    parts.push(line.slice(done, start), line.slice(start, end));
    done = end;
  }
  return [...parts, line.slice(done)];
}
