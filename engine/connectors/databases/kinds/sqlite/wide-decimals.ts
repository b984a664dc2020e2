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

/** Functions that give one of their arguments as it is. */
const PASSING = new RegExp(
  String.raw`\b(?:coalesce|ifnull|nullif)\s*\(\s*((?:(?:${NAME})\.)*(?:${NAME}))\s*,[^()]*\)`,
  "giu",
);
const ALIASED = new RegExp(String.raw`^\s*(?:(?:${NAME})\.)*(${NAME})(?:\s+(?:AS\s+)?(${NAME}))?\s*$`, "iu");
const NAMED_COLUMNS = /\(([^()]*)\)\s*AS\s*(?:(?:NOT\s+)?MATERIALIZED\s*)?\((?=\s*SELECT\b)/gi;

/** The items of each SELECT, the outermost first. What stands in brackets is left out. */
function selectLists(code: string): string[][] {
  const levels: string[] = [];
  for (let before = ""; before !== code;) {
    before = code;
    code = code.replace(/\(([^()]*)\)/g, (_, inner: string) => (levels.unshift(inner), "+"));
  }
  return [code, ...levels].flatMap((level) =>
    Array.from(level.matchAll(/\bSELECT\s+(?:DISTINCT\b|ALL\b)?([^]*?)\bFROM\b/gi), ([, list]) => list.split(",")),
  );
}

/** Each column that SQL gives another name, by `AS` or in the heading of a WITH. */
function aliases(code: string): [column?: string, alias?: string][] {
  const headed = Array.from(code.matchAll(NAMED_COLUMNS)).flatMap(({ 0: all, 1: names, index }) => {
    const items = selectLists(code.slice(index + all.length))[0] ?? [];
    return names.split(",").map((name, at): [string?, string?] => [ALIASED.exec(items[at] ?? "")?.[1], name.trim()]);
  });
  const named = selectLists(code).flatMap((items) => items.map((item) => ALIASED.exec(item)));
  return [...headed, ...named.map((found): [string?, string?] => [found?.[1], found?.[2]])];
}

/** The names that SQL compares or sorts by as they are. `ORDER BY 2` stands for the second that it selects. */
function orderedNames(code: string): string[] {
  const lists = Array.from(code.matchAll(SORTED), ([, list]) => list);
  const places = Array.from(code.matchAll(/\bORDER\s+BY([^()]*)/gi), ([, list]) =>
    Array.from(list.split(/\bLIMIT\b/i)[0].matchAll(/(?:^|,)\s*(\d+)/g), ([, place]) => Number(place)),
  ).flat();
  const selected = selectLists(code)[0] ?? [];
  lists.push(...places.map((place) => selected[place - 1] ?? ""));
  return [
    ...Array.from(code.matchAll(COMPARED), ([, left, right]) => left ?? right),
    ...lists.flatMap((list) => Array.from(list.matchAll(SORTED_NAME), ([, name]) => name)),
  ];
}

const quotedText = (text: string) => `'${text.replaceAll("'", "''")}'`;

/** A view's column has the declared type of the column that it shows. */
const decimalColumns = (
  names: string[],
) => `SELECT t.schema, t.name, c.name FROM pragma_table_list t, pragma_table_info(t.name, t.schema) c
  WHERE (t.type = 'table' OR (t.type = 'view' AND lower(t.name) IN (${names.map(quotedText).join()})))
  AND (c.type LIKE 'decimal%' OR c.type LIKE 'numeric%')`;

const plainName = (name: string) => nameParts(name)[0]?.toLowerCase();

/**
 * A decimal of over 15 digits is kept as its digits, which SQLite takes to be greater than any number. This refuses SQL
 * that puts such a column right beside `<`, `>` or `BETWEEN`, or in `ORDER BY`, `MIN` or `MAX`, as it would read or change the wrong rows.
 */
export async function checkComparedDecimals(sql: string, ask: AskCatalog): Promise<void> {
  const code = sql.replaceAll(TEXTS_AND_COMMENTS, (_, name?: string) => name ?? "''").replaceAll(PASSING, "$1");
  const compared = new Set(orderedNames(code).map(plainName));
  if (compared.size === 0) return;
  const renamed = aliases(code);
  // A set's loop also meets what is added during it, which follows an alias of an alias.
  for (const name of compared)
    for (const [column, alias] of renamed)
      if (column && alias && plainName(alias) === name) compared.add(plainName(column));
  const mentioned = new Set(Array.from(code.matchAll(new RegExp(NAME, "gu")), ([name]) => plainName(name)));
  for (const [schema, table, column] of await ask(
    decimalColumns([...mentioned].filter((name) => name !== undefined)),
    3,
  )) {
    if (!mentioned.has(table.toLowerCase()) || !compared.has(column.toLowerCase())) continue;
    const from = [schema, table].map(doubleQuoted).join(".");
    // Only texts and blobs are at least the empty text.
    if ((await ask(`SELECT 1 FROM ${from} WHERE ${doubleQuoted(column)} >= '' LIMIT 1`, 1)).length === 0) continue;
    throw new Error(
      `${table}.${column} keeps decimals as their digits, which SQLite does not compare as numbers. Write CAST(${column} AS NUMERIC) in the comparison, ORDER BY, MIN or MAX`,
    );
  }
}
