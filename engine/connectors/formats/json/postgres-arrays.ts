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

const quoted = (text: string) => `"${text.replace(/["\\]/g, "\\$&")}"`;

/** A JSON array in PostgreSQL's spelling, with every digit of its numbers. Undefined if the text is no such array. */
export function jsonAsArray(text: string, content: ArrayContent): string | undefined {
  if (!/^\s*\[/.test(text)) return undefined;
  try {
    JSON.parse(text);
  } catch {
    return undefined;
  }
  let array = "";
  let depth = 0;
  let itemStart = 0;
  for (const { 0: token, index } of text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{},]|[^\s"[\]{},]+/g)) {
    const opensItem = token === "{" || (token === "[" && (depth > 0 || (content === "json-array" && array !== "")));
    if (opensItem) {
      if (depth++ === 0) itemStart = index;
    } else if (depth > 0) {
      if ((token === "}" || token === "]") && --depth === 0) array += quoted(text.slice(itemStart, index + 1));
    } else if (token.startsWith('"')) array += quoted(content === "json-array" ? token : JSON.parse(token));
    else array += token === "[" ? "{" : token === "]" ? "}" : token;
  }
  return array;
}
