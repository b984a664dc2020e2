import { hash } from "node:crypto";
import type { ValueTest } from "../../../shared/api/profile.ts";
import type { Field } from "../../../shared/fields.ts";
import type { Column } from "../../data/column.ts";
import { asNumbers, asText, columnOf } from "../../data/column.ts";
import { fromJson, toJson } from "../../data/json.ts";
import { compareKeys } from "../../data/keys.ts";
import { TextColumn } from "../../data/text-column.ts";
import type { Value } from "../../data/value.ts";
import { patternsOf } from "./patterns.ts";
import { isWithin } from "./spread.ts";

const LONGEST_SENT = 200;
const LABEL_CHARACTERS = 60;

const digestOf = (value: string | Uint8Array) => hash("sha256", value);
const isLong = (value: Value): value is string | Uint8Array =>
  (typeof value === "string" || value instanceof Uint8Array) && value.length > LONGEST_SENT;

export function labelOf(value: Value, field: Pick<Field, "type" | "scale">): string {
  const text = String(toJson(value, field));
  if (field.type === "datetime" || field.type === "instant") return text.replace(/(?<=\d)T/, " ");
  return text.length > LABEL_CHARACTERS ? `${text.slice(0, LABEL_CHARACTERS).toWellFormed()}…` : text;
}

export const testFor = (value: Value, field: Field): ValueTest =>
  isLong(value) ? { digest: digestOf(value) } : { equals: toJson(value, field) };

function equals(column: Column, wanted: Value): (row: number) => boolean {
  if (wanted === null) return (row) => column.isNull(row);
  if (!(column instanceof TextColumn)) return (row) => column.get(row) === wanted;
  const { slices } = asText(columnOf(column.type, [wanted]));
  return (row) => !column.isNull(row) && compareKeys(column.slices, row, slices, 0) === 0;
}

/** Says of each row of the column whether it passes. */
export function passes(column: Column, test: ValueTest): (row: number) => boolean {
  if ("equals" in test) return equals(column, fromJson(test.equals, column));
  if ("pattern" in test) return equals(patternsOf(asText(column)), test.pattern);
  if ("digest" in test) {
    return (row) => {
      const value = column.get(row);
      return isLong(value) && digestOf(value) === test.digest;
    };
  }
  const { values } = asNumbers(column);
  return (row) => isWithin(values[row], test);
}
