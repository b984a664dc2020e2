import { contentOf } from "../../shared/fields.ts";
import type { ConversionRules } from "../../shared/conversion-rules.ts";
import type { Field, FieldType, Spelling } from "../../shared/fields.ts";
import { isNumeric, isTemporal } from "../../shared/fields.ts";
import type { Conventions } from "../../shared/flow.ts";
import { booleanReader, booleanWriter } from "./masks/boolean.ts";
import { dateReader } from "./masks/date-reader.ts";
import { dateWriter } from "./masks/date-writer.ts";
import { numberReader } from "./masks/number-reader.ts";
import { numberWriter } from "./masks/number-writer.ts";
import type { ByteReader, ByteWriter } from "./masks/reading.ts";

export type { ByteReader, ByteWriter };

/** The conventions that spelling depends on. */
export type SpellingConventions = Pick<Conventions, "zone"> & ConversionRules;

const spellingKeys = [
  "mask",
  "decimalSymbol",
  "groupingSymbol",
  "currencySymbol",
  "rounding",
  "locale",
  "zone",
  "century",
  "lenient",
  "ignoreSpaces",
  "ignoreTrailing",
] as const satisfies (keyof Spelling)[];

/** The spelling that a field states, without the keys that it leaves open. */
export const spellingOf = (field: Spelling): Spelling =>
  Object.fromEntries(spellingKeys.flatMap((key) => (field[key] === undefined ? [] : [[key, field[key]]])));

/** Whether a mask and size outlive a change of type, which they do only where they still mean something. */
export function carriesSpelling(from: FieldType, to: FieldType, { carriedMasks }: ConversionRules): boolean {
  const types = [from, to];
  const alike = types.includes("text") || types.every(isNumeric) || types.every(isTemporal);
  return from === to || (alike && carriedMasks === "always");
}

/**
 * A field that was read from text, as later steps see it. Its mask says how that text was spelt, not how an output should
 * be, so an output has one format wherever its values came from.
 */
export function fieldAfterReading(field: Field, { carriedMasks }: SpellingConventions): Field {
  const { name, type, length, scale } = field;
  const spelling = carriedMasks === "always" && spellingOf(field);
  return {
    name,
    type,
    ...spelling,
    ...(length !== undefined && { length }),
    ...(scale !== undefined && { scale }),
    ...contentOf(field),
    ...(type === "text" && field.mayBeNumber && { mayBeNumber: true }),
    ...(type === "text" && field.lostQuotes && { lostQuotes: true }),
  };
}

/** For numbers, times and booleans. Throws if the field's mask, zone or language is faulty. */
export function byteWriter(field: Field, rules: SpellingConventions): ByteWriter {
  if (field.type === "boolean") return booleanWriter(field, rules);
  return isNumeric(field.type) ? numberWriter(field, rules) : dateWriter(field, rules.zone, rules);
}

/** Reads text that is not empty, by the field's own spelling alone. */
export function byteReader(field: Field, rules: SpellingConventions): ByteReader {
  if (field.type === "boolean") return booleanReader(field, rules);
  return isNumeric(field.type) ? numberReader(field, rules) : dateReader(field, rules.zone, rules);
}
