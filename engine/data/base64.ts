import { asText, columnOf } from "./column.ts";
import type { Converter } from "./convert.ts";

/** The bytes that a text stands for, if it is base64. That may be broken into lines. */
export function fromBase64(text: string): Buffer | undefined {
  const bytes = Buffer.from(text, "base64");
  return bytes.toString("base64") === text.replace(/\s*\n\s*/g, "") ? bytes : undefined;
}

export const base64Reader =
  (field: string): Converter =>
  (column, reject) => {
    const failure = { field, code: "NOT_BASE64", reason: "is not base64" };
    const read = (text: string | null, row: number) => {
      const bytes = text === null ? null : fromBase64(text);
      if (bytes === undefined) reject(row, { ...failure, value: text! });
      return bytes ?? null;
    };
    return columnOf("binary", asText(column).strings.map(read));
  };
