import { isDeepStrictEqual } from "node:util";
import type { Field } from "../../shared/fields.ts";
import { contentOf } from "../../shared/fields.ts";
import { defaultConventions } from "../../shared/flow.ts";
import { constantColumn } from "./column.ts";
import type { Converter } from "./convert.ts";
import { converter } from "./convert.ts";
import { toJson } from "./json.ts";
import { commonKeyType } from "./keys.ts";
import { isNonFinite } from "./non-finite.ts";
import type { Time } from "./time.ts";
import { clockOf } from "./time.ts";
import type { Value } from "./value.ts";

/** What the values of both fields hold. JSON and arrays stay so without their details, and the rest becomes plain text. */
export function commonContent(one: Field, other: Field): Pick<Field, "content" | "detail"> {
  const { content } = one;
  if (content !== other.content) return {};
  if (isDeepStrictEqual(one.detail, other.detail)) return contentOf(one);
  return content === "enum" || content === "time" ? {} : { content };
}

/** A field that holds every value of both unchanged: of a related type if there is one, or else text or binary. */
export function widerField(one: Field, other: Field): Field {
  if (one.type !== other.type) {
    const holdsBytes = one.type === "binary" || other.type === "binary";
    return { name: one.name, type: commonKeyType(one.type, other.type) ?? (holdsBytes ? "binary" : "text") };
  }
  const scale = Math.max(one.scale ?? 0, other.scale ?? 0);
  const whole = Math.max(...[one, other].map((each) => (each.length ?? Infinity) - (each.scale ?? 0)));
  return {
    name: one.name,
    type: one.type,
    ...(whole < Infinity && { length: whole + scale }),
    ...((one.scale ?? other.scale) !== undefined && { scale }),
    ...commonContent(one, other),
  };
}

/** As `converter`, but a value that would not mean the same in the other type fails its row. */
export function losslessConverter(from: Field, to: Field): Converter {
  const isSpelt = [from, to].some(({ type }) => type === "text" || type === "binary");
  const isAkin = isSpelt || commonKeyType(from.type, to.type) !== undefined;
  const convert: Converter = isAkin
    ? converter(from, { name: to.name, type: to.type }, defaultConventions)
    : (column) => constantColumn(to.type, null, column.length);
  if (isAkin && !(from.type === "datetime" && to.type === "date")) return convert;
  const survives = (value: Value) => value === null || (isAkin && (isNonFinite(value) || clockOf(value as Time) === 0));
  const reason = `is of type ${from.type} in its file, and the field is of type ${to.type}`;
  return (column, reject) => {
    for (let row = 0; row < column.length; row++) {
      const value = column.get(row);
      if (!survives(value))
        reject(row, { field: to.name, value: String(toJson(value, from)), code: "OTHER_TYPE", reason });
    }
    return convert(column, reject);
  };
}
