import { isNonFinite } from "../../../data/non-finite.ts";
import type { Dialect, Syntax } from "./dialect.ts";
import type { Parameter, Sql } from "./driver.ts";

/** What all databases quote and comment with. Each adds its own ways. */
export const standardQuoting = String.raw`'[^']*'|"[^"]*"|--[^\n]*|/\*[^]*?\*/`;

/** For databases in which a comment may hold another. It goes before `standardQuoting`. */
export const nestedComment = String.raw`/\*(?:(?!/\*|\*/)[^]|/\*(?:(?!\*/)[^])*\*/)*\*/`;

/** The text with its comments as spaces and its quotes as underscores, so that positions stay the same. */
export function masked(text: string, { opaque }: Syntax): string {
  return text.replace(opaque, (part) => (/^(--|#|\/\*(?!!))/.test(part) ? " " : "_").repeat(part.length));
}

let lastCut: { text: string; syntax: Syntax; parts: string[] } | undefined;

/** The text around each `?`. */
export function cutAtParameters(text: string, syntax: Syntax): string[] {
  if (lastCut?.text !== text || lastCut.syntax !== syntax) {
    let at = 0;
    const parts = masked(text, syntax)
      .split("?")
      .map(({ length }) => {
        const start = at;
        at += length + 1;
        return text.slice(start, start + length);
      });
    lastCut = { text, syntax, parts };
  }
  return lastCut.parts;
}

/** Replaces each `?` with what `fill` gives for its parameter. */
export function fillParameters(sql: Sql, syntax: Syntax, fill: (parameter: Parameter, index: number) => string) {
  const { text, parameters = [] } = sql;
  if (parameters.length === 0) return text;
  const parts = cutAtParameters(text, syntax);
  if (parts.length - 1 !== parameters.length) {
    throw new Error(`The number of ? in the SQL is ${parts.length - 1}, but of values ${parameters.length}`);
  }
  return parameters.reduce((filled, each, index) => filled + fill(each, index) + parts[index + 1], parts[0]);
}

export function literalOf(dialect: Dialect, { value, type }: Parameter): string {
  if (value === null) return "NULL";
  const isFinite = type === "text" || !(isNonFinite(value) || value === Infinity || value === -Infinity);
  // MySQL would compare the word as the number 0.
  if (!isFinite && !dialect.typeOf(dialect.declare({ name: "", type }, false), "UTC").nonFinite) {
    throw new Error(
      `This database has no ${String(value)}, so it cannot be a key or a parameter. Filter such rows out first`,
    );
  }
  return dialect.literal(value, type);
}

/** Statements as one text, with their parameters written as literals. The spaces keep a minus from making a comment. */
export function asScript(statements: Sql[], dialect: Dialect): string {
  const fill = (parameter: Parameter) => ` ${literalOf(dialect, parameter)} `;
  return statements.map((sql) => fillParameters(sql, dialect.syntax, fill)).join("\n;");
}

const BLOCK_WORD = /\b(?:END\s+(?:IF|LOOP|WHILE|REPEAT|FOR)|BEGIN\s+TRAN(?:SACTION)?|END\s+CASE|BEGIN|CASE|END)\b|;/gi;

/** The first semicolon outside brackets. */
function endOfSimpleStatement(code: string): number {
  let depth = 0;
  for (const { 0: mark, index } of code.matchAll(/[();]/g)) {
    if (mark === ";" && depth <= 0) return index;
    if (mark !== ";") depth += mark === "(" ? 1 : -1;
  }
  return code.length;
}

/** Where the statement that starts `code` ends. In a compound one, semicolons inside BEGIN and END do not count. */
function endOfStatement(code: string, { compound, separator }: Syntax): number {
  const isCompound = compound?.test(code);
  if (!isCompound) return endOfSimpleStatement(code);
  if (separator) return code.length;
  let depth = 0;
  for (const { 0: word, index } of code.matchAll(BLOCK_WORD)) {
    if (word === ";" && depth <= 0) return index;
    if (/^(BEGIN|CASE)$/i.test(word)) depth++;
    else if (/^END(\s+CASE)?$/i.test(word)) depth--;
  }
  return code.length;
}

/** The statements of a script, without the comments between them and the semicolons that end them. */
export function splitScript(script: string, syntax: Syntax): string[] {
  const code = masked(script, syntax);
  const separators = syntax.separator ? [...code.matchAll(syntax.separator)] : [];
  const statements: string[] = [];
  let at = 0;
  let delimiter = ";";
  for (const { index: stop, 0: line } of [...separators, { index: code.length, 0: "" }]) {
    while (at < stop) {
      const start = at + code.slice(at, stop).search(/[^\s;]|$/);
      const rest = code.slice(start, stop);
      const named = syntax.delimiter?.exec(rest);
      if (named) {
        at = start + named[0].length;
        delimiter = named[1];
        continue;
      }
      const end = start + (delimiter === ";" ? endOfStatement(rest, syntax) : rest.split(delimiter, 1)[0].length);
      if (end > start) statements.push(script.slice(start, start + code.slice(start, end).trimEnd().length));
      at = end + delimiter.length;
    }
    at = stop + line.length;
  }
  return statements;
}

/** A plain statement gives exactly one result, so it can share a round trip with others. */
export function isPlain(text: string, syntax: Syntax): boolean {
  const code = masked(text, syntax);
  return /^[\s(]*(select|insert|update|delete|replace|with)\b/i.test(code) && !code.includes(";");
}

export const isProcedureCall = (statement: string) => /^CALL\b/i.test(statement);

/** The text without the semicolon that ends it, if it is one statement. */
export function trimStatement(text: string, syntax: Syntax): string {
  const statements = splitScript(text, syntax);
  return statements.length === 1 ? statements[0] : text;
}

/** The parts of `table` or `schema.table`. A part may be in double quotes, backquotes or brackets. */
export function nameParts(name: string): string[] {
  const parts = name.match(/"(?:[^"]|"")*"|`[^`]*`|\[[^\]]*\]|[^.\s][^.]*/g) ?? [""];
  const isQuoted = (part: string) => /^(".*"|`.*`|\[.*\])$/s.test(part);
  return parts.map((part) => (isQuoted(part) ? part.slice(1, -1).replaceAll('""', '"') : part.trimEnd()));
}

/** The SQL for a name that is not looked up. Plain words stay unquoted, so the database settles their case. */
export const objectName = (dialect: Dialect, name: string) =>
  nameParts(name)
    .map((part) => (/^[a-z_][\w$]*$/i.test(part) && !/["`[]/.test(name) ? part : dialect.quote(part)))
    .join(".");

/** The SQL for the name of a table or column that is to be made. */
export const quotedNewName = ({ quote, newName }: Dialect, parts: string[]) =>
  parts.map((part) => quote(newName?.(part) ?? part)).join(".");

export const doubleQuoted = (name: string) => `"${name.replaceAll('"', '""')}"`;

export const singleQuoted = (text: string) => `'${text.replaceAll("'", "''")}'`;

/** The reverse of `nameParts`. */
export const joinName = (...parts: string[]) =>
  parts.map((part) => (/^[\s`[]|[."]|\s$/.test(part) ? doubleQuoted(part) : part)).join(".");

export const columnList = (columns: { quoted: string }[]) => columns.map(({ quoted }) => quoted).join(", ");

export const qualified = (schema: string | undefined, name: string) =>
  schema?.trim() ? `${schema.trim()}.${name}` : name;
