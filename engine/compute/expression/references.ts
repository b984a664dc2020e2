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

/** `newName` gives nothing for a field that keeps its name. */
export function renameInExpression(text: string, newName: (name: string) => string | undefined): string {
  return fieldTokens(text).reduceRight((changed, { text: name, range }) => {
    const to = newName(name);
    return to === undefined ? changed : changed.slice(0, range[0]) + quoteField(to) + changed.slice(range[1]);
  }, text);
}
