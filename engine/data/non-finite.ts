import type { FieldType } from "../../shared/fields.ts";
import { isTemporal } from "../../shared/fields.ts";
import type { Failure } from "../../shared/run.ts";
import type { Value } from "./value.ts";

/**
 * What PostgreSQL and Parquet hold beside numbers and times. These values are moved, compared and sorted, with NaN above
 * infinity and equal to itself, but nothing is calculated from them. A float's infinities are numbers, and not these.
 */
export type NonFinite = "NaN" | "Infinity" | "-Infinity";

/** Takes a value of any type but text. */
export const isNonFinite = (value: unknown): value is NonFinite =>
  typeof value === "string" && (value === "NaN" || value === "Infinity" || value === "-Infinity");

/** The value of a type that stands for NaN or an infinity; undefined if the type has none. */
export function nonFiniteOf(number: number, type: FieldType): Value | undefined {
  if (Number.isNaN(number)) return type === "float" || type === "decimal" ? "NaN" : undefined;
  if (type === "float") return number;
  return type === "decimal" || isTemporal(type) ? String(number) : undefined;
}

/** Reads the words in any letter case. Undefined for any other text. */
export function nonFiniteFromText(text: string, type: FieldType): Value | undefined {
  if (/^nan$/i.test(text)) return nonFiniteOf(NaN, type);
  return /^[-+]?inf(inity)?$/i.test(text) ? nonFiniteOf(text[0] === "-" ? -Infinity : Infinity, type) : undefined;
}

export const notFinite = (value: NonFinite): Failure => ({
  reason: "is not finite, so nothing can be calculated from it",
  code: "NOT_FINITE",
  value,
});
