import { parse } from "postgres-array";
import type { Content } from "../../../../shared/fields.ts";

type ArrayContent = Extract<Content, `${string}-array`>;

export const isArray = (content: Content | undefined): content is ArrayContent => content?.endsWith("-array") ?? false;

/** Numbers keep their digits, and those that JSON lacks, such as NaN, are quoted. */
const itemWriters: Record<ArrayContent, (item: string) => string> = {
  "text-array": (item) => JSON.stringify(item),
  "number-array": (item) => (/^-?\d+(\.\d+)?(e[-+]?\d+)?$/.test(item) ? item : JSON.stringify(item)),
  "boolean-array": (item) => String(item === "t"),
  "json-array": (item) => item,
};

/** An array in PostgreSQL's spelling as JSON. Undefined if the text is no such array. */
export function arrayAsJson(text: string, content: ArrayContent): string | undefined {
  if (!/^(\[[-\d:[\]]+=)?\{[^]*\}$/.test(text)) return undefined;
  const write = (item: unknown): string =>
    item === null ? "null" : Array.isArray(item) ? `[${item.map(write).join()}]` : itemWriters[content](item as string);
  try {
    return write(parse(text));
  } catch {
    return undefined;
  }
}
