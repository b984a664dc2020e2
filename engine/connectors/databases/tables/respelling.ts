import type { Field } from "../../../../shared/fields.ts";
import { isNumeric } from "../../../../shared/fields.ts";
import { columnOf, valuesOf } from "../../../data/column.ts";
import type { Value } from "../../../data/value.ts";
import { arrayAsJson, isArray } from "../../formats/json/postgres-arrays.ts";
import type { TableColumn } from "../connections/catalog.ts";
import type { Stage } from "./fit-checks.ts";

function asText({ name }: Field, spell: (value: NonNullable<Value>) => string): { field: Field; stage: Stage } {
  const spellAll = (values: readonly Value[]) => values.map((value) => (value === null ? null : spell(value)));
  return { field: { name, type: "text" }, stage: (column) => columnOf("text", spellAll(valuesOf(column))) };
}

const isBitString = (text: string) => /^[01]+$/.test(text);

/**
 * Where two databases spell one content differently, the values as text in the column's spelling. PostgreSQL has bits as
 * a string of 0 and 1, and MySQL as their number.
 */
export function respelling(field: Field, target: TableColumn): { field: Field; stage: Stage } | undefined {
  const { type, content, bitCount = 1 } = field;
  if (type === "text" && isArray(content) && target.content === "json") {
    return asText(field, (text) => arrayAsJson(text as string, content) ?? (text as string));
  }
  if (target.content === "bits" && target.type === "text") {
    if (type !== "boolean" && !(content === "bits" && isNumeric(type))) return undefined;
    return asText(field, (number) => BigInt(number as number).toString(2).padStart(bitCount, "0"));
  }
  const wantsNumber = isNumeric(target.type) && (content === "bits" || target.content === "bits");
  if (type !== "text" || !wantsNumber) return undefined;
  // Read as a number, as many digits as the column has bits would be too large or start with a zero.
  const isBits = (text: string) => isBitString(text) && (content === "bits" || text.length === target.bitCount);
  const { stage } = asText(field, (text) => (isBits(text as string) ? String(BigInt(`0b${text as string}`)) : (text as string)));
  return { field, stage };
}
