import type { Field, FieldType, JsonValue } from "../../shared/fields.ts";
import { isNumeric } from "../../shared/fields.ts";
import { defaultConventions } from "../../shared/flow.ts";
import { Batch, originRange } from "./batch.ts";
import type { Column } from "./column.ts";
import { valueConverter } from "./convert.ts";
import { decimalFromText, decimalToText, narrow } from "./exact.ts";
import { isNonFinite, nonFiniteFromText } from "./non-finite.ts";
import type { Value } from "./value.ts";
import { decimalsByNote } from "./written-decimals.ts";

const timeSpellings: Partial<Record<FieldType, Record<"write" | "read", (value: Value) => Value>>> = {};

function isoSpellingOf(type: FieldType) {
  return (timeSpellings[type] ??= {
    write: valueConverter({ name: "", type }, { name: "", type: "text" }, defaultConventions),
    read: valueConverter({ name: "", type: "text" }, { name: "", type }, defaultConventions),
  });
}

export function toJson(value: Value, { type, scale = 0 }: Pick<Field, "type" | "scale">): JsonValue {
  if (value === null || typeof value === "boolean") return value;
  if (value instanceof Uint8Array) return Buffer.from(value).toString("base64");
  if (type === "text") return String(value);
  if (isNonFinite(value) && isNumeric(type)) return value;
  if (type === "decimal") {
    const [whole, fraction = ""] = decimalToText(value as number | string).split(".");
    return fraction || scale > 0 ? `${whole}.${fraction.padEnd(scale, "0")}` : whole;
  }
  if (type === "integer" || type === "float") return Number.isFinite(value) ? Number(value) : String(value);
  return isoSpellingOf(type).write(value) as string;
}

/** The reverse of `toJson`. It is not for text that people typed. */
export function fromJson(value: JsonValue, { type }: Pick<Field, "type">): Value {
  if (value === null || type === "text" || typeof value === "boolean") return value;
  if (type === "binary") return Buffer.from(String(value), "base64");
  const nonFinite = typeof value === "string" ? nonFiniteFromText(value, type) : undefined;
  if (nonFinite !== undefined) return nonFinite;
  if (type === "float") return Number(value);
  if (type === "integer") return narrow(BigInt(value));
  return type === "decimal" ? decimalFromText(decimalToText(value)) : isoSpellingOf(type).read(String(value));
}

/** As `toJson`, with the decimals that the value was written with. */
export function cellToJson(column: Column, row: number, field: Pick<Field, "type" | "scale">): JsonValue {
  const note = "decimals" in column ? column.decimals?.[row] : 0;
  return toJson(column.get(row), note ? { type: field.type, scale: decimalsByNote(note, field.scale ?? 0) } : field);
}

export function batchToJson(batch: Batch, fields: readonly Field[]): JsonValue[][] {
  const { columns } = batch;
  return Array.from({ length: batch.length }, (_, row) =>
    fields.map((field, at) => cellToJson(columns[at], row, field)),
  );
}

export function batchToRecords(batch: Batch, fields: readonly Field[]): Record<string, JsonValue>[] {
  return batchToJson(batch, fields).map((row) => Object.fromEntries(fields.map(({ name }, at) => [name, row[at]])));
}

export function batchFromJson(rows: readonly JsonValue[][], fields: readonly Field[], firstOrigin = 1): Batch {
  const values = rows.map((row) => fields.map((field, at) => fromJson(row[at] ?? null, field)));
  return Batch.fromRows(fields, values, originRange(firstOrigin, rows.length));
}
