import type { AskCatalog } from "../../drivers/dialect.ts";
import { doubleQuoted, nameParts } from "../../drivers/sql-text.ts";

const NAME = String.raw`"(?:[^"]|"")+"|[\p{L}_][\p{L}\d_$]*`;
const TEXTS_AND_COMMENTS = /("[^"]*")|'[^']*'|--[^\n]*|\/\*[^]*?\*\//g;
const ORDERING = String.raw`(?<![<>-])(?:<=?|>=?)(?![<>])`;
const COMPARED = new RegExp(
  String.raw`(${NAME})\s*(?=${ORDERING}|\b(?:NOT\s+)?BETWEEN\b)|${ORDERING}\s*(?:(?:${NAME})\.)*(${NAME})`,
  "giu",
);

/** The lists of ORDER BY, and the arguments of MIN and MAX, as far as they have no brackets. */
const SORTED = /\b(?:ORDER\s+BY|(?:MIN|MAX)\s*\()([^()]*)/giu;
const SORTED_NAME = new RegExp(
  String.raw`(?:^|,)\s*(?:DISTINCT\s+)?(?:(?:${NAME})\.)*(${NAME})(?![\p{L}\d_$]|\s*[-+*/.])`,
  "giu",
);

/** The names that SQL compares or sorts by as they are. `ORDER BY 2` stands for the second that it selects. */
function orderedNames(code: string): string[] {
  const lists = Array.from(code.matchAll(SORTED), ([, list]) => list);
  const places = Array.from(code.matchAll(/\bORDER\s+BY([^()]*)/gi), ([, list]) =>
    Array.from(list.split(/\bLIMIT\b/i)[0].matchAll(/(?:^|,)\s*(\d+)/g), ([, place]) => Number(place)),
  ).flat();
  let selected = /\bSELECT\b([^]*?)\bFROM\b/i.exec(code)?.[1] ?? "";
  while (/\([^()]*\)/.test(selected)) selected = selected.replace(/\([^()]*\)/g, "+");
  lists.push(...places.map((place) => selected.split(",")[place - 1] ?? ""));
  return [
    ...Array.from(code.matchAll(COMPARED), ([, left, right]) => left ?? right),
    ...lists.flatMap((list) => Array.from(list.matchAll(SORTED_NAME), ([, name]) => name)),
  ];
}

const DECIMAL_COLUMNS = `SELECT t.schema, t.name, c.name FROM pragma_table_list t, pragma_table_info(t.name, t.schema) c
  WHERE t.type = 'table' AND (c.type LIKE 'decimal%' OR c.type LIKE 'numeric%')`;

const plainName = (name: string) => nameParts(name)[0]?.toLowerCase();

/**
 * A decimal of over 15 digits is kept as its digits, which SQLite takes to be greater than any number. This refuses SQL
 * that puts such a column right beside `<`, `>` or `BETWEEN`, or in `ORDER BY`, `MIN` or `MAX`, as it would read or change the wrong rows.
 */
export async function checkComparedDecimals(sql: string, ask: AskCatalog): Promise<void> {
  const code = sql.replaceAll(TEXTS_AND_COMMENTS, (_, name?: string) => name ?? "''");
  const compared = new Set(orderedNames(code).map(plainName));
  if (compared.size === 0) return;
  const mentioned = new Set(Array.from(code.matchAll(new RegExp(NAME, "gu")), ([name]) => plainName(name)));
  for (const [schema, table, column] of await ask(DECIMAL_COLUMNS, 3)) {
    if (!mentioned.has(table.toLowerCase()) || !compared.has(column.toLowerCase())) continue;
    const from = [schema, table].map(doubleQuoted).join(".");
    // Only texts and blobs are at least the empty text.
    if ((await ask(`SELECT 1 FROM ${from} WHERE ${doubleQuoted(column)} >= '' LIMIT 1`, 1)).length === 0) continue;
    throw new Error(
      `${table}.${column} keeps decimals as their digits, which SQLite does not compare as numbers. Write CAST(${column} AS NUMERIC) in the comparison, ORDER BY, MIN or MAX`,
    );
  }
}
