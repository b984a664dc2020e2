// What to tell the user of values that keep a column from being numbers or dates, or that look damaged.
import type { Field } from "../../../../shared/fields.ts";
import { detectNumber, looksLikeNumber, SHORTENED } from "./detect-number.ts";
import { looksLikeTime } from "./detect-time.ts";
import { filled, looksLikeValue, readingsOf, withoutNullWord } from "./detect-type.ts";
import { headingKind, namesCode } from "./heading-words.ts";

const FEWEST_ALIKE = 3;
const MOST_ODD = 2;
const MOST_ODD_SHARE = 0.1;

/** Whether so many odd values are exceptions among so many that are alike. */
export const areFew = (odd: number, alike: number) =>
  odd > 0 && alike >= FEWEST_ALIKE && odd <= Math.max(MOST_ODD, alike * MOST_ODD_SHARE);

export function quoteSome(values: readonly string[]): string {
  const quoted = values.slice(0, MOST_ODD).map((value) => `"${value.slice(0, 40)}"`);
  return values.length > MOST_ODD ? `${quoted.join(", ")} and ${values.length - MOST_ODD} more` : quoted.join(" and ");
}

/** A point, and a comma, that cannot stand between thousands. */
export const ONLY_DECIMAL_MARKS = [/^[^.]*\d\.(\d\d?|\d{4,})\D*$/, /^[^,]*\d,(\d\d?|\d{4,})\D*$/];

/** As `450.00 CR`, `450,-` and `1st Oct 2026` are. */
const NEARLY_VALUE = /^([\d.,]+ ?(CR|DR)|[\d.]+,[-–]+|\d\d?(st|nd|rd|th) \p{L}{3,9},? \d{4})$/iu;

function remarkOn({ name, type }: Field, column: readonly (string | null)[]): string | undefined {
  if (type === "float" || type === "decimal") {
    const shortened = column.find((value) => value && SHORTENED.test(value));
    return shortened
      ? `${name} has "${shortened}". If that is an id, a spreadsheet has dropped its last digits`
      : undefined;
  }
  const values = type === "text" ? filled(column) : [];
  const odd: string[] = [];
  const meant = values.length > 0 ? withoutNullWord(values).values : [];
  if (meant.every(looksLikeNumber)) {
    const [point, comma] = ONLY_DECIMAL_MARKS.map((pattern) => meant.find((value) => pattern.test(value)));
    if (point && comma)
      return `${name} is text, as it has a decimal point in "${point}" and a decimal comma in "${comma}"`;
  }
  const notNaN = values.filter((value) => value.toLowerCase() !== "nan");
  if (notNaN.length < values.length && values.length < column.length && notNaN.length > 0 && detectNumber(notNaN))
    return `${name} is text, as it has "NaN" beside empty cells, and a table may store that as not a number. If it means no value, list the field as a decimal with nullIf: NaN`;
  const nearly = meant.find((value) => NEARLY_VALUE.test(value) && !looksLikeValue(value));
  if (nearly && meant.every((value) => NEARLY_VALUE.test(value) || looksLikeValue(value)))
    return `${name} is text, as "${nearly}" is not read as a number or date. List the field with a mask, or convert it in a later step`;
  if (meant.length > 0 && meant.every((value) => /^=".*"$/.test(value)))
    return `${name} has values such as ${meant[0]}, which are kept with their = and quotes`;
  for (const value of values) if (!looksLikeValue(value) && !areFew(odd.push(value), values.length)) break;
  if (odd.length === 0 && meant.length > 0 && meant.every(looksLikeTime) && !readingsOf(meant))
    return `${name} is text, as no one spelling fits all its dates. Some may have the day first, and some the month`;
  const others = areFew(odd.length, values.length - odd.length) ? values.filter(looksLikeValue) : [];
  // A word for null makes no column text. If it is the only odd value, another remark or a doubt gives the cause.
  if (others.length >= FEWEST_ALIKE && others.length < meant.length && readingsOf(others)) {
    return `${name} is text only because of ${quoteSome(odd)}, which may be a bad value, a total, a unit or a heading`;
  }
  return damagedAmountsRemark(name, meant);
}

/** For a column that holds amounts, by its heading or by its cents, however many of them cannot be read. */
function damagedAmountsRemark(name: string, values: string[]): string | undefined {
  const numbers = values.filter(looksLikeNumber);
  const withCents = values.filter((value) => /^\W*\w[\w.,' ]*[.,][\dOoIl-]{2}\W*$/.test(value) && /\d/.test(value));
  const holdsAmounts =
    headingKind(name) === "amount"
      ? numbers.length > 0 || withCents.length > 0
      : !namesCode(name) && numbers.length > 0 && withCents.length * 2 >= values.length && !values.some(looksLikeTime);
  if (!holdsAmounts || readingsOf(values)) return undefined;
  if (values.filter(looksLikeTime).length > numbers.length) {
    const words = values.filter((value) => !looksLikeTime(value));
    return words.length > 0
      ? `${name} is text, as ${quoteSome(words)} cannot be read as a date. To have such rows fail, list the field as a date`
      : undefined;
  }
  const odd = values.filter((value) => !looksLikeNumber(value));
  return odd.length === 0
    ? `${name} is text, as its amounts differ in their currency, signs, separators or leading zeros`
    : `${name} is text, as ${quoteSome(odd)} cannot be read as a number. To have such rows fail, list the field as a decimal`;
}

/** A remark for each column with values that are likely not data, or are damaged. */
export const oddValues = (fields: readonly Field[], columns: readonly (readonly (string | null)[])[]): string[] =>
  fields.flatMap((field, index) => remarkOn(field, columns[index]) ?? []);
