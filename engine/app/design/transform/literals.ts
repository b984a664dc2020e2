import type { Field, JsonValue } from "../../../../shared/fields.ts";
import { isNumeric } from "../../../../shared/fields.ts";
import { quoteText } from "../../../compute/expression/references.ts";

/** Line breaks and other control characters are named, as an editor would hide or change them. */
export function textLiteral(text: string): string {
  const parts = text.split(/(\p{Cc})/u).filter(Boolean);
  const written = parts.map((part) => (/^\p{Cc}$/u.test(part) ? `char(${part.codePointAt(0)})` : quoteText(part)));
  return written.length > 1 ? `concat(${written.join(", ")})` : (written[0] ?? "''");
}

/** A value of a field as an expression, for use beside that field. */
export function literal(value: JsonValue, { type }: Field): string {
  if (value === null || typeof value === "boolean") return String(value);
  const text = String(value);
  if (type === "binary") return `from_base64('${text}')`;
  return isNumeric(type) && /^-?\d/.test(text) ? text : textLiteral(text);
}
