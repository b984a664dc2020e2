import type { SchemaElement } from "hyparquet";
import type { Field, FieldType } from "../../../../shared/fields.ts";
import { DAY } from "../../../data/time.ts";
import type { DecimalSize } from "../duckdb/decimal-sizes.ts";
import { MOST_DIGITS } from "../duckdb/decimal-sizes.ts";

/** How a schema's element stores each value, apart from its name. */
export type Element = Omit<SchemaElement, "name">;

/** What the numbers or bytes of a plain column mean. */
export interface Meaning extends Pick<Field, "type" | "scale"> {
  /** For a time, the microseconds in one unit. */
  microseconds?: number;
  unsigned?: boolean;
}

const WIDTHS: Partial<Record<string, number>> = { BOOLEAN: 1, INT32: 4, INT64: 8, DOUBLE: 8 };

/** The bytes of each value, or 0 if each has its own length. A boolean counts as a byte. */
export const widthOf = ({ type, type_length: length = 0 }: Element) =>
  type === "FIXED_LEN_BYTE_ARRAY" ? length : (WIDTHS[type!] ?? 0);

/** By a physical type and its annotation, in the older spelling where there is one. */
const meanings: Partial<Record<string, Meaning>> = {
  "BOOLEAN ": { type: "boolean" },
  "DOUBLE ": { type: "float" },
  "INT32 ": { type: "integer" },
  "INT32 INT_8": { type: "integer" },
  "INT32 INT_16": { type: "integer" },
  "INT32 INT_32": { type: "integer" },
  "INT32 UINT_8": { type: "integer" },
  "INT32 UINT_16": { type: "integer" },
  "INT32 UINT_32": { type: "integer", unsigned: true },
  "INT32 DATE": { type: "date", microseconds: DAY },
  "INT64 ": { type: "integer" },
  "INT64 INT_64": { type: "integer" },
  "INT64 TIMESTAMP_MILLIS": { type: "datetime", microseconds: 1000 },
  "INT64 TIMESTAMP_MICROS": { type: "datetime", microseconds: 1 },
  "BYTE_ARRAY ": { type: "binary" },
  "BYTE_ARRAY UTF8": { type: "text" },
};

function annotationOf({ logical_type: logical, converted_type: converted }: Element): string {
  if (!logical) return converted ?? "";
  if (logical.type === "TIMESTAMP") return `TIMESTAMP_${logical.unit}`;
  if (logical.type === "INTEGER") return `${logical.isSigned ? "" : "U"}INT_${logical.bitWidth}`;
  return logical.type === "STRING" ? "UTF8" : logical.type;
}

/** Undefined unless the element is a plain column: one number, time, text or binary value in each row. */
export function meaningOf(element: Element): Meaning | undefined {
  const { type, logical_type: logical, precision = Infinity, scale = 0 } = element;
  if (element.num_children || element.repetition_type === "REPEATED") return undefined;
  const annotation = annotationOf(element);
  if (annotation === "DECIMAL") {
    const isWhole = type === "INT32" || type === "INT64" || type === "FIXED_LEN_BYTE_ARRAY";
    const fits = precision <= MOST_DIGITS && scale >= 0 && scale <= precision && widthOf(element) > 0;
    return isWhole && fits ? { type: "decimal", ...(scale > 0 && { scale }) } : undefined;
  }
  const meaning = meanings[`${type} ${annotation}`];
  return meaning && logical?.type === "TIMESTAMP" && logical.isAdjustedToUTC
    ? { ...meaning, type: "instant" }
    : meaning;
}

const timestamp = (isAdjustedToUTC: boolean): Element => ({
  type: "INT64",
  converted_type: "TIMESTAMP_MICROS",
  logical_type: { type: "TIMESTAMP", isAdjustedToUTC, unit: "MICROS" },
});

/** How each type is written. */
export const elements: Record<Exclude<FieldType, "decimal">, Element> = {
  text: { type: "BYTE_ARRAY", converted_type: "UTF8", logical_type: { type: "STRING" } },
  binary: { type: "BYTE_ARRAY" },
  integer: { type: "INT64", converted_type: "INT_64" },
  float: { type: "DOUBLE" },
  boolean: { type: "BOOLEAN" },
  date: { type: "INT32", converted_type: "DATE", logical_type: { type: "DATE" } },
  datetime: timestamp(false),
  instant: timestamp(true),
};

/** A decimal gets its field's length where the values fit. */
export function decimalElement({ length = 0 }: Field, { digits, scale }: DecimalSize): Element {
  const precision = length >= Math.max(digits, 1) && length <= MOST_DIGITS ? length : MOST_DIGITS;
  return {
    ...(precision <= 18
      ? { type: precision <= 9 ? "INT32" : "INT64" }
      : { type: "FIXED_LEN_BYTE_ARRAY", type_length: 16 }),
    converted_type: "DECIMAL",
    logical_type: { type: "DECIMAL", precision, scale },
    precision,
    scale,
  };
}
