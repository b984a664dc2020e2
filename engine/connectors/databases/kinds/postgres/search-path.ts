/*
 * A connection with a schema keeps `public` on its search path, as the types and functions of extensions are usually there.
 * The server then finds the tables of `public` too, and Samovar must not take one of them for the schema's own.
 */
import type { AskCatalog, Syntax, TargetCheck } from "../../drivers/dialect.ts";
import { doubleQuoted, masked } from "../../drivers/sql-text.ts";

/** Ends the path. The server passes over the name, which is no schema's, and a path that the user sets is without it. */
const FOR_EXTENSIONS = '"$extensions", public';

/** As SQL, whether a schema is on the path only for its types and functions. */
export const isLent = (schema: string) =>
  `(${schema} = 'public' AND current_setting('search_path') LIKE '%${FOR_EXTENSIONS}')`;

const schemasOf = (listed: string) => listed.split(",").flatMap((each) => each.trim() || []);

const hasPublic = (listed: string) => schemasOf(listed).some((each) => each.toLowerCase() === "public");

export function searchPath(listed: string): string {
  const own = schemasOf(listed).flatMap((each) => [each, each.toLowerCase()].map(doubleQuoted));
  return [...own, ...(hasPublic(listed) ? [] : [FOR_EXTENSIONS])].join(", ");
}

const foldedName = (name: string) => (name.startsWith('"') ? name.slice(1, -1) : name.toLowerCase());

const NAME = String.raw`[\p{L}\p{N}_$]+(?:\s*\.\s*[\p{L}\p{N}_$]+)*`;
const RELATION = String.raw`(?:FOREIGN\s+|UNLOGGED\s+)?TABLE|(?:MATERIALIZED\s+)?VIEW`;
const TARGETS = new RegExp(
  String.raw`\b(?:(?<makes>CREATE\s+(?:OR\s+REPLACE\s+)?(?<temporary>TEMP(?:ORARY)?\s+)?(?:${RELATION}))` +
    String.raw`|(?<lists>TRUNCATE(?:\s+TABLE)?|DROP\s+(?:${RELATION}))|(?:ALTER|REFRESH)\s+(?:${RELATION})` +
    String.raw`|(?:INSERT|MERGE)\s+INTO|DELETE\s+FROM|UPDATE|COPY(?=\s+${NAME}\s*(?:\([^)]*\)\s*)?FROM\b)` +
    String.raw`|CREATE\s+(?:UNIQUE\s+)?INDEX\b[^;]*?\bON)` +
    String.raw`\s+(?:IF\s+(?:NOT\s+)?EXISTS\s+)?(?<names>(?:ONLY\s+)?${NAME}(?:\s*,\s*(?:ONLY\s+)?${NAME})*)`,
  "dgiu",
);

/** The tables that statements make or change, and name without a schema, as they are written. */
function* bareTargets(sql: string, code: string) {
  for (const { groups, indices } of code.matchAll(TARGETS)) {
    const { makes, temporary, lists, names } = groups!;
    const found = [...names.matchAll(new RegExp(String.raw`(?:ONLY\s+)?(${NAME})`, "giu"))];
    for (const { 0: whole, 1: name, index } of lists ? found : found.slice(0, 1)) {
      const end = indices!.groups!.names![0] + index + whole.length;
      if (!name.includes(".")) yield { name: sql.slice(end - name.length, end), end, makes, temporary };
    }
  }
}

const TOKENS = new RegExp(
  String.raw`(?<defined>[\p{L}\p{N}_$]+)\s*(?:\([^()]*\)\s*)?\bAS\s*(?:NOT\s+)?(?:MATERIALIZED\s*)?\((?=[\s(]*(?:SELECT|WITH|VALUES|TABLE|INSERT|UPDATE|DELETE)\b)` +
    String.raw`|IS\s+(?:NOT\s+)?DISTINCT\s+FROM\b|${NAME}|[()[\],;]`,
  "giu",
);
const ENDS_TABLES = /^(SELECT|VALUES|WHERE|GROUP|HAVING|WINDOW|ORDER|LIMIT|OFFSET|FETCH|FOR|SET|RETURNING|;)$/;

/** What is known of the text within one pair of brackets. `defines` is the name that a WITH gives it. */
type Level = { isQuery?: boolean; listsTables?: boolean; defines?: string };

