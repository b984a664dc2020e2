import { sameName } from "../../../shared/names.ts";
import { isBareName, tokenize } from "./tokens.ts";

const fieldTokens = (text: string) => tokenize(text).filter(({ kind }) => kind === "field");

/** The names of the fields in an expression, as they are written. The expression need not be valid. */
export const fieldsUsed = (text: string): string[] => [...new Set(fieldTokens(text).map((token) => token.text))];

export const quoteField = (name: string) => (isBareName(name) ? name : `[${name.replaceAll("]", "]]")}]`);

/** Text as a constant in which `${NAME}` stands for a variable. */
export const quoteTemplate = (text: string) => `'${text.replaceAll("'", "''")}'`;

/** Text as a constant that means exactly that text. */
export function quoteText(text: string): string {
  const parts = text.split(/(?<=\$)(?=\{)/).map(quoteTemplate);
  return parts.length === 1 ? parts[0] : `concat(${parts.join(", ")})`;
}

export function renameField(text: string, from: string, to: string): string {
  return fieldTokens(text)
    .filter((token) => sameName(token.text, from))
    .reduceRight((changed, { range }) => changed.slice(0, range[0]) + quoteField(to) + changed.slice(range[1]), text);
}
