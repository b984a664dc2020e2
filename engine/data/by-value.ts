/* Text that holds whole numbers is ordered by their values. See `Field.mayBeNumber`. */
import type { Column } from "./column.ts";
import { asText } from "./column.ts";
import { TextColumn } from "./text-column.ts";

/** Negative numbers come first, then the others, then any other text. Texts that differ have keys that differ. */
function keyOf(text: string): string {
  if (!/^-?\d{1,999}$/.test(text)) return `c${text}`;
  const digits = text.replace(/^-?0*/, "");
  const size = String(digits.length).padStart(3, "0") + digits;
  return text.startsWith("-")
    ? `a${size.replace(/\d/g, (digit) => String(9 - Number(digit)))}${text}`
    : `b${size}${text}`;
}

/** Text that sorts by character code as the given text does by value. */
export const valueKeys = (column: Column): TextColumn =>
  TextColumn.fromStrings(asText(column).strings.map((text) => text && keyOf(text)));