/** The tables that statements read, and name without a schema. */
function* bareSources(sql: string, code: string) {
  const levels: Level[] = [{}];
  const defined = new Set<string | undefined>();
  let isTableNext = false;
  for (const { 0: token, index, groups } of /\b(FROM|USING|TABLE)\b/i.test(code) ? code.matchAll(TOKENS) : []) {
    const level = levels.at(-1)!;
    const word = token.toUpperCase();
    const end = index + token.length;
    const wasTableNext: boolean = isTableNext;
    isTableNext = false;
    if (groups!.defined) {
      const defines = foldedName(sql.slice(index, index + groups!.defined.length));
      if (/\bRECURSIVE\b/i.test(code)) defined.add(defines);
      levels.push({ defines });
    } else if (word === "(" || word === "[") levels.push({ listsTables: (isTableNext = wasTableNext) });
    else if (word === ")" || word === "]") defined.add(levels.length > 1 ? levels.pop()!.defines : undefined);
    else if (word === "FROM") level.listsTables = isTableNext = !!level.isQuery;
    else if (word === "USING") {
      isTableNext = !!level.isQuery && !/^\s*\(/.test(code.slice(end));
      level.listsTables ||= isTableNext;
    } else if (word === "TABLE")
      isTableNext = /(^|[(;]|\b(AS|ALL|UNION|EXCEPT|INTERSECT))\s*$/i.test(code.slice(0, index));
    else if (word === "JOIN" || word === ",") isTableNext = !!level.listsTables;
    else if (word === "ONLY" || word === "LATERAL") isTableNext = wasTableNext;
    else if (/^(SELECT|UPDATE|DELETE|MERGE)$/.test(word)) Object.assign(level, { isQuery: true, listsTables: false });
    else if (word === "WITH" && wasTableNext) level.listsTables = false;
    else if (ENDS_TABLES.test(word)) level.listsTables = false;
    else if (wasTableNext && !/^\d|\./.test(word) && !/^\s*\(/.test(code.slice(end))) {
      const name = sql.slice(index, end);
      if (!defined.has(foldedName(name))) yield { name, end };
    }
  }
}

const IN_PUBLIC = `SELECT 1 FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE c.oid = to_regclass(?) AND relkind <> 'S' AND ${isLent("nspname")}
    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = c.tableoid AND objid = c.oid AND deptype = 'e')`;

/** Refuses SQL that would use a table in `public` for want of one in the connection's schema. An extension's tables may be used. */
export function targetCheck(schema: string, syntax: Syntax, ask: AskCatalog): TargetCheck | undefined {
  if (hasPublic(schema)) return undefined;
  const known = new Set<string>();
  return async (sql) => {
    const code = masked(sql, syntax);
    if (/\bSET\s+((SESSION|LOCAL)\s+)?(search_path|SCHEMA\s+_)/i.test(code)) return;
    const removes = /\b(DROP|ALTER|ROLLBACK)\b/i.test(code);
    if (removes) known.clear();
    /** Where the statement that makes each table ends. */
    const made = new Map<string, number>();
    const uses: { name: string; end: number; makes?: string; temporary?: string; reads?: boolean }[] = [
      ...bareTargets(sql, code),
      ...Array.from(bareSources(sql, code), (source) => ({ ...source, reads: true })),
    ];
    for (const { name, end, makes, temporary, reads } of uses) {
      if (makes) {
        made.set(foldedName(name), /\bCREATE\s+SCHEMA\b/i.test(code) ? 0 : `${code};`.indexOf(";", end));
        if (temporary || /\bCREATE\s+SCHEMA\b/i.test(code)) continue;
        if ((await ask(`SELECT 1 WHERE ${isLent("current_schema()")}`, 1)).length === 0) continue;
        throw new Error(
          `Cannot make ${name}: the connection's schema ${schema} does not exist, or this user may not use it`,
        );
      }
      if (known.has(name) || end > (made.get(foldedName(name)) ?? Infinity)) continue;
      if ((await ask(IN_PUBLIC, 1, [name])).length > 0) {
        const fault = `The connection's schema ${schema} has no table ${name}, so this SQL would ${reads ? "read" : "change"} public.${name}`;
        throw new Error(`${fault}. Write the schema before the table's name, or add public to the connection's schema`);
      }
      if (!removes) known.add(name);
    }
  };
}
