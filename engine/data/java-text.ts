import { withPlainRules } from "../../shared/conversion-rules.ts";
import type { Field } from "../../shared/fields.ts";
import { isTemporal } from "../../shared/fields.ts";
import { valuesOf } from "./column.ts";
import type { Converter } from "./convert.ts";
import { converter } from "./convert.ts";
import { isTimestamp } from "./masks/date-mask.ts";
import type { SpellingConventions } from "./spelling.ts";
import { TextColumn } from "./text-column.ts";

export const JAVA_DATE_MASK = "EEE MMM dd HH:mm:ss zzz yyyy";

/** With at least one decimal, and with an exponent if it is below 0.001 or has more than seven whole digits. */
export function javaDouble(value: number): string {
  const size = Math.abs(value);
  const isPlain = size === 0 || (size >= 1e-3 && size < 1e7);
  const [digits, exponent] = (isPlain ? String(value) : value.toExponential()).split("e");
  return `${digits}${/^-?\d+$/.test(digits) ? ".0" : ""}${exponent ? `E${Number(exponent)}` : ""}`;
}

/** Spells a column as Java's `toString` does, whatever the field's mask. */
export function javaSpeller(field: Field, conventions: SpellingConventions): Converter {
  const { name, type } = field;
  if (type === "float")
    return (column) =>
      TextColumn.fromStrings(valuesOf(column).map((value) => (value === null ? null : javaDouble(Number(value)))));
  const spellBy = (mask?: string) =>
    converter({ name, type, mask }, { name, type: "text" }, withPlainRules(conventions));
  if (!isTemporal(type)) return spellBy();
  if (!isTimestamp(field)) return spellBy(JAVA_DATE_MASK);
  const spell = spellBy("yyyy-MM-dd HH:mm:ss.SSSSSS");
  const withoutZeros = (text: unknown) => (typeof text === "string" ? text.replace(/0{1,5}$/, "") : null);
  return (column, reject) => TextColumn.fromStrings(valuesOf(spell(column, reject)).map(withoutZeros));
}
