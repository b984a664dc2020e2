import { withPlainRules } from "../../shared/conversion-rules.ts";
import type { Field } from "../../shared/fields.ts";
import { isTemporal } from "../../shared/fields.ts";
import { asText, valuesOf } from "./column.ts";
import type { Converter } from "./convert.ts";
import { converter } from "./convert.ts";
import { isTimestamp } from "./masks/date-mask.ts";
import type { SpellingConventions } from "./spelling.ts";
import { TextColumn } from "./text-column.ts";

const JAVA_DATE_MASK = "EEE MMM dd HH:mm:ss zzz yyyy";

/** With at least one decimal, and with an exponent if it is below 0.001 or has more than seven whole digits. */
export function javaDouble(value: number): string {
  const size = Math.abs(value);
  const isPlain = size === 0 || (size >= 1e-3 && size < 1e7);
  const [digits, exponent] = (isPlain ? String(value) : value.toExponential()).split("e");
  return `${digits}${/^-?\d+$/.test(digits) ? ".0" : ""}${exponent ? `E${Number(exponent)}` : ""}`;
}

/** A decimal that is below a millionth, or a zero with more than six decimals, has an exponent. */
function withExponent(plain: string): string {
  const [, sign, zeros, first, rest] = /^(-?)0\.(0{6,})(\d)(\d*)$/.exec(plain) ?? [];
  return zeros ? `${sign}${first}${rest && "."}${rest}E-${zeros.length + 1}` : plain;
}

/** Whether Java has its values as `java.sql.Timestamp`, whatever type Kettle names. */
export const holdsTimestamps = (field: Field) =>
  isTemporal(field.type) && (isTimestamp(field) || field.holdsTimestamps === true);

export const SQL_TIME_MASK = "yyyy-MM-dd HH:mm:ss.SSSSSS";

/** What that mask gave, with only the decimals that it needs, and at least one. */
export const withoutLastZeros = (time: string) => time.replace(/0{1,5}$/, "");

const respelt =
  (spell: Converter, change: (text: string) => string): Converter =>
  (column, reject) =>
    TextColumn.fromStrings(asText(spell(column, reject)).strings.map((text) => text && change(text)));

/** Spells decimals as Java's `toPlainString` does. */
export const plainDecimalSpeller = ({ name, type, scale }: Field, conventions: SpellingConventions) =>
  converter({ name, type, scale }, { name, type: "text" }, withPlainRules(conventions));

/** Spells a column as Java's `toString` does, whatever the field's mask. */
export function javaSpeller(field: Field, conventions: SpellingConventions): Converter {
  const { name, type } = field;
  if (type === "float")
    return (column) =>
      TextColumn.fromStrings(valuesOf(column).map((value) => (value === null ? null : javaDouble(Number(value)))));
  if (type === "decimal") return respelt(plainDecimalSpeller(field, conventions), withExponent);
  const spellBy = (mask?: string) =>
    converter({ name, type, mask }, { name, type: "text" }, withPlainRules(conventions));
  if (!isTemporal(type)) return spellBy();
  return holdsTimestamps(field) ? respelt(spellBy(SQL_TIME_MASK), withoutLastZeros) : spellBy(JAVA_DATE_MASK);
}
