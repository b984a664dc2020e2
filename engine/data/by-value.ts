/* Text that holds numbers is ordered by their values. See `Field.mayBeNumber`. */
import type { Column } from "./column.ts";
import { asText } from "./column.ts";
import { TextColumn } from "./text-column.ts";

export const NUMBER = /^([-+]?)(\d{1,999})(?:[.,](\d{1,999}))?(?:e([-+]?\d{1,3}))?$/i;

/** Added to a number's power of ten, so that each has four digits. */
const POWER_OFFSET = 5000;

/** Negative numbers come first, then the others, then any other text. Texts that differ have keys that differ. */
function keyOf(text: string): string {
  const [, sign, whole, fraction = "", exponent = 0] = NUMBER.exec(text) ?? [];
  if (!whole) return `c${text}`;
  const digits = (whole + fraction).replace(/^0+/, "");
  const power = POWER_OFFSET + digits.length - fraction.length + Number(exponent);
  const size = digits ? power + digits.replace(/0+$/, "") : "0";
  return sign === "-" ? `a${size.replace(/\d/g, (digit) => String(9 - Number(digit)))}~${text}` : `b${size} ${text}`;
}

/** Text that sorts by character code as the given text does by value. */
export const valueKeys = (column: Column): TextColumn =>
  TextColumn.fromStrings(asText(column).strings.map((text) => text && keyOf(text)));
