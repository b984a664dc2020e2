import type { Field } from "../../shared/fields.ts";
import { asNumbers } from "./column.ts";
import type { Converter } from "./convert.ts";
import { decimalFromText, decimalToText } from "./exact.ts";
import type { SpellingConventions } from "./spelling.ts";

/** A fraction of so many digits is a quotient that was rounded already. */
const QUOTIENT_DIGITS = 34;

function survives(text: string): boolean {
  const digits = text.replace(/^[-0.]+|\./g, "").length;
  if (digits >= QUOTIENT_DIGITS && text.includes(".") && Math.abs(Number(text)) < 1e15) return true;
  if (decimalToText(Number(text)) === text) return true;
  // Programs spell floats in up to 17 digits, though not always in the fewest.
  return digits <= 17 && decimalToText(decimalFromText(Number(text).toPrecision(digits))) === text;
}

/** As `convert`, but a decimal that would lose digits as a float fails its row, unless the float has a `rounding`. */
export function keepingDigits(from: Field, to: Field, rules: SpellingConventions, convert: Converter): Converter {
  if (from.type !== "decimal" || to.type !== "float" || to.rounding || rules.extraDigits === "drop") return convert;
  const failure = {
    field: from.name,
    code: "TOO_PRECISE",
    reason: "has more digits than a float holds",
    detail: "keep it a decimal, round it first, or set the convention extraDigits to drop",
  };
  return (column, reject) => {
    const { values, wide } = asNumbers(column);
    for (const row of wide?.rows() ?? []) {
      if (wide!.isShortest(row, values[row]) || !wide!.isFinite(row)) continue;
      const value = String(wide!.get(row));
      if (!survives(value)) reject(row, { ...failure, value });
    }
    return convert(column, reject);
  };
}
