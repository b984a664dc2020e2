import type { Field } from "../../../../shared/fields.ts";
import { isNumeric } from "../../../../shared/fields.ts";
import { asText, columnOf, valuesOf } from "../../../data/column.ts";
import type { Value } from "../../../data/value.ts";
import { arrayAsJson, isArray, jsonAsArray } from "../../formats/json/postgres-arrays.ts";
import type { TableColumn } from "../connections/catalog.ts";
import type { Stage } from "./fit-checks.ts";

function spelt({ name }: Field, spell: (value: NonNullable<Value>) => string): { field: Field; stage: Stage } {
  const spellAll = (values: readonly Value[]) => values.map((value) => (value === null ? null : spell(value)));
  return { field: { name, type: "text" }, stage: (column) => columnOf("text", spellAll(valuesOf(column))) };
}

const isBitString = (text: string) => /^[01]+$/.test(text);
const numberOfBits = (text: string) => (isBitString(text) ? String(BigInt(`0b${text}`)) : text);

/** Text is bits if it cannot be meant as a number: it starts with a zero, or has a digit for each of the column's bits. */
function bitsOrNumbers({ name }: Field, { name: columnName, declared, bitCount }: TableColumn): Stage {
  const failure = {
    field: name,
    code: "AMBIGUOUS",
    reason: "may be bits or a number",
    detail: `${columnName} is ${declared}: give all ${bitCount} bits, or make the field an integer`,
  };
  return (column, reject) => {
    const texts = asText(column).strings.map((text, row) => {
      if (text === null || text.length < 2 || !isBitString(text)) return text;
      if (text[0] !== "0" && text.length !== bitCount) reject(row, { ...failure, value: text });
      return numberOfBits(text);
    });
    return columnOf("text", texts);
  };
}

/**
 * Where two databases spell one content differently, the values as text in the column's spelling. PostgreSQL has bits as
 * a string of 0 and 1, and MySQL as their number.
 */
export function respelling(
  field: Field,
  target: TableColumn,
  round: boolean,
): { field: Field; stage: Stage } | undefined {
  const { type, content, bitCount = 1 } = field;
  if (type === "text" && isArray(content) && target.content === "json") {
    return spelt(field, (text) => arrayAsJson(text as string, content) ?? (text as string));
  }
  const wanted = target.content;
  if (type === "text" && isArray(wanted) && !isArray(content)) {
    return spelt(field, (text) => jsonAsArray(text as string, wanted) ?? (text as string));
  }
  if (target.content === "bits" && target.type === "text") {
    if (type !== "boolean" && !(content === "bits" && isNumeric(type))) return undefined;
    return spelt(field, (number) =>
      BigInt(number as number)
        .toString(2)
        .padStart(bitCount, "0"),
    );
  }
  if (type !== "text" || !isNumeric(target.type)) return undefined;
  if (content === "bits") return { field, stage: spelt(field, (text) => numberOfBits(text as string)).stage };
  return target.content === "bits" && !round ? { field, stage: bitsOrNumbers(field, target) } : undefined;
}
